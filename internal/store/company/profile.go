// Package company keeps what Cabinet knows of the company itself: the profile,
// which is a file that people may edit, and the departments, their goals and
// the workspace's mode and time zone, which are in the database.
package company

import (
	"cmp"
	"regexp"
	"time"

	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/platform/fault"
)

// A Profile describes the company. Its fields are those of company/profile.yaml
// and of the API. The also tag lists other names that people give a field.
type Profile struct {
	Name          string      `json:"name" also:"company_name"`
	Industry      string      `json:"industry"`
	Stage         string      `json:"stage"`
	Website       string      `json:"website"`
	FoundingYear  *int        `json:"founding_year" also:"founded,year_founded"`
	Headcount     *int        `json:"headcount" also:"employees,team_size"`
	ARR           *float64    `json:"annual_revenue_arr" also:"arr,annual_revenue,revenue"`
	Currency      string      `json:"currency,omitempty"` // of every amount; empty for US dollars
	BusinessModel string      `json:"business_model,omitempty"`
	Mission       string      `json:"mission"`
	Vision        string      `json:"vision"`
	Customer      Customer    `json:"target_customer"`
	Competition   Competition `json:"competitive_landscape"`
	Org           Org         `json:"org_structure"`
	Priorities    Priorities  `json:"strategic_priorities"`
	Culture       Culture     `json:"culture"`
	Financials    Financials  `json:"financials"`
	Vendors       []string    `json:"vendors"`
	Tickers       []string    `json:"tickers"`
	// FiscalYearStart is the first month of the company's financial year, or 0 if it was never given.
	FiscalYearStart time.Month `json:"fiscal_year_start,omitempty" also:"financial_year_start,fiscal_year_start_month" doc:"The first month of the financial year, from 1 to 12."`
	// FinancialsVisibility is "team" to show revenue and Financials to every colleague.
	FinancialsVisibility string `json:"financials_visibility,omitempty"`
}

// Customer says whom the company serves.
type Customer struct {
	Profile    string   `json:"profile"`
	PainPoints []string `json:"pain_points"`
}

// Competition says whom the company is up against, and with what.
type Competition struct {
	Competitors []string `json:"primary_competitors" also:"competitors"`
	Advantages  []string `json:"competitive_advantages" also:"advantages"`
}

// Org is the company's shape in brief.
type Org struct {
	Departments []string `json:"departments"`
	Leadership  []string `json:"leadership_team" also:"leadership"`
}

// Priorities says what matters this year.
type Priorities struct {
	CurrentYear []string `json:"current_year" also:"priorities"`
	NorthStar   string   `json:"north_star_metric" also:"north_star"`
}

// Culture says how the company works.
type Culture struct {
	Values     []string `json:"values"`
	Principles []string `json:"operating_principles" also:"principles"`
}

// Financials, like the revenue, are for leadership unless the profile says otherwise.
type Financials struct {
	MonthlyBurn  *float64       `json:"burn_rate_monthly" also:"monthly_burn,burn_rate,burn"`
	RunwayMonths *float64       `json:"runway_months" also:"runway"`
	KeyMetrics   map[string]any `json:"key_metrics" also:"metrics"`
}

// CurrencyCode returns the ISO code of the currency in which the company reports.
func (p Profile) CurrencyCode() string { return cmp.Or(p.Currency, "USD") }

// FirstFiscalMonth returns the month in which the company's financial year begins.
func (p Profile) FirstFiscalMonth() time.Month { return cmp.Or(p.FiscalYearStart, time.January) }

// CheckChanges refuses a value that cannot be true, unless the earlier profile had it too:
// a slip made in the file does not stand in the way of other changes.
func (p Profile) CheckChanges(earlier Profile) error {
	turnedNegative := func(now, before *float64) bool { return deref(now) < 0 && deref(now) != deref(before) }
	year := deref(p.FoundingYear)
	switch {
	case turnedNegative(p.ARR, earlier.ARR):
		return fault.Invalid("The yearly revenue cannot be negative. Give 0 if there is none yet.")
	case turnedNegative(p.Financials.RunwayMonths, earlier.Financials.RunwayMonths):
		return fault.Invalid("The runway cannot be negative. Leave it empty if the company earns more than it spends.")
	case p.FoundingYear != nil && year != deref(earlier.FoundingYear) && (year < 1000 || year > 2100):
		return fault.Invalid("The founding year must have four digits, such as 2022.")
	case p.Currency != earlier.Currency && !currencyCodePattern.MatchString(p.CurrencyCode()):
		return fault.Invalid("The currency must be a code of three letters, such as USD, EUR or GBP.")
	}
	return nil
}

var currencyCodePattern = regexp.MustCompile(`^[A-Z]{3}$`)

// For returns as much of the profile as the clearance covers.
func (p Profile) For(c access.Clearance) Profile {
	switch {
	case c.Level < access.LevelTeam:
		p = Profile{}
	case c.Level < access.LevelLeadership && p.FinancialsVisibility != string(access.Team):
		p.ARR, p.Financials = nil, Financials{}
	}
	return p.filled()
}

// filled gives every list and map a value, so that JSON shows [] and not null.
func (p Profile) filled() Profile {
	for _, list := range []*[]string{
		&p.Customer.PainPoints, &p.Competition.Competitors, &p.Competition.Advantages, &p.Org.Departments, &p.Org.Leadership,
		&p.Priorities.CurrentYear, &p.Culture.Values, &p.Culture.Principles, &p.Vendors, &p.Tickers,
	} {
		*list = append([]string{}, *list...)
	}
	if p.Financials.KeyMetrics == nil {
		p.Financials.KeyMetrics = map[string]any{}
	}
	return p
}
