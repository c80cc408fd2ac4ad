package number

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/platform/source"
	"github.com/cabinet/cabinet/internal/store/number/book"
	"github.com/cabinet/cabinet/internal/store/number/ledger"
	"github.com/cabinet/cabinet/internal/tool"
)

// Tools returns read_numbers and update_books.
func (s *Store) Tools() []tool.Tool { return []tool.Tool{s.readTool(), s.updateTool()} }

type readArgs struct {
	Names  []string `json:"names,omitempty"  doc:"Numbers or accounts, or variances, bridge, cohorts, tie_out. None lists all."`
	Period string   `json:"period,omitempty" doc:"Such as 2026-10, Q3 2026, 2026-01..2026-06. Default: the latest months."`
	Chart  bool     `json:"chart,omitempty"  doc:"Also draw each, to show as ![title](chart:S12)."`
}

func (s *Store) readTool() tool.Tool {
	const about = "Read the company's books by month, actual and budget: revenue, net_burn, cash, runway, mrr, any account. " +
		"Prefer it to querying the files. Cite the result and pass on its notes."
	return tool.New("read_numbers", about, tool.Read, func(ctx context.Context, c tool.Caller, a readArgs) (tool.Result, error) {
		sources, err := s.reports(ctx, c.Clearance, a)
		return tool.Result{Sources: sources}, err
	}).
		For(tool.Staff)
}

// reports returns a source for each number or routine that is named, over a period. With no names it lists the numbers.
func (s *Store) reports(ctx context.Context, c access.Clearance, a readArgs) ([]source.Source, error) {
	const mostNames, mostMonths = 20, 60
	names, period := a.Names, a.Period
	l, err := s.Books(ctx, c)
	if err != nil {
		return nil, err
	}
	if l.Empty() {
		return nil, fault.NotFound(
			"The books are empty, or not shared with you. A file enters them once leadership says " +
				"that it is the company's actuals or budget.",
		)
	}
	var first, last book.Month
	if period != "" {
		var ok bool
		if first, last, ok = l.MonthsIn(period); !ok {
			return nil, fault.Invalid(
				"%q is not a period. Give one such as 2026-10, Q3 2026 or 2026-01..2026-06.",
				period,
			)
		}
	}
	if len(names) > mostNames || last-first >= mostMonths {
		return nil, fault.TooLarge("Ask for at most %d numbers and %d months at a time.", mostNames, mostMonths)
	}
	if len(names) == 0 {
		return list(l).sources(), nil
	}
	var sources []source.Source
	for _, name := range names {
		r := &report{title: "The books: " + name}
		if !s.routine(r, c, l, strings.ToLower(name), first, last) {
			if n, err := Named(l, name); err == nil {
				r.title = "The books: " + n.Name
				r.series(l, n, first, last)
			} else if len(names) == 1 {
				return nil, err
			} else {
				r.say("%v", err)
			}
		}
		sources = append(sources, r.sources()...)
		if a.Chart {
			sources = append(sources, chartOf(l, name, first, last)...)
		}
	}
	return sources, nil
}

func list(l *ledger.Ledger) *report {
	const mostLines = 150
	r := &report{title: "The books"}
	var lines []string
	for _, n := range l.Numbers {
		r.mayQuote(n.Label)
		latest, hasLatest := n.Latest()
		switch {
		case n.Group == ledger.Line:
			lines = append(lines, n.ID)
		case hasLatest:
			r.say("%s (%s), %s: %s", n.Name, n.ID, latest.Month.Short(), r.figure(n, latest))
		default:
			r.say("%s (%s): no actual value. %s", n.Name, n.ID, n.Missing)
		}
	}
	r.say("Lines of the statements and the budget: %s", strings.Join(lines[:min(len(lines), mostLines)], ", "))
	return r
}

