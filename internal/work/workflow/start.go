package workflow

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/cabinet/cabinet/internal/engine/agent"
	"github.com/cabinet/cabinet/internal/llm"
	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/platform/audit"
	"github.com/cabinet/cabinet/internal/platform/db"
	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/platform/lineage"
	"github.com/cabinet/cabinet/internal/platform/source"
	"github.com/cabinet/cabinet/internal/store/people"
	"github.com/cabinet/cabinet/internal/text/phrase"
	"github.com/cabinet/cabinet/internal/tool"
	"github.com/cabinet/cabinet/internal/work/workflow/recipe"
)

// A Request asks for a run of a workflow file.
type Request struct {
	Workflow string
	Inputs   map[string]string
	// BudgetUSD replaces budget.runUsd. Only the owner may ask for more than that.
	BudgetUSD float64
	// Key makes a second request with the same key return the first one's run.
	Key string
	// Drafted is what a model had read when it wrote the inputs, which then are not a person's own words.
	Drafted *Evidence

	scheduled int64
}

// Starter returns a person as the starter of a run that only they can see.
// Set its ReplyTo to have the outcome delivered.
func Starter(by people.Person) tool.Caller {
	return tool.Caller{PersonID: by.ID, Role: by.Role, Clearance: by.Clearance(), Label: access.PrivateTo(by.ID)}
}

// newRun returns a run with the caller's clearance and visibility.
func (s *Service) newRun(by tool.Caller) *Run {
	label := by.Label.At(by.Clearance.Level)
	label.Tainted = false // each step has its own taint, in its Evidence
	return &Run{
		Label: label, from: by.From, BudgetUSD: s.Settings().Budget.RunUSD, Inputs: map[string]string{},
		Origin: Origin{
			PersonID: by.PersonID, ReaderID: by.Clearance.PersonID, Agent: by.Agent, ConversationID: by.ConversationID, ReplyTo: by.ReplyTo,
			Basis: Evidence{Label: by.Label.Marks()},
		},
	}
}

// recipeFor returns a recipe that the caller may run.
func (s *Service) recipeFor(by tool.Caller, name string) (recipe.Recipe, error) {
	def, err := s.Recipes.Get(name)
	if !tool.Staff(by) {
		err = fault.Forbidden("Workflows are for the company's own people.")
	} else if def.OwnerOnly && by.Role != access.RoleOwner {
		err = fault.Forbidden("Only the owner may run this workflow.")
	}
	return def, err
}

// Start checks a request and starts its run. Bad inputs are a fault that wraps recipe.Problems.
func (s *Service) Start(ctx context.Context, by tool.Caller, req Request) (*Run, error) {
	return db.Result(ctx, s.DB, func(tx *db.Tx) (*Run, error) {
		return s.StartTx(ctx, tx, by, req)
	})
}

// StartTx is Start inside the caller's transaction.
func (s *Service) StartTx(ctx context.Context, tx *db.Tx, by tool.Caller, req Request) (*Run, error) {
	def, r, err := s.prepare(by, req)
	if err != nil {
		return nil, err
	}
	if err := lock(ctx, tx); err != nil {
		return nil, err
	}
	if req.Key != "" {
		sum := sha256.Sum256([]byte(req.Key))
		r.ID = hex.EncodeToString(sum[:16])
		if earlier, err := load(ctx, tx, `id = $1`, r.ID); !errors.Is(err, fault.ErrNotFound) {
			return earlier, err
		}
	}
	if def.Series {
		if err := s.follow(ctx, tx, r, by.Clearance); err != nil {
			return nil, err
		}
	}
	if err := s.insertRun(ctx, tx, r); err != nil {
		return nil, err
	}
	ids := map[string]int64{}
	for _, d := range def.Steps {
		step := &Step{Agent: d.AgentFor(r.Inputs), Plan: Plan{
			Name: d.ID, Kind: d.Kind, Title: d.Title, Description: d.Description, Prompt: recipe.Fill(d.Prompt, r.Inputs),
			Search: recipe.Fill(d.Search, r.Inputs), Layout: d.Layout, Tier: d.Tier, Timeout: d.Timeout, Skip: skipped(d, r.Inputs),
		}}
		if err := s.insertStep(ctx, tx, r, step); err != nil {
			return nil, err
		}
		ids[d.ID] = step.ID
	}
	for i, d := range def.Steps {
		for _, need := range d.Needs {
			r.Steps[i].Needs = append(r.Steps[i].Needs, ids[need])
		}
	}
	s.audit(ctx, tx, r, by.PersonID, "Started")
	return r, s.advance(ctx, tx, r)
}

