package web

import (
	"cmp"
	"errors"
	"strconv"
	"strings"
	"time"

	"github.com/cabinet/cabinet/internal/gateway/web/ui"
	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/store/company"
	"github.com/cabinet/cabinet/internal/store/deliverable"
	"github.com/cabinet/cabinet/internal/store/memory"
	"github.com/cabinet/cabinet/internal/store/number/book"
	"github.com/cabinet/cabinet/internal/store/number/ledger"
	"github.com/cabinet/cabinet/internal/text/phrase"
	"github.com/cabinet/cabinet/internal/work/watch"
	"github.com/cabinet/cabinet/internal/work/watch/condition"
)

const listedCorrections = 30

type correctionsPage struct {
	*Visit
	corrections []watch.Correction
	values      []watch.Value
}

// A conditionList is some conditions, with what their forms offer.
type conditionList struct {
	*Visit
	all     []watch.Condition
	numbers []ui.Option
	goals   []company.Goal
}

// Corrections adds the pages of what has changed, and of the conditions on numbers.
func Corrections(s *Site, watcher *watch.Service) {
	topics := []string{watch.Topic}
	s.Page("/app/corrections", access.LevelTeam, func(v *Visit) (View, error) {
		watcher.CatchUp(v.Ctx)
		p := correctionsPage{Visit: v}
		var listErr, valuesErr error
		p.corrections, listErr = watcher.Corrections(v.Ctx, v.Clearance, time.Time{}, listedCorrections)
		p.values, valuesErr = watcher.Values(v.Ctx, v.Clearance)
		return View{Title: "Corrections", Body: p.list(), Layout: Narrow, Watch: topics}, errors.Join(listErr, valuesErr)
	})
	s.Page("/app/corrections/{id}", access.LevelTeam, func(v *Visit) (View, error) {
		correction, err := watcher.Correction(v.Ctx, v.Clearance, v.ID())
		return View{Title: "Correction", Body: correctionPage(v, correction), Layout: Narrow}, err
	})
	s.Page("/app/conditions", access.LevelTeam, func(v *Visit) (View, error) {
		watcher.CatchUp(v.Ctx)
		list, err := loadConditions(v, watcher, 0)
		if err == nil && v.Leads() {
			list.goals, err = watcher.Goals(v.Ctx, v.Clearance)
		}
		return View{Title: "Conditions", Body: list.page(), Layout: Narrow}, err
	})
}

// loadConditions loads those of a decision, or with 0 all that the viewer may see.
func loadConditions(v *Visit, watcher *watch.Service, decisionID int64) (conditionList, error) {
	list := conditionList{Visit: v}
	books, err := watcher.Numbers.Books(v.Ctx, v.Clearance)
	if err != nil {
		return list, err
	}
	for _, n := range books.Numbers {
		unit := map[ledger.Unit]string{ledger.Money: books.Currency, ledger.Percent: "%", ledger.Months: "months"}[n.Unit]
		list.numbers = append(list.numbers, ui.Option{Value: n.ID, Label: strings.TrimSuffix(n.Name+" ("+unit+")", " ()")})
	}
	if decisionID == 0 {
		list.all, err = watcher.Conditions(v.Ctx, v.Clearance)
	} else {
		list.all, err = watcher.ConditionsOf(v.Ctx, v.Clearance, decisionID)
	}
	return list, err
}

func (l conditionList) inputs(rule condition.Condition) []ui.Input {
	var comparisons []ui.Option
	for _, op := range condition.Ops() {
		comparisons = append(comparisons, ui.Option{Value: string(op), Label: op.Words()})
	}
	limit := ui.Input{Name: "value", Label: "Limit", Number: true, Required: true}
	if rule.Number != "" {
		limit.Value = strconv.FormatFloat(rule.Value, 'f', -1, 64)
	}
	return []ui.Input{
		{Name: "number", Label: "Number", Value: cmp.Or(rule.Number, book.Runway), Options: l.numbers, Wide: true},
		{Name: "op", Label: "As long as it", Value: string(cmp.Or(rule.Op, condition.Above)), Options: comparisons},
		limit,
	}
}

func (l conditionList) goalInput() ui.Input {
	in := ui.Input{Name: "goal_id", Label: "Goal", Number: true, Wide: true}
	for _, g := range l.goals {
		in.Options = append(in.Options, ui.Option{Value: id(g.ID), Label: g.KeyResult})
	}
	return in
}

func conditionBadge(c watch.Condition) (ui.Tone, string) {
	switch {
	case !c.Confirmed:
		return ui.Info, "To confirm"
	case c.State == watch.Holding:
		return ui.Good, "Holds"
	case c.State == watch.Broken:
		return ui.Warn, "Does not hold"
	}
	return ui.Plain, "Not tested"
}

func supersedeCall(m memory.Memory) ui.Call {
	body := ui.Values{"supersedes": m.ID, "domain": m.Domain, "visibility": m.Label.Visibility}
	return ui.Call{API: "POST /memories/decisions", Body: body, Then: "/app/decisions/decisions/{id}"}
}

// answerID returns the id of the answer that the figure is in, or 0 if it is in another text.
func (p figurePage) answerID() int64 {
	number, _ := strconv.ParseInt(strings.TrimPrefix(p.text.Page, "/app/answers/"), 10, 64)
	return number
}

func (p figurePage) correctable() bool {
	_, isInFile := watch.Correctable(p.Fact)
	return isInFile && p.answerID() != 0 && p.own != nil && !p.own.withheld
}

func (p figurePage) correctionCall() ui.Call {
	body := ui.Values{"message_id": p.answerID(), "figure": p.number}
	return ui.Call{API: "POST /corrections", Body: body, Blame: "value", Then: "/app/corrections"}
}

func recipientNames(recipients []deliverable.Recipient) string {
	return phrase.List(recipients, ", ", func(to deliverable.Recipient) string { return to.Name })
}
