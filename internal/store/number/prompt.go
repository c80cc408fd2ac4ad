package number

import (
	"context"
	"maps"
	"regexp"
	"slices"

	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/platform/source"
	"github.com/cabinet/cabinet/internal/store/company"
	"github.com/cabinet/cabinet/internal/store/number/book"
	"github.com/cabinet/cabinet/internal/store/number/ledger"
	"github.com/cabinet/cabinet/internal/text/grid"
)

// Headlines returns the latest numbers as sources for a prompt. They stay the same until the books change, so a
// conversation is given them once. Results, cash and billing are apart, so that an answer rests only on the files of
// the one that it uses. They hold nothing that is local only, and no words from outside the company.
func (s *Store) Headlines(ctx context.Context, c access.Clearance) ([]source.Source, error) {
	const largestVariances = 5
	c.Reader = access.HostedModel
	l, err := s.Books(ctx, c)
	if err != nil || l.Empty() {
		return nil, err
	}
	differences := s.Differences(c, l)
	section := func(title string, ids ...string) (*report, book.Month) {
		r := &report{title: "The books: " + title, plain: true}
		var month book.Month
		for _, id := range ids {
			v, _ := l.Get(id).Latest()
			month = max(month, v.Month)
		}
		for _, id := range ids {
			if v, ok := l.Get(id).Latest(); ok && (id != book.Runway || v.Month == month) {
				r.month(l.Get(id), v.Month, true)
			}
		}
		r.restatements(l, month-2, ids...)
		r.differences(slices.DeleteFunc(slices.Clone(differences), func(d ledger.Difference) bool {
			return !slices.Contains(ids, d.Number) || d.Month < month
		}))
		if month != 0 && book.MonthOf(s.Clock.Now()) > month+1 {
			r.say("These are more than a month old.")
		}
		return r, month
	}
	results, month := section(
		"results",
		book.Revenue,
		book.GrossProfit,
		book.GrossMargin,
		book.OperatingExpenses,
		book.NetIncome,
	)
	_, lines := l.Variances(month)
	results.lineVariances(lines, largestVariances)
	cash, _ := section("cash", book.Cash, book.NetBurn, book.Runway)
	billing, _ := section("recurring revenue", book.MRR, book.ARR, book.Customers, book.NetRetention)
	return slices.Concat(results.sources(), cash.sources(), billing.sources()), nil
}

// Follow returns a profile with its revenue, burn and runway as the books have them, where the clearance sees those.
func (s *Store) Follow(ctx context.Context, c access.Clearance, p company.Profile) (company.Profile, error) {
	return s.follows(ctx, c, p, func(v ledger.Value) *float64 { return &v.Amount })
}

// Without returns a profile without the figures that Headlines gives in their place.
func (s *Store) Without(ctx context.Context, c access.Clearance, p company.Profile) (company.Profile, error) {
	c.Reader = access.HostedModel
	return s.follows(ctx, c, p, func(ledger.Value) *float64 { return nil })
}

func (s *Store) follows(
	ctx context.Context,
	c access.Clearance,
	p company.Profile,
	with func(ledger.Value) *float64,
) (company.Profile, error) {
	l, err := s.Books(ctx, c)
	if err != nil || p.Name == "" {
		return p, err
	}
	for id, field := range followed(&p) {
		if v, ok := l.Headline(id); ok {
			*field = with(v)
		}
	}
	p.Financials.KeyMetrics = maps.Clone(p.Financials.KeyMetrics)
	for name := range p.Financials.KeyMetrics {
		n := l.Find(name)
		if n == nil || n.ID == book.Revenue { // a profile's revenue may be a year's
			continue
		}
		switch v, known := l.Headline(n.ID); {
		case !known || grid.Name(name) != n.ID:
		case with(v) == nil:
			delete(p.Financials.KeyMetrics, name)
		case n.Unit == ledger.Percent:
			p.Financials.KeyMetrics[name] = n.Format(v)
		default:
			p.Financials.KeyMetrics[name] = v.Amount
		}
	}
	if burn, ok := l.Headline(book.NetBurn); ok && burn.Amount <= 0 {
		if _, ok := l.Headline(book.Runway); !ok {
			p.Financials.RunwayMonths = nil
		}
	}
	return p, nil
}

var aboutNumbers = regexp.MustCompile(
	`(?i)\b(cash|runway|burn|revenue|margin|profit|budget|[am]rr|churn|retention|expenses)\b`,
)

// LocalOnly names the files of the books that are local only, if the words are about the company's numbers.
func (s *Store) LocalOnly(ctx context.Context, c access.Clearance, words string) (names []string, err error) {
	const most = 3
	if words != "" && !aboutNumbers.MatchString(words) {
		return nil, nil
	}
	files, err := s.files(ctx, c.ForPerson())
	for _, f := range slices.Backward(files) {
		if f.Label.LocalOnly && len(names) < most && !slices.Contains(names, f.Name) {
			names = append(names, f.Name)
		}
	}
	return names, err
}
