package grid

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/cabinet/cabinet/internal/text/quantity"
)

// A Caption is what the titles around a table say of all its figures. What they do not say stays empty.
type Caption struct {
	Report   string // the title that names a usual report, such as "Profit and Loss"
	Entity   string
	Period   quantity.Period
	Scenario quantity.Scenario
	Currency quantity.Currency
	Scale    int  // 3 for "in thousands"
	Balances bool // its figures are as of a day, as a balance sheet's are

	exceptions string // what the scale does not apply to: the words after "except"
}

var (
	reportTitle = regexp.MustCompile(`(?i)\b(profit (and|&|or) loss|p ?& ?l|income statements?|balance sheets?|` +
		`trial balance|general ledger|cash ?flows?|statements? of|budget (vs|variance|overview|summary)|ag(e?ing|ed) |` +
		`transaction (list|detail|report)|account transactions|bwa|bilanz)`)
	balancesTitle = regexp.MustCompile(`(?i)\b(balance sheets?|financial position|bilanz)\b`)
	// A stamp says when a report was made, which is not what it covers.
	stamp = regexp.MustCompile(`(?i)\d:\d\d|\b(printed|generated|exported|created|prepared|updated|downloaded|` +
		`run (on|date)|erstellt)\b`)
	companyName = regexp.MustCompile(`^[\pL\d].{1,60}?[ ,](?i:inc|ltd|llc|llp|plc|gmbh|corp|limited|corporation|` +
		`incorporated|pty ltd|pte ltd|sarl|(?-i:AG|AB|BV|B\.V|NV|N\.V|SAS|S\.A|UG|Oy|ApS|A/S))\b\.?`)
	titleScenario  = regexp.MustCompile(`(?i)\b(budget|forecast|projections?|actuals?)\b`)
	comparingTitle = regexp.MustCompile(`(?i)\b(variances?|(vs\.?|versus|against) (budget|forecast))\b`)
)

// readCaption reads the titles, the header's corner, the sheet's name and, for units alone, the notes.
func (b *block) readCaption() Caption {
	var c Caption
	var short []string
	for _, title := range b.titles {
		if len(title) <= maxHeadingBytes && !isSentence(title) {
			short = append(short, title)
		}
	}
	for _, title := range short {
		if c.Report == "" && reportTitle.MatchString(title) {
			c.Report = title
		}
	}
	c.Entity = entityIn(short, c.Report)
	corner := ""
	if len(b.columns) > 1 && len(b.header) > 0 && !b.figuresIn(b.body[:min(len(b.body), maxAboveData)]).has(b.used[0]) {
		corner = b.columns[0].text
	}
	c.Period = periodIn(short)
	if !c.Period.Known() && readHeading(corner).measure == "" {
		c.Period = periodIn([]string{corner})
	}
	if !c.Period.Known() {
		c.Period = periodIn([]string{b.Name})
	}
	c.Scenario = cmp.Or(scenarioIn(strings.Join(short, " ")), scenarioIn(b.Name))
	c.Balances = balancesTitle.MatchString(c.Report) || c.Report == "" && balancesTitle.MatchString(b.Name)

	var found units
	above := append(slices.Clone(b.titles), corner)
	slices.Reverse(above)
	for _, text := range above {
		found = found.or(titleUnits(text))
	}
	for _, note := range b.notes {
		if len(note) <= maxHeadingBytes {
			found = found.or(titleUnits(note))
		}
	}
	c.Currency, c.Scale, c.exceptions = found.currency, found.scale, found.exceptions
	return c
}

// or fills in what a caption does not say from that of the sheet. A period is too often the first block's own.
func (c Caption) or(sheet Caption) Caption {
	c.Entity = cmp.Or(c.Entity, sheet.Entity)
	if c.Currency == "" && c.Scale == 0 {
		c.Currency, c.Scale, c.exceptions = sheet.Currency, sheet.Scale, sheet.exceptions
	}
	return c
}

// isSentence tells prose from a title or a label.
func isSentence(text string) bool {
	const fewWords = 10
	return strings.Count(text, " ") >= fewWords && strings.ContainsAny(text[len(text)-1:], ".:")
}

// entityIn returns the company that titles name: one with a legal form, or else the one plain line beside a report's name.
func entityIn(titles []string, report string) string {
	var plain []string
	for _, title := range titles {
		name := companyName.FindString(title)
		if name != "" && !reportTitle.MatchString(name) && !stamp.MatchString(name) {
			_, after, labelled := strings.Cut(name, ": ")
			if labelled {
				return after
			}
			return name
		}
		h := readHeading(title)
		telling := title == report || h.period.Known() || h.units != (units{}) || isTotalLabel(title)
		if !telling && !strings.ContainsAny(title, ":(") {
			plain = append(plain, title)
		}
	}
	if report == "" || len(plain) != 1 || len(titles) < 3 || strings.HasSuffix(strings.ToLower(plain[0]), " basis") {
		return ""
	}
	return plain[0]
}

// periodIn returns the period of the title that is most nearly nothing else.
func periodIn(titles []string) quantity.Period {
	var best quantity.Period
	bestShare := 0.0
	for _, title := range titles {
		found := quantity.HeadingPeriods(title)
		if len(found) != 1 || found[0].Year == 0 || found[0].Doubt == quantity.DayOrMonth || stamp.MatchString(title) {
			continue
		}
		if share := float64(len(found[0].Label)) / float64(len(title)); share > bestShare {
			best, bestShare = found[0], share
		}
	}
	return best
}

// scenarioIn returns the scenario that a title names, unless it compares two, as "Budget Variance" does.
func scenarioIn(title string) quantity.Scenario {
	if comparingTitle.MatchString(title) {
		return ""
	}
	var found quantity.Scenario
	for _, word := range titleScenario.FindAllString(title, -1) {
		scenario := quantity.ScenarioOf(word)
		if found != "" && scenario != found {
			return ""
		}
		found = scenario
	}
	if named := namedScenario.FindAllString(title, -1); len(named) == 1 {
		return quantity.Scenario(strings.ToLower(named[0]))
	}
	return found
}
