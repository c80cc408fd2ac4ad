package eval

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"net"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/cabinet/cabinet/internal/app"
	"github.com/cabinet/cabinet/internal/engine/agent"
	"github.com/cabinet/cabinet/internal/engine/turn"
	"github.com/cabinet/cabinet/internal/gateway/api"
	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/platform/audit"
	"github.com/cabinet/cabinet/internal/platform/config"
	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/store/company"
	"github.com/cabinet/cabinet/internal/store/conversation"
	"github.com/cabinet/cabinet/internal/store/people"
)

// A Runner runs scenarios with the models, agents and skills of a workspace, and with none of its data.
type Runner struct {
	From   *config.Store
	Judge  string  // a model; empty for the deep one
	MaxUSD float64 // for all scenarios together
}

// Run runs the scenarios in order, and tells each result as it comes.
func (r Runner) Run(ctx context.Context, scenarios []Scenario, each func(Result)) (Report, error) {
	var report Report
	for _, s := range scenarios {
		left := r.MaxUSD - report.CostUSD
		if left <= 0 {
			return report, fault.Limited("The evaluation has spent its $%.2f. Raise --max-usd, or name fewer scenarios.", r.MaxUSD)
		}
		result, err := r.one(ctx, s, left)
		if err != nil {
			return report, err
		}
		report.add(result)
		each(result)
	}
	return report, nil
}

func (r Runner) one(ctx context.Context, s Scenario, budget float64) (result Result, err error) {
	home, err := os.MkdirTemp("", "cabinet-eval")
	if err != nil {
		return result, err
	}
	defer os.RemoveAll(home)
	a, err := r.open(ctx, home, budget)
	if err != nil {
		return result, err
	}
	defer func() { err = errors.Join(err, a.Close(context.WithoutCancel(ctx))) }()
	if !a.Models.Connected() {
		return result, fault.Unavailable("The evaluation needs a real model, and none is connected. Set ANTHROPIC_API_KEY, or connect another with `cabinet open`.")
	}
	owner, err := setUp(ctx, a, s)
	if err != nil {
		return result, err
	}
	result = Result{ID: s.ID}
	var answer turn.Answer
	if s.Type == "workflow" {
		answer.Turn.Answer, err = runWorkflow(ctx, a, s)
	} else {
		answer, err = ask(ctx, a, owner, s)
	}
	result.Answer = answer.Turn.Answer
	if err == nil {
		err = result.readRecord(ctx, a, owner, s)
	}
	if err == nil && s.Expected != "" {
		result.grade(s, answer.Report)
	} else if err == nil {
		err = result.judge(ctx, a.Models, r.Judge, s)
	}
	if why, meant := fault.Message(err); meant {
		result.Error, err = why, nil
	}
	spent, failure := a.Models.Spend.Usage(ctx, owner.Clearance(), time.Time{}, time.Time{})
	result.CostUSD, result.Calls = spent.Totals.CostUSD, spent.Totals.Calls
	return result, errors.Join(err, failure)
}

