package mention

import (
	"slices"
	"strings"

	"github.com/cabinet/cabinet/internal/engine/figure/term"
	"github.com/cabinet/cabinet/internal/text/quantity"
)

var (
	// events are the words with which a sentence says that something happens on a date.
	events = term.SetOf(`end ends expire expires expired expiry renew renews renewal due deadline breach
		breaches breached out start starts started begin begins began signed dated effective launched launches
		founded incorporated matures maturity until cross crosses even profitable peaks peaked negative positive
		zero`)
	frames   = term.SetOf(`ended ending as since through between during`)
	weekdays = term.SetOf(`monday tuesday wednesday thursday friday saturday sunday`)
	running  = term.SetOf(`run runs running ran go goes going went sell sells sold give gives`)
	being    = term.SetOf(`is was be :`)
)

// dates returns the dates that a sentence states. A date that only says when an amount applies is not one.
func (r *reader) dates(sentence phrase, numbers []clause, whole frame) (found []Mention) {
	start := 0
	for i, p := range sentence {
		if p.period == nil || p.period.Grain < quantity.Monthly || p.period.Instant {
			continue
		}
		for k := start; k < i; k++ {
			if sentence.word(k) == ";" || sentence.word(k) == "so" ||
				sentence.word(k) == "," && sentence.word(k+1) == "and" {
				start = k + 1
			}
		}
		end := i + 1 + endOfTrail(sentence[i+1:])
		if isFronted(sentence, i) {
			end = i + 2 + endOfTrail(sentence[i+2:])
		}
		if next := slices.IndexFunc(sentence[i+1:end], func(p piece) bool { return p.period != nil }); next >= 0 {
			end = i + 1
		}
		lead, words := sentence[start:i], slices.Concat(sentence[start:i], sentence[i+1:end])
		for weekdays[lead.word(len(lead)-1)] || lead.word(len(lead)-1) == "," && weekdays[lead.word(len(lead)-2)] {
			lead = lead[:len(lead)-1]
		}
		m := Mention{Start: p.from, End: p.to, Kind: Date, When: *p.period, Own: words.terms(), Sentence: whole.terms}
		m.Label = strings.Join(strings.Fields(r.text(span{sentence[start].from, sentence[end-1].to})), " ")
		m.Mood, m.Asked, m.Scenario = r.moodAt(sentence, i), isAsked(sentence, i), scenarioIn(words)
		m.Former = lead.has(former)
		m.Event = isEvent(lead)
		if isOtherDate(lead) && len(found) > 0 {
			m.Role, m.Event, m.Own = Baseline, true, found[len(found)-1].Own
		}
		isInTitle := r.inHeading && !m.Event // "Board update: October 2026"
		if !r.answer || !isInTitle && statesDate(m, lead, len(numbers) > 0) {
			found = append(found, m)
		}
		start = i + 1
	}
	return found
}

var ordering = term.SetOf(`sooner earlier later`)

// isOtherDate reports whether the words before a date set it against the last one: "instead of", "two months sooner than".
func isOtherDate(lead phrase) bool {
	at := lead.index(ordering)
	return lead.word(0) == "instead" || at >= 0 && lead.word(at+1) == "than"
}

func isNumber(p piece) bool { return p.number != nil }

var (
	sinking = term.SetOf(`fall falls drop drops dip dips go goes first`)
	limits  = term.SetOf(`covenant minimum floor threshold limit`)
)

func isEvent(lead phrase) bool {
	for i, p := range lead {
		if p.word == "below" && sinking[lead.word(i-1)] && (lead[i:].has(limits) || slices.ContainsFunc(lead[i:], isNumber)) {
			return true
		}
		isEndOf := p.word == "end" && (lead.word(i+1) == "of" || rates[lead.word(i-1)] != "") // "at the end of June"
		isOfVerb := p.word == "out" && !running[lead.word(i-1)] && lead.word(i+1) != "of"     // "leaves out", "worked out"
		if events[p.word] && !isEndOf && !isOfVerb && len(lead)-i <= 8 {
			return true
		}
	}
	return false
}

// statesDate reports whether a date in an answer is a claim of its own.
func statesDate(m Mention, lead phrase, hasNumbers bool) bool {
	last := len(lead) - 1
	framed := lead[max(0, last-2):].has(frames) || lead.word(last) == "at" ||
		lead.word(last) == "of" && m.Role != Baseline
	switch {
	case m.Mood == Supposed || m.Mood == Future && !m.Event || framed || m.Asked:
		return false
	case m.When.Grain == quantity.Monthly:
		return m.When.Year != 0 && (m.Event || being[lead.word(last)] && !hasNumbers)
	}
	return m.Event || being[lead.word(last)] || !hasNumbers ||
		lead.word(last) == "by" && !slices.ContainsFunc(lead, isNumber)
}