// routine adds what one of the routines gives, if the name is one's.
func (s *Store) routine(r *report, c access.Clearance, l *ledger.Ledger, name string, first, last book.Month) bool {
	const mostMonths, mostLines = 12, 15
	each := func(id string, add func(book.Month)) {
		latest, _ := l.Get(id).Latest()
		to := cmp.Or(last, latest.Month, l.LatestMonth())
		for month := max(cmp.Or(first, to), to-mostMonths+1); month <= to; month++ {
			add(month)
		}
	}
	switch strings.ReplaceAll(name, " ", "_") {
	case "variances", "variance", "budget":
		each(book.Revenue, func(month book.Month) {
			headlines, lines := l.Variances(month)
			for _, v := range headlines {
				r.month(v.Number, month, false)
			}
			r.lineVariances(lines, mostLines)
			if len(headlines) == 0 {
				r.say("The books do not have both actuals and a budget for %s.", month.Name())
			}
		})
	case "bridge", "mrr_bridge":
		each(book.MRR, func(month book.Month) { r.bridge(l, month) })
	case "cohorts":
		r.cohorts(l, first, last)
	case "tie_out":
		all := s.Differences(c, l)
		r.differences(all[:min(len(all), mostMonths)])
		if len(all) == 0 {
			r.say("Nothing that the books can compare differs.")
		}
	default:
		return false
	}
	return true
}

// series adds a number's months, their total where they add up, and its definition.
func (r *report) series(l *ledger.Ledger, n *ledger.Number, first, last book.Month) {
	const usualMonths = 6
	asked := first != 0
	if !asked && len(n.Values) > 0 {
		last = n.Values[0].Month + usualMonths - 1
		if actuals := n.In(book.Actual); len(actuals) > 0 {
			last = actuals[len(actuals)-1].Month
		}
		first = last - usualMonths + 1
	}
	for month := first; month <= last; month++ {
		r.month(n, month, false)
	}
	if len(r.lines) == 0 && len(n.Values) > 0 {
		r.say(
			"%s has no value then. It has some in %s.",
			n.Name,
			book.Span(n.Values[0].Month, n.Values[len(n.Values)-1].Month),
		)
	}
	for _, scenario := range []book.Scenario{book.Actual, book.Budget} {
		if total, ok := n.Total(first, last, scenario); ok && asked && first < last {
			r.say("Total of %s, %s: %s", book.Span(first, last), scenario, r.figure(n, total))
			fact := &r.facts[len(r.facts)-1]
			fact.Period, fact.Total = first.Short()+" - "+last.Short(), true
		}
	}
	for _, part := range n.Parts {
		isOutside := slices.ContainsFunc(part.Files, func(f *ledger.File) bool { return !r.mayQuote(f.Label) })
		if part.Month == last && part.Scenario == book.Actual && n.Unit == ledger.Money && !isOutside {
			r.say("Part, %s: %s, %s", last.Short(), cmp.Or(part.Entity, "the company"), r.figure(n, part))
			r.facts[len(r.facts)-1].Column = part.Currency + " part"
		}
	}
	r.restatements(l, first, n.ID)
	r.missing(n)
	if r.mayQuote(n.Label) {
		r.notes = append(r.notes, "Definition: "+n.Definition)
	}
}

type updateArgs struct {
	Action   string   `json:"action"             enum:"mark,definition,mapping,value,rate,rule"`
	Name     string   `json:"name,omitempty"`
	As       string   `json:"as,omitempty"       enum:"actual,budget,none,operating,financing,transfer"`
	Note     string   `json:"note,omitempty"`
	Unit     string   `json:"unit,omitempty"     enum:"currency,percent,months,count,ratio"`
	Formula  string   `json:"formula,omitempty"`
	Query    string   `json:"query,omitempty"`
	Accounts []string `json:"accounts,omitempty"`
	Period   string   `json:"period,omitempty"`
	Amount   *float64 `json:"amount,omitempty"`
	Currency string   `json:"currency,omitempty"`
}

func (a updateArgs) proposal() Proposal {
	return Proposal{
		Kind:     EntryKind(a.Action),
		Name:     a.Name,
		Period:   a.Period,
		Scenario: a.As,
		Amount:   a.Amount,
		Currency: a.Currency,
		Unit:     a.Unit,
		Note:     a.Note,
		Formula:  a.Formula,
		Query:    a.Query,
		Accounts: a.Accounts,
		Text:     a.Name,
		Class:    a.As,
	}
}

