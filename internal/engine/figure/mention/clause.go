package mention

import (
	"slices"

	"github.com/cabinet/cabinet/internal/engine/figure/term"
)

// A clause is one number of a sentence, with the words that belong to it.
type clause struct {
	listed       int // how many numbers stand in one bare list with it
	sentence     phrase
	from, at, to int // the clause is sentence[from:to], and its number is sentence[at]
	next         int // where the next number is, or the sentence's length
}

func (c clause) lead() phrase  { return c.sentence[c.from:c.at] }
func (c clause) gap() phrase   { return c.sentence[c.at+1 : c.next] }
func (c clause) trail() phrase { return c.sentence[c.at+1 : c.to] }

var (
	strongBreaks = term.SetOf(`; while whereas where but although though because — –`)
	weakBreaks   = term.SetOf(`, ( ) and or from to versus vs compared against instead = + - * / × plus minus
		than with → >`)
	// After one of these comes an explanation, whose words are not the number's subject.
	explaining = term.SetOf(`, ; ( — – driven due because mostly mainly primarily largely which reflecting as so but
		while whereas compared versus vs against after thanks offset according`)
	insideNames  = term.SetOf(`, ( — – as`)
	prepositions = term.SetOf(`of for in on`)
	comparing    = term.SetOf(`compared versus vs against than unlike since over`)
)

// clauses divides a sentence among its numbers.
func clauses(sentence phrase) (all []clause) {
	for i, p := range sentence {
		if p.number != nil || multiples[p.word] != 0 {
			all = append(all, clause{sentence: sentence, at: i, next: len(sentence)})
		}
	}
	for i := range all {
		c := &all[i]
		if i+1 == len(all) {
			start := c.at + 1
			if i == 0 && isFronted(sentence, c.at) {
				start++
			}
			c.to = start + endOfTrail(sentence[start:])
			break
		}
		c.next = all[i+1].at
		gap := sentence[c.at+1 : c.next]
		cut, isBreak := divide(gap)
		if cut == 0 && isVerb(gap.word(0)) && c.lead().countTerms() == 0 {
			cut = max(0, gap.index(listWords)) // "$5 went on rent and $3 on travel"
		}
		c.to = c.at + 1 + endOfTrail(gap[:cut])
		all[i+1].from = c.at + 1 + cut
		if isVerb(gap.word(cut)) && sentence.word(c.to) == "as" {
			all[i+1].from = c.to // "$5 as rent reached $3"
		}
		if !isBreak { // "the 4.5% notes were $300"
			all[i+1].from = c.from
		}
	}
	return all
}

func isVerb(word string) bool { return pastVerbs[word] || presentVerbs[word] }

// isFronted reports whether a number comes before its subject, as in "At $5M, revenue was flat".
func isFronted(sentence phrase, at int) bool {
	lead := sentence[:at]
	return sentence.word(at+1) == "," && lead.countTerms() == 0 && !lead.has(pastVerbs) && !lead.has(presentVerbs)
}

// divide finds where the words between two numbers stop being about the first.
func divide(gap phrase) (cut int, isBreak bool) {
	var breaks []int
	for i, p := range gap {
		if holdsOnlyPeriod(gap, i) || holdsOnlyPeriod(gap, i-2) {
			continue
		}
		if strongBreaks[p.word] || p.word == "," && gap.word(i+1) == "and" {
			return i, true
		}
		isInName := p.word == "from" && gap.word(0) == "of" && i+1 < len(gap) && gap[i+1].term.Stem != "" &&
			gap[i+1:].has(listWords) // "$5 of cash from operations and"
		if weakBreaks[p.word] && !isInName || isVerb(p.word) || beating[p.word] {
			breaks = append(breaks, i)
		}
	}
	if len(breaks) == 0 {
		return len(gap), false
	}
	// In "$5 for travel and meals and $3 for rent", only the last "and" parts the two.
	if prepositions[gap.word(0)] && gap[:breaks[0]].countTerms() > 0 {
		for _, at := range slices.Backward(breaks) {
			if listWords[gap.word(at)] && gap[at:].countTerms() == 0 {
				return at, true
			}
		}
	}
	return breaks[0], true
}

