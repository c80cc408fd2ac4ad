package figure

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/cabinet/cabinet/internal/engine/figure/mention"
	"github.com/cabinet/cabinet/internal/engine/figure/term"
	"github.com/cabinet/cabinet/internal/text/quantity"
)

// A claim is a figure with what its text says of it, and what the check has made of that so far.
type claim struct {
	mention.Mention
	text      string
	phrase    string // the words around it, in lower case
	passage   string // likewise, its whole sentence
	lead      float64
	tolerance float64

	// tiers are the words that may name its subject: its own, then those of its sentence, of what
	// stands above it, and of the question. Each counts only where those before it name nothing.
	tiers   [][]term.Term
	context []term.Term // all the tiers but the first

	periods      []mention.Period
	namesPeriod  bool // they are its own, and not only implied
	scenario     string
	setsScenario bool

	isOperand bool // it is typed into arithmetic, where words say little
	isResult  bool // written arithmetic comes to it
	isDropped bool // it turned out to be no figure, as the 100 in a percentage is not
	verdict

	effort *int // the check's, if its comparisons are counted
}

// A verdict is a status with its grounds.
type verdict struct {
	status  Status
	reason  string
	fact    *fact // that has the value
	instead *fact // that the sentence describes
}

func (e *evidence) claimOf(m mention.Mention, text string) *claim {
	c := &claim{Mention: m, text: text, phrase: strings.ToLower(m.Label + " " + m.Column)}
	c.effort = &e.effort
	c.lead, c.tolerance = leadingDigits(m.Value), tolerance(m)
	c.tiers = slices.Concat([][]term.Term{slices.Concat(m.Own, m.Near)}, m.Above, [][]term.Term{e.question})
	if len(m.Sentence) > len(m.Own) || m.Cell != nil {
		c.tiers = slices.Insert(c.tiers, 1, m.Sentence)
	}
	c.context = slices.Concat(c.tiers[1:]...)
	if !term.Specific(c.tiers[0]) && len(e.Said) > 0 {
		c.phrase += " " + strings.ToLower(e.Said[0][:min(len(e.Said[0]), 400)])
	}
	c.passage = c.phrase + " " + strings.ToLower(m.Passage)
	if m.Kind == mention.Date {
		c.Digits = 2 + count(m.When.Grain == quantity.Daily) // about as telling as a number of so many digits
	}
	c.setPeriods(e.questionPeriods)
	c.setScenario(e.questionSetting)
	return c
}

// With one of these words, a figure is not of the period that the text spoke of before.
var nowWords = term.SetOf("now today currently latest back")

var wholeYear = regexp.MustCompile(`\b(?:full|whole|for the|over the)[ -]year\b`)

func (c *claim) setPeriods(asked []mention.Period) {
	implied := c.Implied
	if len(implied) == 0 || c.Cell == nil && c.says(nowWords) {
		implied = asked
	}
	c.periods = mention.Joined(c.RowPeriods, c.Periods)
	c.namesPeriod = len(c.periods) > 0
	switch {
	case len(c.periods) == 1 && c.periods[0].Year == 0 && len(implied) == 1 && c.periods[0].Describes(implied[0]) &&
		c.periods[0].Grain == implied[0].Grain:
		c.periods = implied
	case len(c.periods) == 1 && c.periods[0].Year == 0 && len(implied) == 1 && implied[0].Months == 12:
		c.periods = mention.Joined(c.periods, implied)
	case c.namesPeriod:
	case wholeYear.MatchString(c.phrase) && len(implied) == 1 && implied[0].Year != 0:
		year := strconv.Itoa(implied[0].Year)
		if implied[0].Fiscal {
			year = "FY" + year
		}
		c.periods = mention.PeriodsOf(year)
	case c.YearsBack+c.MonthsBack > 0 && strings.Contains(c.phrase, "last "):
		// "Last month" may be the month that was asked about, or the one before it.
		c.periods = slices.Concat(implied, shifted(implied, c.YearsBack, c.MonthsBack))
	case c.YearsBack+c.MonthsBack > 0 && !strings.Contains(c.phrase, "prior year") ||
		c.YearsBack > 0 && c.Role == mention.Baseline:
		c.periods = shifted(implied, c.YearsBack, c.MonthsBack)
	case c.YearsBack > 0: // "prior year" is also a part of many rows' names
		c.periods = slices.Concat(implied, shifted(implied, c.YearsBack, 0))
	case c.Role != mention.Baseline || c.Scenario != "":
		c.periods = implied
	}
}

// What these verbs report did happen, though the question is about the plan.
var happened = term.SetOf("spent paid earned billed delivered generated burned")

// What follows one of these may be the plan, though it does not say so.
var versus = term.SetOf("vs versus against")

func (c *claim) setScenario(asked string) {
	setting := c.Setting
	if setting == "" && !c.says(happened) {
		setting = asked
	}
	switch {
	case c.Scenario != "":
		c.scenario, c.setsScenario = c.Scenario, true
	case c.Role == mention.Baseline && (c.Mood != mention.Past || !c.namesPeriod && c.says(versus)), c.Mood >= mention.Future:
	case setting != "":
		c.scenario = setting
	default:
		c.scenario, c.setsScenario = "actual", c.Mood == mention.Past
	}
}

// subject returns the nearest words that name anything.
func (c *claim) subject() []term.Term {
	for _, tier := range c.tiers {
		if term.Name(tier) {
			return tier
		}
	}
	return c.tiers[0]
}

func (c *claim) hasYear() bool {
	return slices.ContainsFunc(c.periods, func(p mention.Period) bool { return p.Year != 0 })
}

// mayBeChange reports whether a claim is a change, or stands with no verb of its own in a sentence about changes.
func (c *claim) mayBeChange() bool {
	return c.Role == mention.Change ||
		c.Role == mention.Level && c.Cell == nil && !c.says(levelWords) && mention.NamesChange(c.Passage)
}

var levelWords = term.SetOf("was were is are to at of")

// says reports whether the words around a claim include one of these.
func (c *claim) says(words term.Set) bool { return words.Any(term.Words(c.Label)) }

var (
	profileWords = term.SetOf("profile")
	contrasts    = term.SetOf("but whereas while though although actual actually books")
)

// quotesProfile reports whether a claim only says what the profile says, and so is compared with nothing else.
func (c *claim) quotesProfile() bool {
	if c.Cell != nil || c.Role == mention.Change {
		return false
	}
	opensSentence := len(c.Sentence) > 0 && c.Sentence[0].Stem == term.OfWord("profile").Stem
	return c.says(profileWords) || opensSentence && !c.says(contrasts)
}
