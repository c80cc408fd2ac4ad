package mention

import (
	"cmp"
	"slices"
	"strings"

	"github.com/cabinet/cabinet/internal/engine/figure/term"
)

var multiples = map[string]float64{"doubled": 2, "tripled": 3, "trebled": 3, "quadrupled": 4, "halved": 0.5}

var (
	rising = term.SetOf(`rose rise rises risen rising grew grow grows grown growing growth increase increased
		increases increasing climbed jumped surged up higher above ahead exceeded exceeds exceeding
		climb climbing jump soared spiked expanded gained added lifted`)
	falling = term.SetOf(`fell fall falls fallen falling drop dropped drops decline declined declines declining
		decrease decreased decreases shrank shrunk slipped dipped reduced reduction down lower below behind
		contracted compressed eased easing slid sank plunged tumbled shrunk shrinking slipping trimmed`)
	// changing are the other words by which an amount is a difference.
	changing = term.SetOf(`change changed variance difference delta gap saved saves saving better worse more less fewer short
		improved improvement widened narrowed shortfall overspend underspend
		savings swing yoy mom qoq`)
	hedges = term.SetOf(`about around roughly approximately approx nearly almost some circa just ~ ≈ only an
		another further`)
	above = term.SetOf(`above over more greater higher exceeded exceeds exceeding exceed least > beat beats`)
	below = term.SetOf(`below under less fewer lower < missed misses`)
)

func directionOf(word string) int {
	switch {
	case rising[word]:
		return 1
	case falling[word]:
		return -1
	}
	return 0
}

// NamesChange reports whether a label or a question is about a difference.
func NamesChange(text string) bool {
	return slices.ContainsFunc(term.Words(text), func(word string) bool {
		return directionOf(word) != 0 || changing[word] || word == "vs" || word == "var" || word == "δ"
	})
}

// cues reads the words around a clause's number.
func (r *reader) cues(c clause) Cues {
	lead, trail := c.lead(), c.trail()
	cues := Cues{Mood: r.moodAt(c.sentence, c.at), Sign: signIn(lead, trail), Asked: isAsked(c.sentence, c.at)}
	cues.Former = lead.has(former) || trail.has(former)
	cues.Totalled = lead.has(totalling) || trail.has(totalling) || lead.has(adding) && lead.word(len(lead)-2) == "up"
	k := len(lead) - 1
	for ; hedges[lead.word(k)]; k-- {
		cues.Hedged = cues.Hedged || lead.word(k) != "only" && lead.word(k) != "an"
	}
	lead = lead[:k+1]
	rest := c.sentence[c.at+1:]
	if rest.word(0) == "(" && rest.word(2) == ")" && rest[1].number != nil {
		rest = rest[3:] // "$10,000 (8%) higher"
	} else if rest.word(0) == ")" && lead.word(k) == "(" {
		rest = rest[1:]
	}
	cues.Role, cues.Direction = roleOf(lead, rest)
	if n := c.sentence[c.at].number; n != nil && n.InPoints && cues.Role == Level && lead.word(k) != "to" {
		cues.Role = Change
	}
	if cues.Role == Level {
		cues.readBound(lead, slices.ContainsFunc(c.sentence[:c.at], func(p piece) bool { return p.number != nil }))
	}
	if cues.Role != Baseline {
		cues.readComparison(c.sentence[c.at+1:c.next], c.next == len(c.sentence))
	}
	return cues
}

var (
	former    = term.SetOf(`restated previously originally formerly version old original superseded revised corrected`)
	totalling = term.SetOf(`total totals totalled totaled totalling totaling together altogether combined sum`)
	adding    = term.SetOf(`add adds added adding`)
	baselines = term.SetOf(`from compared versus vs against instead`)
	copulas   = term.SetOf(`of was is were are : , ( =`)
)

