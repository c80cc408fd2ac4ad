package mention

import (
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/cabinet/cabinet/internal/engine/figure/term"
	"github.com/cabinet/cabinet/internal/text/quantity"
)

// readSentence adds the mentions of one sentence.
func (r *reader) readSentence(s span) {
	sentence := r.pieces(s)
	if len(sentence) == 0 {
		return
	}
	r.groups = append(r.groups, s)
	whole := frame{
		text: r.text(s), terms: sentence.terms(), periods: sentence.periods(), scenario: scenarioIn(sentence),
		proposes: sentence.has(proposalHeadings),
	}
	if r.answer {
		r.dropSpared(sentence)
	}
	all := clauses(sentence)
	mentions := make([]Mention, len(all))
	for i, c := range all {
		mentions[i] = r.readClause(c)
		mentions[i].Sentence, mentions[i].Passage = whole.terms, r.text(s)
	}
	if !r.answer {
		r.labelStrays(mentions, whole, s)
	}
	pairRespectively(all, mentions)
	shareWithin(all, mentions)
	kept := slices.Concat(mentions, r.dates(sentence, all, whole))
	slices.SortFunc(kept, func(a, b Mention) int { return a.Start - b.Start })
	for _, m := range kept {
		r.inherit(&m, r.previous)
		m.Follows = len(r.previous.terms) > 0
		r.Mentions = append(r.Mentions, m)
	}
	r.caption = whole
	if len(mentions) > 0 {
		whole.periods = nil // the next sentence goes on from this one's figure, not from what that is compared with
		if mentions[0].Role != Baseline {
			whole.periods = mentions[0].Periods
		}
	}
	if len(whole.periods) == 0 {
		whole.periods = r.previous.periods
	}
	if len(whole.terms) == 0 {
		whole.terms = r.previous.terms
	}
	whole.scenario = "" // one sentence's budget is not the next one's
	r.previous = whole
}

// dropSpared turns the numbers that state nothing into words, so that they do not divide the sentence.
func (r *reader) dropSpared(sentence phrase) {
	var spared []int
	for _, c := range clauses(sentence) {
		if isSpared(r.readClause(c), c) {
			spared = append(spared, c.at)
		}
	}
	for _, at := range spared {
		sentence[at] = piece{span: sentence[at].span, word: "^"}
	}
}

// labelStrays gives numbers on a line of their own the last words before them.
// They are cells of a table whose columns were lost, so their periods stay unknown.
func (r *reader) labelStrays(mentions []Mention, whole frame, s span) {
	if len(whole.terms) > 0 {
		r.lastWords, r.lastLine = whole.terms, strings.TrimSpace(r.text(s))
		return
	}
	for i := range mentions {
		m := &mentions[i]
		if strings.ContainsFunc(m.Label, unicode.IsLetter) {
			continue
		}
		m.Own, m.Sentence, m.Label, m.MayBePercent = r.lastWords, r.lastWords, r.lastLine, m.Currency == ""
	}
}

var paymentTerms = term.Of("invoices due payment terms")

func (r *reader) readClause(c clause) Mention {
	p := c.sentence[c.at]
	m := Mention{Start: p.from, End: p.to, Scales: r.scales}
	if p.number != nil {
		m.Number = *p.number
	} else {
		m.Kind, m.Value = Multiple, multiples[p.word]
	}
	words := slices.Concat(c.lead(), c.trail())
	m.Label = strings.Join(strings.Fields(r.text(span{c.sentence[c.from].from, c.sentence[c.to-1].to})), " ")
	m.Own, m.Scenario = words.withNumbers(r.Plain).terms(), scenarioIn(words)
	m.Cues = r.cues(c)
	if m.Unit == "%" && c.trail().word(0) == "of" {
		m.Whole = c.trail().terms()
	}
	m.readUnits(c)
	if c.sentence.word(c.at-1) == "net" && m.Step == 1 && m.Value <= 120 && m.Currency == "" && m.Unit != "%" {
		m.Unit, m.Counts, m.Own = "day", "", append(m.Own, paymentTerms...) // "net 30"
	}
	m.YearsBack, m.MonthsBack = stepsBack(words)
	var own []Period
	for i := c.from; i < c.next; i++ {
		switch period := c.sentence[i].period; {
		case period == nil:
		case isCompared(c, i) && (m.Role != Baseline || i > c.at),
			// "up 3% on May"
			m.Role == Change && period.Grain != quantity.Daily && followsChange(c, i):
			m.Compared = append(m.Compared, *period)
		case i < c.to:
			own = append(own, *period)
		}
	}
	m.Periods = joined(own)
	if m.Role != Baseline && words.has(comparing) {
		m.YearsBack, m.MonthsBack = 0, 0 // "higher than a year ago"
	}
	return m
}