// open makes the throw-away workspace and starts the product on it.
func (r Runner) open(ctx context.Context, home string, budget float64) (*app.App, error) {
	own := r.From.Current()
	settings := map[string]any{
		"knowledge.embedder": "off", "memory.extract": false, "alerts.enabled": false, "budget.turnUsd": own.Budget.TurnUSD, "budget.dailyUsd": budget, "budget.monthlyUsd": budget,
		"providers": own.Get("providers"), "agents": own.Get("agents"), "models": own.Get("models"),
	}
	for _, key := range []string{"defaultModel", "deepModel", "fastModel", "defaultFallback", "agent.maxIterations", "agent.caching"} {
		if own.Given(key) {
			settings[key] = own.Get(key)
		}
	}
	text, err := json.Marshal(settings)
	err = errors.Join(err, config.WriteFile(filepath.Join(home, config.FileName), text))
	for _, folder := range []string{"agents", "skills", "workflows"} {
		if failure := os.CopyFS(filepath.Join(home, folder), os.DirFS(r.From.Path(folder))); !errors.Is(failure, fs.ErrNotExist) {
			err = errors.Join(err, failure)
		}
	}
	if err != nil {
		return nil, err
	}
	store, err := config.Open(home, nil)
	if err != nil {
		return nil, err
	}
	a, err := app.Open(ctx, app.Options{Config: store, Temporary: true})
	if err != nil {
		return nil, err
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err == nil {
		err = a.Start(ctx, listener)
	}
	if err != nil {
		return nil, errors.Join(err, a.Close(ctx))
	}
	return a, nil
}

func setUp(ctx context.Context, a *app.App, s Scenario) (people.Person, error) {
	facts, err := json.Marshal(s.Company)
	if err == nil && len(s.Company) > 0 {
		_, err = a.Company.UpdateProfile(ctx, access.Clearance{Level: access.LevelLeadership}, func(p *company.Profile) error {
			_, err := p.Merge(facts)
			return err
		})
	}
	if err == nil && s.Mode != "" {
		_, err = a.Company.UpdateWorkspace(ctx, func(w *company.Workspace) error { w.Mode = s.Mode; return nil })
	}
	if err != nil {
		return people.Person{}, fault.Invalid("%s: its company cannot be set up: %w", s.ID, err)
	}
	owner, err := a.People.Owner(ctx)
	if err != nil {
		return owner, err
	}
	for _, file := range s.files {
		if _, err := a.Documents.Put(ctx, owner.Clearance(), file); err != nil {
			return owner, fault.Invalid("%s: one of its books was refused: %w", s.ID, err)
		}
	}
	return owner, nil
}

func ask(ctx context.Context, a *app.App, owner people.Person, s Scenario) (turn.Answer, error) {
	question := turn.Input{To: conversation.Main(owner.ID, agent.Executive), Text: s.Query, PersonID: owner.ID}
	if s.Expected != "" {
		question.Text += figureFirst
	}
	watch, err := a.Engine.Ask(ctx, owner.Clearance(), question)
	if err != nil {
		return turn.Answer{}, err
	}
	defer watch.Close()
	answer, err := watch.Wait(ctx, nil)
	if err == nil && answer.Turn.Status != conversation.Done {
		err = fault.Unavailable("%s", answer.Turn.Outcome.Error)
	}
	return answer, err
}

// runWorkflow uses the public route, and returns the document.
func runWorkflow(ctx context.Context, a *app.App, s Scenario) (string, error) {
	inputs, err := json.Marshal(s.Inputs)
	if err != nil {
		return "", err
	}
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, a.API.Local+"/workflows/"+url.PathEscape(s.Workflow)+"/runs", bytes.NewReader(inputs))
	if err != nil {
		return "", err
	}
	req.Header = http.Header{"X-Api-Key": {a.Settings().Gateway.Token}, "Content-Type": {"application/json"}}
	resp, err := http.DefaultClient.Do(req)
	if err != nil {
		return "", err
	}
	defer resp.Body.Close()
	run, err := api.ReadResult(resp)
	if err != nil || run.Text == "" {
		return "", fault.Unavailable("The workflow gave no document: %v", cmp.Or[any](err, run.Error))
	}
	return run.Text, nil
}

// readRecord takes from the audit log who worked on the answer, and from the stored turns how its figures fared.
func (r *Result) readRecord(ctx context.Context, a *app.App, owner people.Person, s Scenario) error {
	events, _, err := a.Audit.List(ctx, owner.Clearance(), audit.Filter{Limit: 1000})
	checked := false
	for _, event := range events { // newest first
		t, found := a.Engine.Audited(ctx, owner.Clearance(), event)
		if !found || t.Status != conversation.Done {
			continue
		}
		if event.Actor != agent.Executive && !slices.Contains(r.Consulted, event.Actor) {
			r.Consulted = append(r.Consulted, event.Actor)
		}
		if event.Type != audit.ChatTurn || checked {
			continue
		}
		answers, err := a.Engine.Answers(ctx, owner.Clearance(), t)
		if err != nil {
			return err
		}
		checked, r.Figures = true, len(answers[0].Report.Figures)
		for _, f := range answers[0].Report.Figures {
			if !f.Traced {
				r.Untraced = append(r.Untraced, f.Text)
			}
		}
	}
	slices.Sort(r.Consulted)
	r.Missed = slices.DeleteFunc(slices.Clone(s.Routing), func(id string) bool { return slices.Contains(r.Consulted, id) })
	return err
}
