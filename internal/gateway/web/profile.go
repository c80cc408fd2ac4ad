package web

import (
	"encoding/json"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/text/currency"

	"github.com/cabinet/cabinet/internal/gateway/web/ui"
	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/store/company"
	"github.com/cabinet/cabinet/internal/text/phrase"
	"github.com/cabinet/cabinet/internal/work/onboard"
)

func (s *Site) profilePages(interviews *onboard.Service) {
	s.Page("/app/company", access.LevelTeam, func(v *Visit) (View, error) {
		profile, err := s.Company.Current(v.Ctx, v.Clearance)
		if err != nil {
			return View{}, err
		}
		unfinished, err := interviews.Unfinished(v.Ctx, v.By)
		return View{Title: "Company", Body: profilePage(v, profile, unfinished)}, err
	})
	s.Page("/app/company/edit", access.LevelLeadership, func(v *Visit) (View, error) {
		profile, err := s.Company.Profile(v.Clearance)
		return View{Title: "Edit the profile", Body: profileEditor(profile), Layout: Narrow}, err
	})
}

// A profilePart is a group of the profile's fields. The same list makes the page, its form and the draft
// of an interview, and it has every field, so that nothing is saved unseen.
type profilePart struct {
	title  string
	inputs []ui.Input
}

const (
	moneyPart    = "Money"
	metricsField = "financials.key_metrics"
)

func profileParts(p company.Profile) []profilePart {
	text := func(name, label, value string) ui.Input { return ui.Input{Name: name, Label: label, Value: value} }
	number := func(name, label, value string) ui.Input {
		return ui.Input{Name: name, Label: label, Value: value, Type: "number", NotNegative: true}
	}
	area := func(name, label, value string) ui.Input {
		return ui.Input{Name: name, Label: label, Value: value, Type: "area", Rows: 2, Wide: true}
	}
	lines := func(name, label string, values []string) ui.Input {
		return ui.Input{Name: name, Label: label, Value: strings.Join(values, "\n"), Type: "lines", Placeholder: "One on each line"}
	}
	return []profilePart{
		{"The company", []ui.Input{
			{Name: "name", Label: "Name", Value: p.Name, Required: true},
			text("industry", "Industry", p.Industry),
			text("stage", "Stage", p.Stage),
			text("website", "Website", p.Website),
			number("founding_year", "Founded", ui.Text(p.FoundingYear)),
			number("headcount", "People", ui.Text(p.Headcount)),
			area("business_model", "How it earns", p.BusinessModel),
			area("mission", "Mission", p.Mission),
			area("vision", "Vision", p.Vision),
		}},
		{moneyPart, []ui.Input{
			{Name: "currency", Label: "Currency", Value: p.CurrencyCode(), Options: currencyOptions(p.CurrencyCode())},
			{
				Name: "fiscal_year_start", Label: "The financial year starts in", Number: true,
				Value: strconv.Itoa(int(p.FirstFiscalMonth())), Options: monthOptions(),
			},
			number("annual_revenue_arr", "Yearly revenue", ui.Text(p.ARR)),
			{Name: "financials.burn_rate_monthly", Label: "Monthly burn", Value: ui.Text(p.Financials.MonthlyBurn), Type: "number"},
			number("financials.runway_months", "Runway in months", ui.Text(p.Financials.RunwayMonths)),
			{
				Name: metricsField, Label: "Other figures", Value: metricLines(p.Financials.KeyMetrics), Type: "pairs", Wide: true,
				Placeholder: "One on each line, such as Gross margin: 72%",
			},
		}},
		{"Market", []ui.Input{
			area("target_customer.profile", "Customers", p.Customer.Profile),
			lines("target_customer.pain_points", "Their problems", p.Customer.PainPoints),
			lines("competitive_landscape.primary_competitors", "Competitors", p.Competition.Competitors),
			lines("competitive_landscape.competitive_advantages", "Advantages", p.Competition.Advantages),
			lines("vendors", "Main suppliers", p.Vendors),
			lines("tickers", "Share symbols to follow", p.Tickers),
		}},
		{"Direction", []ui.Input{
			lines("strategic_priorities.current_year", "This year’s priorities", p.Priorities.CurrentYear),
			text("strategic_priorities.north_star_metric", "The number that matters most", p.Priorities.NorthStar),
			lines("culture.values", "Values", p.Culture.Values),
			lines("culture.operating_principles", "Principles", p.Culture.Principles),
		}},
		{"In outline", []ui.Input{
			{
				Name: "org_structure.leadership_team", Label: "Who leads it", Value: strings.Join(p.Org.Leadership, "\n"),
				Type: "lines", Placeholder: "One on each line", Hint: "A description only. It gives nobody access.",
			},
			lines("org_structure.departments", "Its parts", p.Org.Departments),
		}},
	}
}

// currencyOptions lists the currencies in use, after the commonest and the chosen one.
func currencyOptions(chosen string) (options []ui.Option) {
	var rest []string
	for inUse := currency.Query(); inUse.Next(); {
		rest = append(rest, inUse.Unit().String())
	}
	slices.Sort(rest)
	for _, code := range slices.Concat([]string{"USD", "EUR", "GBP", chosen}, rest) {
		if option := (ui.Option{Value: code, Label: code}); !slices.Contains(options, option) {
			options = append(options, option)
		}
	}
	return options
}

func monthOptions() (options []ui.Option) {
	for month := time.January; month <= time.December; month++ {
		options = append(options, ui.Option{Value: strconv.Itoa(int(month)), Label: month.String()})
	}
	return options
}

// metricLines writes the metrics for a field of type "pairs".
func metricLines(metrics map[string]any) string {
	var lines []string
	for _, name := range slices.Sorted(maps.Keys(metrics)) {
		value, isText := metrics[name].(string)
		if !isText || strings.Contains(value, "\n") {
			encoded, _ := json.Marshal(metrics[name]) // it came from JSON or YAML
			value = string(encoded)
		}
		lines = append(lines, name+": "+value)
	}
	return strings.Join(lines, "\n")
}

func profileCall(p company.Profile) ui.Call {
	call := ui.Call{API: "PATCH /company-profile", Then: "/app/company"}
	if p.Name == "" {
		call.API = "POST /company-profile"
	}
	return call
}

// facts returns the part's filled fields for reading.
func (part profilePart) facts(p company.Profile) (facts []ui.Fact) {
	for _, in := range part.inputs {
		switch {
		case in.Value == "" || in.Name == "name" || p.Name == "":
		case in.Name == metricsField:
			for _, metric := range ui.FactsOf(p.Financials.KeyMetrics) {
				facts = append(facts, ui.Fact{Name: metric.Name, Value: readable(metric.Value)})
			}
		case in.Name == "fiscal_year_start":
			facts = append(facts, ui.Fact{Name: in.Label, Value: p.FirstFiscalMonth().String()})
		case part.title == moneyPart:
			facts = append(facts, ui.Fact{Name: in.Label, Value: phrase.Grouped(in.Value)})
		default:
			facts = append(facts, ui.Fact{Name: in.Label, Value: in.Value})
		}
	}
	return facts
}

func (part profilePart) under(prefix string) []ui.Input {
	for i := range part.inputs {
		part.inputs[i].Name = prefix + part.inputs[i].Name
	}
	return part.inputs
}
