package turn

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/cabinet/cabinet/internal/llm"
	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/platform/collect"
	"github.com/cabinet/cabinet/internal/platform/db"
	"github.com/cabinet/cabinet/internal/platform/jsonvalue"
	"github.com/cabinet/cabinet/internal/store/conversation"
	"github.com/cabinet/cabinet/internal/text/untrusted"
	"github.com/cabinet/cabinet/internal/tool"
)

// A turn begins with the clearance of a hosted model, from which every store hides what is local
// only. It moves to a local model, and gains the rest, once its question or a tool call needs some
// of that. It never moves back. Without a local model it goes on as it is, and the user is told.

const (
	localToolName = "use_local_files"
	localReason   = "This conversation holds material that is local only, and this could carry it elsewhere."
	// earlierAnswers names, in a notice, the local-only part of a conversation's own past.
	earlierAnswers = "An earlier part of this conversation"
)

// Local reports whether the turn may reach only local models.
func (s *Situation) Local() bool { return s.Caller.Clearance.Reader == access.LocalModel }

// keepLocal moves the turn to the local models. If there are none, the chain refuses its requests.
func (e *Engine) keepLocal(ctx context.Context, s *Situation) {
	s.Caller.Clearance.Reader = access.LocalModel
	s.Caller.Label.LocalOnly = true
	if local := e.localModels(ctx, s.Models); len(local) > 0 {
		s.Models = local
	}
}

// routeQuestion settles, before the turn begins, whether it needs a local model.
func (r *run) routeQuestion(ctx context.Context) error {
	reader := r.Caller.Clearance.ForPerson()
	var needed, existing []string
	for _, step := range r.e.stepsOf(r.Turn) {
		if step.LocalOnly == nil {
			continue
		}
		all, err := step.LocalOnly(ctx, reader, "")
		if err != nil {
			return err
		}
		existing = append(existing, all...)
		if len(all) == 0 || r.Turn.Options.NoPassages || r.Local() {
			continue
		}
		matching, err := step.LocalOnly(ctx, reader, r.Query())
		if err != nil {
			return err
		}
		needed = append(needed, matching...)
	}
	if len(existing) > 0 && len(r.Tools) > 0 && r.root == r {
		r.Tools[localToolName] = localTool()
	}
	handed, err := r.e.sources.List(ctx, reader, slices.Concat(r.Turn.Options.Sources, r.Turn.Options.Inherited))
	if err != nil {
		return err
	}
	for _, src := range handed {
		if src.Label.LocalOnly {
			needed = append(needed, src.Title)
		}
	}
	held := slices.ContainsFunc(r.Transcript, func(e conversation.Entry) bool { return e.Label.LocalOnly })
	if !held && r.Conversation.Revocations > 0 { // something that it drew on may have been marked since
		if held, err = r.e.conversations.HasLocalTurns(ctx, r.Conversation); err != nil {
			return err
		}
	}
	if held {
		needed = append(needed, earlierAnswers)
	}
	r.route(ctx, needed)
	return nil
}

// routeCalls settles, before some calls run, whether they look for something that is local only.
func (r *run) routeCalls(ctx context.Context, calls []llm.Block) error {
	if r.Local() {
		return nil
	}
	var needed []string
	for _, step := range r.e.stepsOf(r.Turn) {
		if step.LocalOnly == nil {
			continue
		}
		for _, block := range calls {
			words := untrusted.Excerpt(strings.Join(jsonvalue.Strings(decoded(block.Input)), " "), 1000)
			own := slices.ContainsFunc(step.Tools, func(t tool.Tool) bool { return t.Name == block.Name })
			if block.Name == localToolName {
				words = ""
			} else if !own || words == "" {
				continue
			}
			matching, err := step.LocalOnly(ctx, r.Caller.Clearance.ForPerson(), words)
			if err != nil {
				return err
			}
			needed = append(needed, matching...)
		}
	}
	r.route(ctx, needed)
	return nil
}

// route moves the turn to a local model for the named things, or leaves them out. Either way the user is told.
func (r *run) route(ctx context.Context, needed []string) {
	if r.Local() || len(needed) == 0 {
		return
	}
	why := ""
	switch {
	case r.root.Turn.Options.HostedAsker:
		why = "this question came from another assistant. Ask in Cabinet itself"
	case len(r.e.localModels(ctx, r.Models)) == 0:
		why = "no local model is connected"
	}
	if why != "" {
		r.leftOut = true
		for _, name := range needed {
			r.root.notify(fmt.Sprintf("%s was left out: it is local only, and %s.", name, why))
		}
		return
	}
	r.e.keepLocal(ctx, &r.Situation)
	if needed[0] != earlierAnswers {
		r.root.notify(fmt.Sprintf("A local model answered, because %s is local only. It does so until you send /new.", needed[0]))
	}
}

// notify adds a notice to those that come with the turn's answer.
func (r *run) notify(notice string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.notices = collect.Distinct(r.notices, notice)
}

const leftOutText = "Some material that bears on this is local only, and cannot be given to you. " +
	"The user is told which. Say that your answer is without it, and do not guess at it."

// leftOutNote tells a hosted model that it lacks something, without saying what.
func (r *run) leftOutNote() string {
	if !r.leftOut {
		return ""
	}
	return "<left_out>" + leftOutText + "</left_out>"
}

// localTool lets a model ask for what it cannot find. routeCalls does the work.
func localTool() tool.Tool {
	const about = "Some of the company's files are local only, and are hidden from you and from your tools. " +
		"Call this if the user asks about company material that you cannot find."
	return tool.New(localToolName, about, tool.Read, func(_ context.Context, c tool.Caller, _ struct{}) (tool.Result, error) {
		if c.Clearance.Reader != access.LocalModel {
			return tool.Result{Text: leftOutText}, nil
		}
		return tool.Result{Text: "Your tools now reach the local-only files too. Search, read or query again."}, nil
	})
}

// guardLocal makes a call ask if it could take local-only text where its label does not follow.
func guardLocal(c *call) {
	leaves := c.plan.Outbound || c.plan.Effect != tool.Read && !c.tool.KeepsLabel
	if !c.caller.Label.LocalOnly || !leaves {
		return
	}
	c.plan.Ask = strings.TrimSpace(c.plan.Ask + " " + localReason)
	c.plan.Grant = ""
}

// markLocal is the command that marks a conversation local only, or with "off" lifts the mark.
func (e *Engine) markLocal(ctx context.Context, tx *db.Tx, o Order) (string, error) {
	c := o.Conversation
	switch strings.ToLower(o.Args) {
	case "", "on", "only":
	case "off":
		speaker, err := e.people.Get(ctx, o.PersonID)
		if err != nil || c.PersonID != speaker.ID && speaker.Clearance().Level < access.LevelLeadership {
			return "Only leadership may lift that in a shared room.", err
		}
		const lifted = "This conversation is no longer local only. What was said while it was stays so: send /new to go on without it."
		return lifted, e.conversations.SetLocalOnly(ctx, tx, &c, false)
	default:
		return "Send /local by itself, and then your message. Nothing was marked, and no model has seen this.", nil
	}
	const marked = "This conversation is local only now: it reaches only local models, until you send /local off."
	return marked, e.conversations.SetLocalOnly(ctx, tx, &c, true)
}