// follow gives a new run the document that its workflow wrote for the period before, if there is one.
func (s *Service) follow(ctx context.Context, tx *db.Tx, r *Run, c access.Clearance) error {
	last, err := s.Publisher.PrecedentFor(ctx, tx, c, r.Workflow, r.Title)
	if err != nil || last.ID == "" {
		return err
	}
	r.Origin.Follows, r.Origin.Brief = last.ID, phrase.Paragraphs(r.Origin.Brief, last.Prompt)
	r.Origin.Basis = r.Origin.Basis.With(Evidence{last.Basis.Sources, last.Basis.Said, last.Basis.Label})
	r.from = slices.Concat(r.from, last.From)
	return nil
}

func skipped(d recipe.Step, inputs map[string]string) bool {
	return d.When != "" && inputs[d.When] == ""
}

// typed returns what a person's inputs vouch for. Drafted ones cite their sources, and mark the figures that have none.
func typed(inputs map[string]string) Evidence {
	said := strings.Join(slices.Sorted(maps.Values(inputs)), "\n")
	basis := Evidence{Said: regexp.MustCompile(`\d[\d.,]*\S*(?: \pL+){0,2} \((?:untraced|assumed)\)`).ReplaceAllString(said, "")}
	for _, group := range regexp.MustCompile(`\[S\d+(?:, ?S\d+)*\]`).FindAllString(said, -1) {
		for ref := range strings.SplitSeq(strings.Trim(group, "[]"), ",") {
			if id, ok := source.ParseRef(strings.TrimSpace(ref)); ok {
				basis.Sources = append(basis.Sources, id)
			}
		}
	}
	return basis
}

func (s *Service) prepare(by tool.Caller, req Request) (def recipe.Recipe, r *Run, err error) {
	if def, err = s.recipeFor(by, req.Workflow); err != nil {
		return def, nil, err
	}
	r = s.newRun(by)
	if r.Inputs, err = def.Accept(req.Inputs); err != nil {
		return def, nil, err
	}
	if _, err := s.Estimate(def, r.Inputs); err != nil {
		return def, nil, err
	}
	if r.BudgetUSD > 0 && req.BudgetUSD > r.BudgetUSD && by.Role != access.RoleOwner {
		return def, nil, fault.Forbidden("Only the owner may give a run more than $%.2f.", r.BudgetUSD)
	}
	r.Workflow, r.Title, r.BudgetUSD = def.Name, def.TitleFor(r.Inputs), cmp.Or(max(req.BudgetUSD, 0), r.BudgetUSD)
	r.Origin.Brief, r.Origin.Scheduled = setOut(def, r.Inputs), req.scheduled
	basis := typed(r.Inputs)
	if req.Drafted != nil {
		basis = *req.Drafted
	}
	r.Origin.Basis = r.Origin.Basis.With(basis)
	if req.Drafted == nil {
		r.from = slices.Concat(r.from, lineage.Used(lineage.Source.Refs(basis.Sources)...))
	}
	return def, r, nil
}

// Estimate returns the likely cost of a run in dollars, or a fault if an agent
// has no model. Without inputs, it counts the optional steps too.
func (s *Service) Estimate(def recipe.Recipe, inputs map[string]string) (usd float64, err error) {
	// A step usually makes three calls: the first writes its prompt to the cache, and two read it.
	const fixed, eachNeed, toolResults, part, document = 6000, 1500, 4000, 3000, 5000
	for _, d := range def.Steps {
		if !d.Kind.UsesModel() || inputs != nil && skipped(d, inputs) {
			continue
		}
		who := agent.Agent{Tier: d.Tier}
		if d.Tier == "" {
			if who, err = s.Agents.Get(d.AgentFor(inputs)); err != nil {
				return 0, err
			}
		}
		models, err := s.Models(s.ModelsFor(who))
		if err != nil {
			return 0, err
		}
		prompt := fixed + eachNeed*len(d.Needs) + len(setOut(def, inputs))/4
		usage := llm.Usage{CacheWrite: prompt + toolResults, CacheRead: 2 * prompt, Output: part}
		if d.Kind == recipe.Assemble {
			usage.Output = document
		}
		usd += models[0].Price.Cost(usage)
	}
	return usd, nil
}

func (s *Service) audit(ctx context.Context, tx *db.Tx, r *Run, personID int64, did string) {
	s.Audit.RecordTx(ctx, tx, audit.Event{
		Type: "workflow", ConversationID: r.Ref().String(), Actor: cmp.Or(r.Origin.Agent, "user"), Summary: did + ": " + r.Title, Label: r.Label,
		Details: map[string]any{"run_id": r.ID, "workflow": r.Workflow, "person_id": personID, "budget_usd": r.BudgetUSD},
	})
}
