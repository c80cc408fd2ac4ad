package mcp

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/blevesearch/snowballstem"
	"github.com/blevesearch/snowballstem/english"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

const (
	fillerWords  = "a an the my our me i is are of on in to for from with what and or about do have any"
	readingVerbs = "get list search find read query fetch"
	writingVerbs = "send reply forward create add make new book update change edit move rename set manage " +
		"delete remove cancel accept decline share invite upload copy draft write"
)

// related gives the words that tools use for what people ask in other words.
var related = []struct{ asked, used string }{
	{"today tomorrow yesterday week agenda monday tuesday wednesday thursday friday", "range view event"},
	{"meeting appointment calendar schedule agenda book", "calendar event"},
	{"email mail inbox gmail", "mail email gmail message"},
	{"document file spreadsheet folder", "file drive"},
	{"book schedule add make new", "create"},
	{"find look", "search list"},
	{"share", "access permission"},
}

// A match is a tool and how well it suits a query.
type match struct {
	server string
	tool   *sdk.Tool
	exact  bool // the query is its name
	score  float64

	name, description []string // stems
}

// rank returns the tools that share a word with the query, the best first.
// A word counts for more in a name than in a description, and the fewer tools have it.
func rank(listings []listing, query string) []match {
	var all []match
	for _, l := range listings {
		for _, t := range l.tools {
			all = append(all, match{
				server: l.server, tool: t, exact: query != "" && slices.Equal(words(query), words(t.Name)),
				name: stems(t.Name), description: stems(l.server + " " + t.Description),
			})
		}
	}
	weights := weigh(query)
	for stem, weight := range weights {
		addScores(all, stem, weight)
	}
	writing := mentions(query, writingVerbs)
	for i := range all {
		m := &all[i]
		// Of tools on one subject, the one with the plainest name is usually meant.
		unasked := slices.DeleteFunc(slices.Clone(m.name), func(stem string) bool { return weights[stem] > 0 })
		m.score /= 1 + 0.15*float64(len(unasked))
		if mentions(m.tool.Name, readingVerbs) == writing {
			m.score /= 2
		}
		if m.exact {
			m.score = math.Inf(1)
		}
	}
	all = slices.DeleteFunc(all, func(m match) bool { return m.score == 0 })
	slices.SortStableFunc(all, func(a, b match) int { return cmp.Compare(b.score, a.score) })
	return all
}

// weigh returns the query's stems, and at half the weight those related to them.
func weigh(query string) map[string]float64 {
	asked, weights := stems(query), map[string]float64{}
	for _, group := range related {
		if slices.ContainsFunc(stems(group.asked), func(stem string) bool { return slices.Contains(asked, stem) }) {
			for _, stem := range stems(group.used) {
				weights[stem] = 0.5
			}
		}
	}
	for _, stem := range asked {
		weights[stem] = 1
	}
	return weights
}

func addScores(all []match, stem string, weight float64) {
	places, holders := make([]float64, len(all)), 0
	for i, m := range all {
		if slices.Contains(m.name, stem) {
			places[i] = 3
		} else if slices.Contains(m.description, stem) {
			places[i] = 1
		}
		if places[i] > 0 {
			holders++
		}
	}
	rarity := math.Log(1 + float64(len(all))/float64(max(holders, 1)))
	for i := range all {
		all[i].score += weight * places[i] * rarity
	}
}

func stems(text string) (all []string) {
	filler := strings.Fields(fillerWords)
	for _, word := range words(text) {
		if !slices.Contains(filler, word) {
			stemmer := snowballstem.NewEnv(word)
			english.Stem(stemmer)
			all = append(all, stemmer.Current())
		}
	}
	return all
}