// roleOf tells a level from a change and from the level that either is compared with.
func roleOf(lead, rest phrase) (role Role, direction int) {
	if last := len(lead) - 1; lead.word(last) == "up" && composing[lead.word(last-1)] {
		return Level, 0 // "makes up 40%"
	}
	for _, p := range lead {
		if d := directionOf(p.word); d != 0 {
			direction = d
		} else if pastVerbs[p.word] || presentVerbs[p.word] {
			direction = 0 // "the increase in cash came to"
		}
	}
	last := len(lead) - 1
	word := lead.word(last)
	switch {
	case word == "+" && !slices.ContainsFunc(lead, isNumber) && last > 0 && lead.word(last-1) == "(":
		return Change, 1
	case word == "from", endsFrom(lead), lead.word(0) == "than", rest.word(0) == "→",
		word == "instead", lead.word(last-1) == "instead":
		return Baseline, direction
	case word == "to" && lead.word(last-1) == "up" && !moving[lead.word(last-2)]:
		return Level, 0
	case word == "to" && lead.word(last-1) != "compared":
		return Level, direction
	case word == "by" && (direction != 0 || lead.countTerms() == 0 || lead.has(changing) || lead.has(beating)):
		return Change, direction
	case directionOf(word) != 0 && !above[word] && !below[word], changing[word] && !above[word] && !below[word]:
		return Change, direction
	case copulas[word] && isChangeNoun(lead.word(last-1)):
		return Change, directionOf(lead.word(last - 1))
	}
	after := rest.word(0)
	if durations[after] != "" || after == "points" {
		after = rest.word(1)
	}
	switch {
	case directionOf(after) != 0 && !pastVerbs[after], changing[after] && !pastVerbs[after]:
		return Change, cmp.Or(directionOf(after), comparatives[after])
	case (after == "over" || after == "under") && scenarios[rest.word(1)] != "",
		after == "miss", after == "beat" && !planOwners[rest.word(1)] && scenarios[rest.word(1)] == "":
		return Change, 0
	case after == "over" && isClosed(rest[1:]):
		return Change, 1
	case after == "under" && isClosed(rest[1:]):
		return Change, -1
	}
	at := lead.index(baselines)
	if at >= 0 && at <= 2 && lead.word(at) != "from" && !lead.has(pastVerbs) && !lead.has(presentVerbs) {
		return Baseline, 0
	}
	return Level, 0
}

var (
	beating = term.SetOf(`beat beats missed misses over under overshot undershot`)
	moving  = term.SetOf(`went gone goes going moved edged crept picked ticked inched shot pushed came back`)
)

var (
	comparatives = map[string]int{"more": 1, "less": -1, "fewer": -1, "short": -1}
	composing    = term.SetOf(`make makes made making take takes took taking`)
	dating       = term.SetOf(`a the last prior previous year quarter month`)
)

// endsFrom reports whether only a time stands between "from" and a number, as in "from last year's $5M".
func endsFrom(lead phrase) bool {
	k := len(lead) - 1
	for k >= 0 && (dating[lead[k].word] || lead[k].period != nil) {
		k--
	}
	return lead.word(k) == "from"
}

// isClosed reports whether a clause ends before the rest of its sentence.
func isClosed(rest phrase) bool {
	return len(rest) == 0 || rest[0].word != "" && !rest[0].isWord()
}

func isChangeNoun(word string) bool {
	return (directionOf(word) != 0 || changing[word]) && !above[word] && !below[word]
}

var owners = term.SetOf(`the our its their`)

// readBound reads "more than $5M". After another number, the same words compare the two.
func (c *Cues) readBound(lead phrase, afterNumber bool) {
	k := len(lead) - 1
	if lead.word(k) == "of" && scenarios[lead.word(k-1)] != "" {
		k -= 2 // "above the budget of"
	}
	for owners[lead.word(k)] || lead.word(k) == "(" || k >= 0 && lead[k].period != nil {
		k--
	}
	direct := k == len(lead)-1
	if lead.word(k) == "than" || lead.word(k) == "of" && !direct {
		k--
	}
	side := 0
	if above[lead.word(k)] || lead.word(k) == "ahead" && !direct {
		side = 1
	} else if below[lead.word(k)] || lead.word(k) == "behind" && !direct {
		side = -1
	}
	if side != 0 && afterNumber && !term.Specific(lead[:k].terms()) &&
		(!direct || lead.word(k) == "above" || lead.word(k) == "below") {
		c.Role, c.Direction = Baseline, side
	} else if direct {
		c.Bound = side
	}
}

