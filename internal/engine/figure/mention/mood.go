package mention

import (
	"slices"
	"strings"

	"github.com/cabinet/cabinet/internal/engine/figure/term"
)

var (
	pastVerbs = term.SetOf(`was were had did came stood rose fell grew spent paid made lost won ran took saw
		went brought held reached totalled totaled amounted reported recorded posted increased decreased
		declined dropped climbed jumped saved doubled tripled halved hit delivered generated billed earned burned
		slipped shrank`)
	presentVerbs = term.SetOf(`is are has have pays owes holds stands says shows show costs comes ends expires renews
		runs employs`)
	futureVerbs = term.SetOf(`will expects expect`)
	modals      = term.SetOf(`would could should might may i'd we'd you'd let's suggest suggests recommend
		recommends propose proposing consider aim try i'll we'll please`)
	// conditions suppose all that follows them in a clause, whatever its tense.
	conditions = term.SetOf(`if assume assuming assumed assumption suppose supposing hypothetically imagine`)
	// guesses make a sentence a rule of thumb or an estimate that says so.
	guesses = term.SetOf(`typically typical usually generally commonly often thumb benchmark benchmarks perhaps maybe
		guess example ideally illustrative considered`)
	imperatives = term.SetOf(`add aim allocate allow ask book bring call cap check confirm cut decide dispatch
		do draft email extend finish freeze get give hire hold keep launch limit make meet move negotiate offer
		pause pay pick prepare put raise reduce remind renegotiate reply reserve review revisit run schedule
		send set share ship sign spend start take talk target tell test track trim update use wait write`)
	proposalHeadings = term.SetOf(`agenda steps recommendation recommendations recommend proposal proposed
		suggest suggested suggestions actions asks requests assumptions timeline todo`)
	clauseEnds = term.SetOf(`, ; : so then and but — –`)
)

// moodAt returns the mood of the clause that holds a position: that of the nearest verb before it.
func (r *reader) moodAt(sentence phrase, at int) Mood {
	start := at
	for start > 0 && (!clauseEnds[sentence.word(start-1)] || sentence.word(start-1) == "and") {
		start--
	}
	isRequest := r.answer && sentence.word(len(sentence)-1) == "?" && planning[sentence.word(0)]
	if isRequest || sentence[start:at].has(conditions) {
		return Supposed
	}
	guessing := sentence.has(guesses)
	for i := at; i >= 0; i-- {
		word := sentence.word(i)
		switch {
		case modals[word], isImperative(sentence, i), word == "i" && sentence[i:at].has(arranging):
			return Supposed
		case intending[word] && sentence.word(i+1) == "to" && (sentence.word(i-1) == "we" || sentence.word(i-1) == "i"):
			return Supposed
		case pastVerbs[word]:
			return Past
		case guessing:
		case presentVerbs[word] && sentence.word(i-1) != "i" && !modals[sentence.word(i-1)]:
			return Present
		case futureVerbs[word] && sentence.word(i-1) == "i":
			return Supposed
		case futureVerbs[word]:
			return Future
		}
	}
	rest := sentence[at:]
	switch {
	case guessing, rest.has(modals) && !rest.has(pastVerbs), r.proposing(), sentence.has(conditions):
		return Supposed
	case rest.has(pastVerbs), slices.ContainsFunc(sentence[1:max(1, at)], func(p piece) bool {
		return isPastTense(p.word)
	}):
		return Past
	}
	return Present
}

var (
	arranging = term.SetOf(`set scheduled booked will can`)
	intending = term.SetOf(`plan intend want need hope`)
)

// isImperative reports whether a clause opens with an instruction, as "Hire two engineers" does and
// "Share capital was" does not.
func isImperative(sentence phrase, i int) bool {
	if !imperatives[sentence.word(i)] || sentence.word(i) == "add" && sentence.word(i+1) == "up" ||
		i > 0 && !clauseEnds[sentence.word(i-1)] {
		return false
	}
	rest := sentence[i+1:]
	if end := slices.IndexFunc(rest, func(p piece) bool { return p.number != nil }); end >= 0 {
		rest = rest[:end]
	}
	return !rest.has(pastVerbs) && !rest.has(presentVerbs) && rest.word(len(rest)-1) != ":"
}

