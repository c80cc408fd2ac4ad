package search

import "slices"

// meaningWeight is the share of a fused score that comes from the vectors.
const meaningWeight = 0.25

// related is the cosine below which a passage that shares no word with the query is no hit.
const related = 0.2

// unembedded stands for the cosine of a passage that has no vector yet.
const unembedded = -2

func cosines(records []record, query vector) []float32 {
	all := make([]float32, len(records))
	for i, r := range records {
		all[i] = unembedded
		if len(r.vector) == len(query) {
			all[i] = query.cosine(r.vector)
		}
	}
	return all
}

// fuse blends the scores by words with the cosines, each as a share of the best.
// A passage without a vector keeps its score by words, so it is at no disadvantage.
func fuse(words, cosines []float32) []float32 {
	if len(words) == 0 {
		return nil
	}
	bestWords, bestCosine := max(slices.Max(words), 1e-9), max(slices.Max(cosines), related)
	for i, cosine := range cosines {
		words[i] /= bestWords
		if cosine != unembedded && (words[i] > 0 || cosine >= related) {
			words[i] += meaningWeight * (max(cosine, 0)/bestCosine - words[i])
		}
	}
	return words
}
