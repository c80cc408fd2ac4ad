package search

import "slices"

// meaningWeight is the share of a fused score that comes from the vectors.
const meaningWeight = 0.25

// related is the cosine below which a passage that shares no word with the query is no hit.
const related = 0.2

// unembedded stands for the cosine of a passage that has no vector yet.
const unembedded = -2

// largePool is the size from which reading every vector is worth avoiding.
const largePool = 4096

// contenders returns a test for the entries that meaning could lift into the best k.
// When words match well, the rest are too far behind whatever their vectors say.
func contenders(p pool, words []float32, k int) func(entry int) bool {
	if len(words) < largePool {
		return everyEntry
	}
	best := top(p, words, k)
	if len(best) < k {
		return everyEntry
	}
	floor := best[k-1].score - best[0].score*meaningWeight/(1-meaningWeight)
	return func(entry int) bool { return words[entry] >= floor }
}

func everyEntry(int) bool { return true }

func cosines(p pool, query vector, wanted func(entry int) bool) []float32 {
	all := make([]float32, len(p.entries))
	together(p.parts(), func(_ int, of part) {
		for i := of.start; i < of.end; i++ {
			if all[i] = unembedded; wanted(i) && len(p.entries[i].vector) == len(query) {
				all[i] = query.cosine(p.entries[i].vector)
			}
		}
	})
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
