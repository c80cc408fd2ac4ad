package company

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/store/people"
	"github.com/cabinet/cabinet/internal/text/phrase"
)

// The most people and goals that a prompt lists.
const maxListed = 60

// Stage returns the company's stage, such as "seed" or "bootstrapped", or "".
func (s *Store) Stage() string {
	p, _ := s.Profile(access.Clearance{Level: access.LevelTeam}) // Profile has logged it, and gives the last good one
	return p.Stage
}

// Text returns the profile's filled fields, one a line.
func (p Profile) Text() string {
	var b lines
	list := func(label string, items []string) { b.add(label, strings.Join(items, "; ")) }
	number := func(label string, value *float64, unit string) {
		if value != nil {
			b.add(label, FormatAmount(*value)+" "+unit)
		}
	}
	b.add("Name", p.Name)
	b.add("Industry", p.Industry)
	b.add("Stage", p.Stage)
	b.add("Website", p.Website)
	if p.FoundingYear != nil {
		b.add("Founded", fmt.Sprint(*p.FoundingYear))
	}
	if p.Headcount != nil {
		b.add("Headcount", fmt.Sprint(*p.Headcount))
	}
	b.add("Business model", p.BusinessModel)
	b.add("Mission", p.Mission)
	b.add("Vision", p.Vision)
	b.add("Target customer", p.Customer.Profile)
	list("Customer pain points", p.Customer.PainPoints)
	list("Competitors", p.Competition.Competitors)
	list("Advantages", p.Competition.Advantages)
	list("Departments", p.Org.Departments)
	list("Leadership team", p.Org.Leadership)
	list("Priorities this year", p.Priorities.CurrentYear)
	b.add("North star metric", p.Priorities.NorthStar)
	list("Values", p.Culture.Values)
	list("Operating principles", p.Culture.Principles)
	list("Vendors", p.Vendors)
	list("Tickers", p.Tickers)
	b.add("Currency", p.Currency)
	if p.FiscalYearStart != 0 {
		b.add("Financial year starts in", p.FiscalYearStart.String())
	}
	number("Annual revenue (ARR)", p.ARR, p.CurrencyCode())
	number("Monthly burn", p.Financials.MonthlyBurn, p.CurrencyCode())
	number("Runway", p.Financials.RunwayMonths, "months")
	for _, name := range slices.Sorted(maps.Keys(p.Financials.KeyMetrics)) {
		text, isText := p.Financials.KeyMetrics[name].(string)
		if !isText {
			encoded, _ := json.Marshal(p.Financials.KeyMetrics[name]) // it came from JSON or from plain
			text = string(encoded)
		}
		b.add(name, text)
	}
	return b.String()
}

// Organisation returns the workspace's mode, the people, the departments and
// their open goals as system text for the clearance. Like Prompt, it is stable.
func (s *Store) Organisation(ctx context.Context, c access.Clearance) (string, error) {
	if c.Level < access.LevelTeam {
		return "", nil
	}
	w, err := s.Workspace(ctx)
	if err != nil {
		return "", err
	}
	staff, err := s.roster.List(ctx, c, people.Filter{})
	if err != nil {
		return "", err
	}
	departments, err := s.Departments(ctx, c)
	if err != nil {
		return "", err
	}
	var b lines
	if w.Mode == "solo" {
		b.add("Mode", "solo. The owner has nobody to delegate to, so advise what one person can do.")
	}
	b.add("Owner's position", phrase.Join("; ", deref(w.RoleTitle), deref(w.RoleKind)))
	b.add("Owner reports to", deref(w.ReportsTo))
	b.add("Owner's remit", deref(w.Remit))
	b.add("Owner is measured on", deref(w.MeasuredOn))
	names := map[int64]string{}
	for i, p := range staff {
		names[p.ID] = p.Name
		if i < maxListed && p.Name != people.UnnamedOwner {
			b.add("Person", phrase.Join("; ", p.Name, p.Title, string(p.Role), labelled("on leave until ", p.OnLeaveUntil)))
		}
	}
	goals := 0
	for _, d := range departments {
		b.add("Department", phrase.Join("; ", d.Config.Title, labelled("led by ", names[deref(d.Config.HeadID)]), d.Config.Charter.Mission))
		for _, g := range d.Goals {
			if g.Status != "done" && goals < maxListed {
				goals++
				b.add("  Goal", phrase.Join("; ", g.KeyResult, g.Period, labelled("target ", g.Target), labelled("now ", g.Current), g.Status))
			}
		}
	}
	return block("organisation", b.String()), nil
}

type lines struct{ strings.Builder }

func (b *lines) add(label, text string) {
	if text != "" {
		b.WriteString(label + ": " + strings.Join(strings.Fields(text), " ") + "\n")
	}
}

func labelled(label, text string) string {
	if text == "" {
		return ""
	}
	return label + text
}

// block wraps text in a tag that nothing in the text can close.
func block(tag, text string) string {
	if text == "" {
		return ""
	}
	return "<" + tag + ">\n" + strings.ReplaceAll(text, "</", "< /") + "</" + tag + ">"
}