func (s *Store) updateTool() tool.Tool {
	const about = "Change the books. mark: the user says that the file `name` is our own actuals or budget (`as`). " +
		"The rest are proposals that a person approves once. " +
		"definition: a monthly number with name, unit, note (its meaning) and a formula such as " +
		"`net_burn / max(0, 12*(mrr-mrr[-1]))` or `bank(\"AWS\") / revenue`, or a query of one marked file giving month, value. " +
		"mapping: the accounts under the budget line `name`. value: a number's amount in a period, as the user gave it. " +
		"rate: the amount that 1 of a currency is worth, with note (its source). " +
		"rule: bank transactions containing `name` count `as` a class."
	update := tool.Planned("update_books", about, s.planUpdate, s.update).For(tool.Leadership)
	update.KeepsLabel = true
	return update
}

var speaksOfBooks = regexp.MustCompile(
	`(?i)\b(books|actuals?|budget|our (own )?(accounts|p&l|profit|balance sheet|bank))\b`,
)

func (s *Store) planUpdate(ctx context.Context, c tool.Caller, a updateArgs) (tool.Plan, error) {
	if a.Action != "mark" {
		e, err := s.Prepare(ctx, c.Clearance, a.proposal())
		if err != nil {
			return tool.Plan{}, err
		}
		const ask = "It changes the company's numbers from now on."
		return tool.Plan{Effect: tool.Instruct, Summary: "Add to the books. " + e.Words(), Ask: ask}, nil
	}
	d, err := s.Documents.Get(ctx, c.Clearance, a.Name)
	if err != nil {
		return tool.Plan{}, err
	}
	if !slices.Contains([]string{"actual", "budget", "none"}, a.As) {
		return tool.Plan{}, fault.Invalid("Give `as`: actual, budget or none.")
	}
	plan := tool.Plan{Effect: tool.Instruct, Summary: fmt.Sprintf("Keep %s in the company's books, as %s", d.Name, a.As)}
	if a.As == string(NotBooks) {
		plan.Summary = fmt.Sprintf("Take %s out of the company's books", d.Name)
	}
	st, err := s.Look(ctx, c.Clearance, d)
	switch {
	case d.Attached:
		plan.Ask = "The attachment becomes a document that all of leadership sees."
	case st.Foreign:
		plan.Ask = "It names another company: " + st.Summary.Entity + "."
	case !speaksOfBooks.MatchString(c.UserText):
		plan.Ask = "Only a person can say which files are the company's books."
	}
	return plan, err
}

func (s *Store) update(ctx context.Context, c tool.Caller, a updateArgs) (tool.Result, error) {
	if a.Action == "mark" {
		return s.markBySaying(ctx, c, a)
	}
	e, err := s.Prepare(ctx, c.Clearance, a.proposal())
	if err != nil {
		return tool.Result{}, err
	}
	asker, err := s.People.Get(ctx, c.PersonID)
	if err != nil {
		return tool.Result{}, err
	}
	_, err = s.Add(ctx, e, asker.Name, c.Label)
	return tool.Result{Text: "Added to the books. " + e.Words()}, err
}

func (s *Store) markBySaying(ctx context.Context, c tool.Caller, a updateArgs) (tool.Result, error) {
	d, err := s.Documents.Get(ctx, c.Clearance, a.Name)
	if err != nil {
		return tool.Result{}, err
	}
	st, err := s.Mark(
		ctx,
		c.Clearance,
		d.ID,
		Marking{Role: book.Scenario(a.As), Currency: a.Currency, AllVersions: true},
	)
	if err != nil || !st.IsBooks() {
		return tool.Result{Text: "It is not in the books."}, err
	}
	headlines, err := s.Headlines(ctx, c.Clearance)
	text := fmt.Sprintf("It is in the books as %s: %s. %s", st.Role, st.Summary, strings.Join(st.Notices(), " "))
	return tool.Result{Text: strings.TrimSpace(text), Sources: headlines, Tainted: d.Label.Tainted}, err
}