var sinceWords = term.SetOf(`on from over`)

// followsChange reports whether the period at a position is the one in "up 3% on May" or "up 3% on last May".
func followsChange(c clause, i int) bool {
	return sinceWords[c.sentence.word(c.at+1)] && (i == c.at+2 || i == c.at+3 && c.sentence.word(i-1) == "last")
}

var beforePeriod = term.SetOf(`with to in the of at for same period quarter month year ended end as fiscal on
	from that`)

// isCompared reports whether the period at a position follows words such as "compared with" or "up on".
func isCompared(c clause, i int) bool {
	k := i - 1
	for k >= 0 && beforePeriod[c.sentence.word(k)] {
		k--
	}
	word := c.sentence.word(k)
	return word == "up" || word == "down" || word == "above" || word == "below" || word == "not" ||
		word == "through" ||
		comparing[word] && word != "over"
}

// shareWithin passes on, inside a sentence, what it says only once.
func shareWithin(all []clause, mentions []Mention) {
	for i := range mentions {
		m := &mentions[i]
		if i > 0 && m.Direction == 0 && all[i].lead().countTerms() == 0 && all[i].lead().has(fromOrTo) {
			m.Direction = mentions[i-1].Direction // "rose 5% to $100"
		}
		if i > 0 && mentions[i-1].Role == Change && m.Role == Level && m.Whole == nil && restates(all[i].lead()) &&
			(m.Unit != mentions[i-1].Unit || m.Hedged) {
			m.Role, m.Direction = Change, mentions[i-1].Direction // "rose $10 (5%)"
			m.Against, m.Compared = mentions[i-1].Against, mentions[i-1].Compared
		}
		if i > 0 && mentions[i-1].Role == Change && m.Role == Level && all[i].sentence.word(all[i].at-1) == "by" {
			m.Role = Change // "rent rose by $5 and travel by $3"
		}
		isShareOf := m.Whole != nil && all[i].lead().countTerms() == 0
		if i > 0 && (!term.Name(m.Own) || isShareOf) {
			back := 1 // "was $5 in 2026 and $4 in 2025"
			if all[i].listed <= i && all[i].listed > 1 && m.Role == Baseline {
				back = all[i].listed // "Ann has 30% and Bo 20%, down from 45% and 35%"
			}
			m.Own = slices.Concat(m.Own, mentions[i-back].Own)
		}
		if all[i].next == all[i].at+2 && all[i].trail().word(0) == "of" && i+1 < len(all) && m.Unit == "" &&
			m.Currency == "" {
			// "1 of 183 customers", or "5 of 90 nanometer chips"
			m.Own = append(slices.Clip(mentions[i+1].Own),
				term.Term{Stem: strconv.FormatFloat(mentions[i+1].Value, 'f', -1, 64)})
		}
		m.Implied = impliedPeriods(all[i], mentions[:i], mentions[i+1:])
	}
}

// restates reports whether the words before a number only say that it is the one before, in another form.
func restates(lead phrase) bool {
	return lead.has(restating) && !slices.ContainsFunc(lead, func(p piece) bool {
		return !restating[p.word] && !hedges[p.word] && p.word != ","
	})
}

// impliedPeriods returns the periods that the rest of a sentence names for its other figures, the earlier ones first.
func impliedPeriods(c clause, before, after []Mention) (periods []Period) {
	for _, m := range before {
		if m.Role != Baseline {
			periods = append(periods, m.Periods...)
		}
	}
	for _, m := range after { // "rent was $5 and travel $3 in May"
		if len(periods) == 0 && m.Role != Baseline && term.Specific(m.Own) && c.sentence[c.at:c.next].has(listWords) {
			periods = m.Periods
		}
	}
	if len(periods) == 0 && len(after) == 0 {
		return closingPeriods(c)
	}
	return periods
}

// closingPeriods returns the periods after a sentence's last clause, unless it is compared with them.
func closingPeriods(c clause) (periods []Period) {
	for i := c.to; i < len(c.sentence); i++ {
		if p := c.sentence[i].period; p != nil && !isCompared(c, i) {
			periods = append(periods, *p)
		}
	}
	return joined(periods)
}

var (
	restating = term.SetOf(`( or`)
	fromOrTo  = term.SetOf(`from to →`)
	listWords = term.SetOf(`, and`)
)
