// Package term turns the words of a sentence or a label into terms that can be compared:
// without their endings, without the words that name nothing, and with business synonyms joined.
package term

import (
	_ "embed"
	"slices"
	"strings"
	"unicode"

	"github.com/blevesearch/snowballstem"
	"github.com/blevesearch/snowballstem/english"
)

// A Term is a word that may name a subject.
type Term struct {
	Stem string
	// Concept is the line of synonyms.txt whose name the word is a part of, or 0.
	Concept int
	// Generic marks a word, such as "total" or "expense", that a sentence may leave out of a name or add to it.
	Generic bool
}

// Matches reports whether two terms can mean the same.
func (t Term) Matches(other Term) bool {
	if t.Concept != 0 && other.Concept != 0 {
		return t.Concept == other.Concept
	}
	return t.Stem == other.Stem
}

// A Set is a list of words to look one up in.
type Set map[string]bool

// SetOf returns the words of a text as a set.
func SetOf(text string) Set {
	set := Set{}
	for word := range strings.FieldsSeq(text) {
		set[word] = true
	}
	return set
}

// Any reports whether the set has one of the words.
func (s Set) Any(words []string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return s[word] })
}

// empty are the words that name no subject: grammar, and the verbs and nouns with which any figure is reported.
var empty = SetOf(`a an the and or nor but of in on at to for from by with as into onto over under per than then
	that this these those there here it its it's they their them we our ours us you your i my me he she his her
	which who whose what when where how why is are was were be been being am has have had having do does did
	will would shall should can could may might must so if also just only still now about around roughly
	approximately nearly almost some circa exactly precisely very much many more most less least each every both
	either any all same such while whereas during within between across against versus vs compared comparison
	respectively however therefore thus hence meanwhile overall yes no not up down out off s according based
	regarding given per see shown show shows showed say says said stated list lists listed report reports
	reported reporting record records recorded posted book books booked came come comes coming stood stand
	stands reach reaches reached hit hits amounted amounting totalled totaled totalling totaling equal equals
	equalled equaled ran run runs landed sat sits went go goes got get gets made make makes saw put puts gave
	give gives took take takes brought bring disclosed discloses indicates indicated look looking looks find
	found note noted worth finished rose rise rises risen rising grew grow grows grown fell fall falls fallen
	falling dropped climbed jumped slipped increased decreased declined remained remains stayed figure figures
	line item row column table filing document statement sheet file source data company company's firm business
	day days week weeks year years fiscal fy quarter month months period ended ending prior previous previously
	last next earlier later ago today currently thousand thousands million millions billion billions dollar
	dollars usd percent once please tell answer rather i'd we'd you'd we've you've i've we're i'll we'll`)

var generic = SetOf(`total totals net amount amounts balance balances value values number count sum level
	expense expenses cost costs fee fees spend spending spent charge charges closing end consolidated group
	monthly annual quarterly yearly actual actuals budget budgeted profile forecast above below plan ahead
	behind higher lower better worse planned baseline beat missed overshot delivered generated contributed
	restated originally formerly`)

// irregular gives the words whose stems differ the same one.
var irregular = map[string]string{"paid": "pay", "payment": "pay", "payments": "pay", "lost": "loss", "sold": "sell"}

// Word returns a word in lower case, without a closing "'s".
func Word(written string) string {
	word := strings.ReplaceAll(strings.ToLower(written), "’", "'")
	if word == "let's" {
		return word
	}
	return strings.Trim(strings.TrimSuffix(word, "'s"), "'&")
}

// Words splits a text into words as Word gives them. "R&D" and "we'll" stay whole.
func Words(text string) []string {
	words := strings.FieldsFunc(text, func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '&' && r != '\'' && r != '’'
	})
	for i, word := range words {
		words[i] = Word(word)
	}
	return slices.DeleteFunc(words, func(word string) bool { return word == "" })
}

// Of returns the terms of a text, in order.
func Of(text string) []Term { return Join(stems(text)) }

// OfWord returns the term of one word that Word gave. That of a word that names nothing has no Stem.
func OfWord(word string) Term {
	if empty[word] {
		return Term{}
	}
	stem, known := irregular[word]
	if !known {
		env := snowballstem.NewEnv(word)
		english.Stem(env)
		stem = env.Current()
	}
	return Term{Stem: stem, Generic: generic[word]}
}

func stems(text string) (terms []Term) {
	for _, word := range Words(text) {
		if t := OfWord(word); t.Stem != "" {
			terms = append(terms, t)
		}
	}
	return terms
}

// Join gives each run of terms that is a known name its Concept, and returns the terms.
func Join(terms []Term) []Term {
	for i := 0; i < len(terms); {
		length := 1
		for _, name := range synonyms[terms[i].Stem] {
			if name.begins(terms[i:]) {
				length = len(name.terms)
				for k := range length {
					terms[i+k].Concept = name.concept
				}
				break
			}
		}
		i += length
	}
	return terms
}

// Specific reports whether any of the terms names something by itself.
func Specific(terms []Term) bool {
	return slices.ContainsFunc(terms, func(t Term) bool { return !t.Generic })
}

var spending = SetOf("cost expens fee spend spent")

// Spending reports whether the terms have a word such as "costs".
func Spending(terms []Term) bool {
	return slices.ContainsFunc(terms, func(t Term) bool { return spending[t.Stem] })
}

// Name reports whether the terms are enough to be a subject, if only as broad a one as "expenses".
func Name(terms []Term) bool { return Specific(terms) || Spending(terms) }

//go:embed synonyms.txt
var synonymsText string

// A name is one way to write a concept.
type name struct {
	terms   []Term
	concept int
}

func (n name) begins(terms []Term) bool {
	sameStem := func(a, b Term) bool { return a.Stem == b.Stem }
	return len(terms) >= len(n.terms) && slices.EqualFunc(n.terms, terms[:len(n.terms)], sameStem)
}

// synonyms holds the names by their first stem, longest first.
var synonyms = readSynonyms()

func readSynonyms() map[string][]name {
	all := map[string][]name{}
	for i, line := range strings.Split(synonymsText, "\n") {
		if line == "" || line[0] == '#' {
			continue
		}
		for written := range strings.SplitSeq(line, "=") {
			terms := stems(written)
			all[terms[0].Stem] = append(all[terms[0].Stem], name{terms, i})
		}
	}
	for _, names := range all {
		slices.SortStableFunc(names, func(a, b name) int { return len(b.terms) - len(a.terms) })
	}
	return all
}