// discourse are the things that a text counts in itself, and not in the company.
var discourse = term.SetOf(`options things ways reasons steps points questions risks scenarios ideas choices
	paths levers caveats factors priorities takeaways suggestions recommendations approaches alternatives areas
	parts items issues concerns places decimals digits examples cases notes observations drivers actions moves
	changes figures numbers sources bullets sentences paragraphs slides pages themes topics lines categories
	types kinds times reminders decisions asks problems signals others variances highlights assumptions columns
	rows tables files documents versions metrics measures components inputs costs formulas calculations
	causes explanations effects consequences implications lessons surprises differences exceptions gaps trends
	findings conclusions`)

// companyNouns are the things of which even "one" is a count.
var companyNouns = term.SetOf(`customer client employee engineer hire deal contract investor office store seat user
	subscription invoice lawsuit account`)

var (
	stretches = term.SetOf(`last past next first trailing previous prior preceding coming following final these
		those every`)
	pointing = term.SetOf(`the these those all both other top`)
	ranking  = term.SetOf(`largest biggest smallest main key best worst`)
	eachOf   = term.SetOf(`each every per`)
)

// isSpared reports whether a number in an answer states no fact: a count of the answer's own
// points, a stretch of time that only frames a figure, or a count or a time that is proposed.
func isSpared(m Mention, c clause) bool {
	const small = 12
	before, after := c.sentence.word(c.at-1), c.sentence.word(c.at+1)
	isTime := durations[m.Unit] != "" || m.Unit == "quarter"
	switch {
	case m.Kind == Multiple:
		return m.Mood >= Future
	case isInFormula(m, c), m.Value == 1 && (eachOf[before] || m.InWords && m.Currency != ""): // "for every $1 of sales"
		return true
	case m.Value == 1 && m.Currency == "" && m.Unit != "%" && !companyNouns[m.Counts] && !isTime &&
		(above[before] || below[before] || before == "than"):
		return true // where a ratio turns from bad to good
	case m.Currency != "" || m.Unit == "%" || m.Unit == "x" || m.Scale > 0:
		return false
	case m.Value <= 31 && m.Unit == "" && c.at+2 < len(c.sentence) && c.sentence[c.at+2].period != nil &&
		len(after) > 2 && !linking[after] && m.Counts == after && !companyNouns[strings.TrimSuffix(after, "s")]:
		return true // a date in another language: "15 mars 2026"
	case isTime && (c.sentence.word(c.at+2) == "notice" || m.Step < 1 && m.Mood != Supposed):
		return false
	case isTime && (m.Mood == Supposed || stretches[before] || c.trail().has(framing) && c.trail().word(1) != "on"):
		return true
	case m.Unit == "minute":
		return m.Mood != Past
	case isTime:
		isBasis := before == "on" && c.sentence.word(c.at+2) == "of" // "rests on three months of data"
		return before == "the" && isPlural(after) || (before == "over" || isBasis) && m.Value <= small
	case m.Value > small || m.Step < 1 || m.Value < 0:
		return discourse[m.Counts] && m.Value < 100
	case m.Mood == Supposed, discourse[m.Counts], pointing[before], ranking[after],
		m.Bound != 0 && m.Counts == "":
		return true
	case m.Value == 1 && m.InWords:
		return !companyNouns[m.Counts]
	case m.Counts != "":
		return false
	}
	isOutOf := after == "of" && c.next == c.at+2
	isStated := (linking[before] || pastVerbs[before]) && before != "and" && before != "of" && after != "of"
	isDated := c.at > 0 && c.sentence[c.at-1].period != nil || after == "in" && len(c.trail().periods()) > 0
	return m.InWords && !isOutOf && !isStated && !isDated
}

var (
	operators = term.SetOf(`* × x / ÷ ^ { } times`)
	operating = term.SetOf(`multiply multiplying multiplied divide dividing divided`)
)

// isInFormula reports whether a number only counts or converts in arithmetic, as in "(opening + closing) / 2".
func isInFormula(m Mention, c clause) bool {
	isConstant := m.Step == 1 && m.Value >= 1 && m.Value <= 4 || m.Value == 100 || m.Value == 365 ||
		m.Value == 1000 || m.Value == 0.5
	if !isConstant || m.Currency != "" || m.Unit != "" && m.Value != 1 || m.Scale > 0 {
		return false
	}
	before, earlier := c.sentence.word(c.at-1), c.sentence.word(c.at-2)
	return operators[before] || before == "by" && c.lead().has(operating) ||
		before == "-" && (earlier == ")" || earlier == "}") || before == "(" && operators[earlier] ||
		m.Value == 1 && c.sentence.word(c.at+1) == "-" && c.sentence.word(c.at+2) == "(" ||
		m.Value == 365 && operators[c.sentence.word(c.at+1)]
}

var framing = term.SetOf(`ended ending average avg period trailing rolling`)