// holdsOnlyPeriod reports whether "(2026)" starts at a position.
func holdsOnlyPeriod(p phrase, i int) bool {
	return p.word(i) == "(" && p.word(i+2) == ")" && p[i+1].period != nil
}

func endOfTrail(rest phrase) int {
	for i, p := range rest {
		isInName := explaining[p.word] && i > 0 && rest[i-1].isWord() && rest[:i].countTerms() > 0
		switch {
		case holdsOnlyPeriod(rest, i), p.word == "as" && (rest.word(i+1) == "of" || rest.word(i+1) == "at"):
		case p.word == "due" && presentVerbs[rest.word(i-1)]: // "$5 is due to suppliers"
		case isInName && insideNames[p.word] && isListOfWords(rest[i:]):
		case explaining[p.word], p.word == "and" && (rest[i:].has(pastVerbs) || rest[i:].has(presentVerbs)):
			return i
		}
	}
	return len(rest)
}

// isListOfWords reports whether the rest of a sentence only goes on naming things, as in ", plant and equipment".
func isListOfWords(rest phrase) bool {
	return !explaining[rest.word(1)] && directionOf(rest.word(1)) == 0 && !rest.has(pastVerbs) &&
		!rest.has(presentVerbs)
}

// pairRespectively reads "rent and travel were $5 and $3", and "$5 and $3 in 2026 and 2025", in order.
func pairRespectively(all []clause, mentions []Mention) {
	for first := 0; first < len(all); {
		last := first
		for last+1 < len(all) && mentions[last].Unit == mentions[last+1].Unit && isBareList(all[last].gap()) &&
			(mentions[last+1].Role != Change || mentions[last].Role == Change) {
			last++
		}
		for i := first; i <= last; i++ {
			all[i].listed = last - first + 1
		}
		if last > first {
			pairList(all[first], all[last], mentions[first:last+1])
		}
		first = last + 1
	}
}

func isBareList(gap phrase) bool {
	return len(gap) > 0 && !slices.ContainsFunc(gap, func(p piece) bool { return !listWords[p.word] })
}

func pairList(first, last clause, list []Mention) {
	sentence := first.sentence
	before, after := first.lead(), sentence[last.at+1:last.next]
	if end := slices.IndexFunc(after, func(p piece) bool { return p.word == "respectively" }); end >= 0 {
		after = after[:end]
	}
	periods := after.periods()
	if len(periods) != len(list) {
		periods = before.periods()
	}
	if len(periods) != len(list) && first.from > 0 {
		periods = sentence[:first.at].periods() // ", of which $9 and $8, respectively"
	}
	subject := slices.Concat(before, last.trail()).terms()
	for i := range list {
		list[i].Own, list[i].Role, list[i].Mood = subject, list[0].Role, list[0].Mood
		if len(periods) == len(list) {
			list[i].Periods = periods[i : i+1]
		} else {
			list[i].Periods = slices.Concat(before, after).periods()
		}
	}
	if len(periods) == len(list) {
		return
	}
	for _, words := range []phrase{before, after} {
		if names := listedNames(words); len(names) == len(list) {
			for i := range list {
				list[i].Own = names[i]
			}
			return
		}
	}
}

// listedNames returns the terms of each thing in "rent, travel and software".
func listedNames(words phrase) (names [][]term.Term) {
	for len(words) > 0 {
		end := words.index(listWords)
		if end < 0 {
			end = len(words)
		}
		if terms := words[:end].terms(); len(terms) > 0 {
			names = append(names, terms)
		}
		words = words[min(len(words), end+1):]
	}
	return names
}
