package obligation

import (
	"context"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/cabinet/cabinet/internal/platform/source"
	"github.com/cabinet/cabinet/internal/text/deadline"
	"github.com/cabinet/cabinet/internal/tool"
)

type toolArgs struct {
	Obligations []toolDraft `json:"obligations,omitempty" doc:"Leave out to list those tracked"`
	Track       bool        `json:"track,omitempty" doc:"Also ask the user to confirm them"`
}

type toolDraft struct {
	Title   string         `json:"title,omitempty"`
	Kind    string         `json:"kind,omitempty" enum:"notice,payment,price,other"`
	Clauses []Quotation    `json:"clauses" doc:"Word for word: each that sets a term, amendments too"`
	Terms   deadline.Terms `json:"terms"`
	Amount  string         `json:"amount,omitempty" doc:"Money at stake, such as $90,000"`
	Owner   string         `json:"owner,omitempty"`
	Amends  int64          `json:"amends,omitempty" doc:"Id of a tracked one that these terms change"`
}

func (a toolArgs) drafts() []Draft {
	drafts := make([]Draft, len(a.Obligations))
	for i, draft := range a.Obligations {
		drafts[i] = Draft(draft)
	}
	return drafts
}

// Tool returns contract_dates.
func (s *Store) Tool() tool.Tool {
	const about = "Work out a contract's deadlines from its terms as amended, and have them tracked. Read the contract first."
	t := tool.Planned("contract_dates", about, s.plan, s.run).For(tool.Staff)
	t.KeepsLabel = true
	return t
}

// plan asks a person to confirm the dates, which the request shows with how they were worked out.
func (s *Store) plan(ctx context.Context, c tool.Caller, args toolArgs) (tool.Plan, error) {
	if !args.Track || len(args.Obligations) == 0 {
		return tool.Plan{Effect: tool.Read}, nil
	}
	all, err := s.prepareAll(ctx, c.Clearance, args.drafts())
	lines := make([]string, len(all))
	for i, o := range all {
		lines[i] = strings.Join(append([]string{"Track " + o.Title + ", for " + o.Person + ".", o.Working()}, o.Doubts()...), " ")
	}
	return tool.Plan{Effect: tool.Instruct, Summary: strings.Join(lines, "\n"), Ask: "Confirm these dates against the quoted clauses."}, err
}

func (s *Store) run(ctx context.Context, c tool.Caller, args toolArgs) (tool.Result, error) {
	var all []Obligation
	var err error
	text := "These are not tracked yet. To have them tracked, call again with track."
	switch {
	case len(args.Obligations) == 0:
		all, err = s.List(ctx, c.Clearance)
		text = fmt.Sprintf("%d obligations are tracked.", len(all))
	case args.Track:
		all, err = s.Confirm(ctx, c.Clearance, args.drafts()...)
		text = "They are tracked, and come up 60, 30 and 7 days ahead."
	default:
		all, err = s.prepareAll(ctx, c.Clearance, args.drafts())
	}
	const most = 40
	result := tool.Result{Text: text}
	for _, o := range all[:min(len(all), most)] {
		result.Sources = append(result.Sources, o.Source())
	}
	return result, err
}

// Source returns the obligation for a model to cite, with its dates and lengths of time as facts.
func (o Obligation) Source() source.Source {
	lines := append([]string{o.Working()}, o.Doubts()...)
	if o.ID != 0 {
		lines = append(lines, fmt.Sprintf("Obligation %d, for %s: %s.", o.ID, o.Person, o.Standing()))
	}
	src := source.Source{Kind: source.Calculation, Title: o.Title, Label: o.Label}
	for _, clause := range o.Clauses {
		lines = append(lines, fmt.Sprintf("%s: “%s”", clause.Document, clause.Quote))
		src.From = append(src.From, clause.ref())
	}
	src.Text = strings.Join(lines, "\n")
	return src.WithFacts(o.facts()...)
}

func (o Obligation) facts() []source.Fact {
	fact := func(name, value, unit string) source.Fact {
		return source.Fact{Value: value, Unit: unit, Subject: []string{o.Title, name}, Document: o.Clauses[0].Document}
	}
	facts := []source.Fact{
		fact("end of the term, renewal", o.Ends.Format(time.DateOnly), ""),
		fact("deadline, notice or payment due", o.Due.Format(time.DateOnly), ""),
		fact("send, dispatch or act by", o.SendBy.Format(time.DateOnly), ""),
		fact("days left", strconv.Itoa(o.DaysLeft), "day"),
	}
	if o.Amount != "" && o.ID != 0 { // until a person has confirmed it, the amount is only a model's word
		amount := fact("money at stake", o.Amount, "")
		amount.Currency = o.Currency
		facts = append(facts, amount)
	}
	return facts
}