// readComparison reads "…, above budget" and "…, down on September" after a number.
func (c *Cues) readComparison(rest phrase, endsSentence bool) {
	for i, p := range rest {
		side := directionOf(p.word)
		switch p.word {
		case "over", "beat", "beating", "more":
			side = 1
		case "under", "missed", "missing", "short", "less":
			side = -1
		}
		if side == 0 {
			continue
		}
		k := i + 1
		for beforePeriod[rest.word(k)] || rest.word(k) == "than" || rest.word(k) == "our" {
			k++
		}
		named := term.Specific(rest[:i].terms()) && rest[:i].has(listWords)           // "…, and rent was above budget"
		named = named || rest[:i].has(givingCause) && term.Specific(rest[:i].terms()) // "… as rent ran over budget"
		switch {
		case k >= len(rest) || named || !endsSentence && i > 0:
		case scenarios[rest.word(k)] != "":
			c.Direction, c.Against = side, scenarios[rest.word(k)]
			return
		case rest[k].period != nil && c.Direction == 0 && directionOf(p.word) != 0:
			c.Direction = side
			return
		}
	}
}

var (
	gains  = term.SetOf(`profit profits income earnings gain surplus ebitda positive earned`)
	losses = term.SetOf(`loss losses deficit negative lost`)
	// With these words, "income" and "loss" are parts of a name and say nothing of the sign.
	unsigned = term.SetOf(`tax taxes expense expenses cost costs other comprehensive carryforward carryforwards
		allowance provision credit credits interest adjustment adjustments attributable deferred before per on
		change changes`)
)

// signIn reads whether the words make a number a profit or a loss.
func signIn(lead, trail phrase) int {
	words := slices.Concat(lead, trail[:min(len(trail), 3)])
	gain, loss := words.has(gains), words.has(losses)
	switch {
	case lead.word(len(lead)-1) == "negative" || lead.word(len(lead)-1) == "minus" && len(lead) > 1:
		return -1
	case lead.word(len(lead)-1) == "made" && words.countTerms() == 0:
		return 1
	case words.has(unsigned) || gain == loss:
		return 0
	case gain:
		return 1
	}
	return -1
}

var (
	backBefore = term.SetOf(`prior previous preceding`)
	backAfter  = term.SetOf(`earlier before ago`)
)

// stepsBack reads "the prior year" and "a month earlier".
func stepsBack(words phrase) (years, months int) {
	for i, p := range words {
		if !backBefore[words.word(i-1)] && !backAfter[words.word(i+1)] && words.word(i-1) != "last" {
			continue
		}
		switch p.word {
		case "year":
			return 1, 0
		case "quarter":
			return 0, 3
		case "month":
			return 0, 1
		}
	}
	return 0, 0
}

var (
	premises = term.SetOf(`if assuming assume suppose supposing given with say`)
	askingIf = term.SetOf(`was were is are did do does has have had why wasn't isn't didn't`)
	planning = term.SetOf(`can could should would will shall`)
)

// isAsked reports whether a number is what a question asks about, and not something that it grants.
func isAsked(sentence phrase, at int) bool {
	first := sentence.word(0)
	unmarked := askingIf[first] && first != "do" && first != "have" // people leave the mark off
	checking := first == "check" || first == "confirm" || first == "verify" || sentence.has(wondering)
	if sentence.word(len(sentence)-1) != "?" && !unmarked && !checking {
		return false
	}
	if checking || sentence[:at].has(requests) {
		return true
	}
	return !sentence[:at].has(premises) && (askingIf[first] || !sentence.has(planning))
}

var (
	wondering = term.SetOf(`whether wonder wondering`)
	requests  = term.SetOf(`confirm check verify tell`)
)

func isPastTense(word string) bool {
	return pastVerbs[word] || len(word) > 5 && strings.HasSuffix(word, "ed") && scenarios[word] == ""
}

// SignOf returns 1 if a positive number under a label is a profit, and -1 if it is a loss.
// In "Net income (loss)", the word in brackets goes with numbers in brackets.
func SignOf(label string) int {
	before, rest, _ := strings.Cut(label, "(")
	_, after, _ := strings.Cut(rest, ")")
	var words phrase
	for _, word := range term.Words(before + " " + after) {
		words = append(words, piece{word: word})
	}
	return signIn(words, nil)
}
