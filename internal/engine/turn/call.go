package turn

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"golang.org/x/sync/errgroup"

	"github.com/cabinet/cabinet/internal/engine/loop"
	"github.com/cabinet/cabinet/internal/llm"
	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/platform/audit"
	"github.com/cabinet/cabinet/internal/platform/db"
	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/platform/source"
	"github.com/cabinet/cabinet/internal/store/conversation"
	"github.com/cabinet/cabinet/internal/text/phrase"
	"github.com/cabinet/cabinet/internal/tool"
)

const (
	maxParallel = 16
	maxResult   = 60000 // bytes of a result's own text; tools bound their sources
)

// A call is one tool call on its way to a result.
type call struct {
	llm.Block
	tool    tool.Tool
	caller  tool.Caller
	plan    tool.Plan
	step    int   // which of the turn's replies made it
	replyID int64 // that reply's entry
}

// Call implements loop.Turn. Reads run side by side; anything else waits for what comes before it.
func (r *run) Call(ctx context.Context, pending []llm.Block) error {
	messages, _ := r.Messages()
	step, _ := loop.Progress(messages)
	var reply conversation.Entry
	for _, e := range r.own() {
		if e.Kind == conversation.ReplyEntry {
			reply = e
		}
	}
	if err := r.routeCalls(ctx, pending); err != nil {
		return err
	}
	repairing := r.repairing()
	if !repairing {
		r.stream.activity(pending[0].Name, step)
	}
	reads := new(errgroup.Group)
	reads.SetLimit(maxParallel)
	for _, block := range pending {
		c := call{Block: block, caller: r.Caller, step: step, replyID: reply.ID}
		c.caller.Label = reply.Label
		c.caller.CallID = callID(reply, block)
		refusal := r.plan(ctx, &c)
		reading := c.plan.Effect == tool.Read && c.plan.Ask == ""
		if repairing && (!reading || c.Name == consultName) {
			refusal = errRepairing
		}
		if refusal == nil && reading {
			reads.Go(func() error { return r.read(ctx, c) })
			continue
		}
		if refusal != nil {
			reads.Go(func() error { return r.refuse(ctx, c, refusal) })
			continue
		}
		if err := reads.Wait(); err != nil {
			return err
		}
		if err := r.act(ctx, c); err != nil {
			return err
		}
	}
	err := reads.Wait()
	r.show()
	return err
}

// callID is the same whenever the call is repeated, and no other call has it.
func callID(reply conversation.Entry, block llm.Block) string {
	return fmt.Sprintf("%d.%d", reply.ID, slices.IndexFunc(reply.Message.Calls(), func(b llm.Block) bool { return b.ID == block.ID }))
}

func (r *run) plan(ctx context.Context, c *call) (err error) {
	var offered bool
	if c.tool, offered = r.Tools[c.Name]; !offered {
		return fault.Forbidden("The tool %s is not available here. Nothing was run.", c.Name)
	}
	if c.plan, err = c.tool.Plan(ctx, c.caller, c.Input); err != nil {
		return err
	}
	guardLocal(c)
	return r.checkMessage(ctx, c)
}

func (r *run) read(ctx context.Context, c call) error {
	now, err := r.e.conversations.Check(ctx, r.e.db, r.Lease)
	if err != nil {
		return err
	}
	if now.StopRequested {
		return errStopped
	}
	result, failure := Invoke(context.WithValue(ctx, runKey{}, r), c.tool, c.caller, c.Input)
	if failure != nil && (ctx.Err() != nil || errors.Is(failure, conversation.ErrFenced) || errors.Is(failure, errStopped)) {
		return cmp.Or(context.Cause(ctx), failure)
	}
	return r.answer(ctx, c, result, failure, nil)
}

// Invoke runs a tool. A panic in it is the call's failure, not the process's.
func Invoke(ctx context.Context, t tool.Tool, c tool.Caller, input json.RawMessage) (result tool.Result, err error) {
	defer recoverAs(&err, t.Name)
	result, err = t.Run(ctx, c, input)
	if len(result.Text) > maxResult {
		result.Text = result.Text[:maxResult] + "\n[Cut here: the result is too long. Ask for less.]"
	}
	result.Text = storable(result.Text)
	return result, err
}

// answer journals a call's result. If also is given, it shares the transaction.
func (r *run) answer(ctx context.Context, c call, result tool.Result, failure error, also func(*db.Tx) error) error {
	ctx = context.WithoutCancel(ctx)
	kind := conversation.ResultEntry
	if failure != nil {
		result = tool.Result{Text: r.e.Explain(failure).Error(), Tainted: result.Tainted}
	} else if result.EndTurn {
		kind = conversation.EndingEntry
	}
	if err := r.traceCalculations(ctx, result.Sources); err != nil {
		return err
	}
	var entry conversation.Entry
	err := r.write(ctx, func(tx *db.Tx, _ conversation.Standing) error {
		// Sources that come with an id have been read elsewhere, by a specialist.
		fresh := slices.DeleteFunc(slices.Clone(result.Sources), func(src source.Source) bool { return src.ID != 0 })
		known := slices.DeleteFunc(slices.Clone(result.Sources), func(src source.Source) bool { return src.ID == 0 })
		if err := r.e.record(ctx, tx, c.caller.Label, r.root.Conversation.ID, r.Turn.ID, fresh); err != nil {
			return err
		}
		text := cmp.Or(phrase.Paragraphs(result.Text, render(distinct(fresh))), "(no output)")
		entry = r.entry(kind, resultMessage(c.Block, text, failure != nil), access.Label{Tainted: result.Tainted})
		if err := r.e.conversations.Append(ctx, tx, r.Conversation.ID, &entry, distinct(append(fresh, known...))); err != nil {
			return err
		}
		if err := r.linkResult(ctx, tx, &entry, result.From); err != nil {
			return err
		}
		if c.Name != consultName {
			r.audit(ctx, tx, audit.ToolInvocation, r.Agent.ID+" called "+c.Name, map[string]any{
				"tool": c.Name, "input": decoded(c.Input), "failed": failure != nil, "sources": entry.Sources, "iteration": c.step,
			})
		}
		if result.Reading != nil {
			if err := r.saveProgress(ctx, tx, func(p *progress) { p.addReading(*result.Reading) }); err != nil {
				return err
			}
		}
		if also == nil {
			return nil
		}
		return also(tx)
	})
	if err == nil {
		r.mu.Lock()
		defer r.mu.Unlock()
		r.Transcript = append(r.Transcript, entry)
	}
	return err
}

func resultMessage(call llm.Block, text string, failed bool) llm.Message {
	return llm.Message{Role: llm.User, Blocks: []llm.Block{{Type: llm.ResultBlock, ID: call.ID, Name: call.Name, Text: text, IsError: failed}}}
}

func decoded(input json.RawMessage) (value any) {
	_ = json.Unmarshal(input, &value) // what is not JSON is recorded as null
	return value
}

// Explain returns what a user or a model may be told of an error, and logs one that they may not.
func (e *Engine) Explain(err error) fault.Notice {
	if _, meant := fault.Message(err); !meant {
		e.log.Error("a turn met an internal error", "error", err)
	}
	notice := fault.NoticeOf(err)
	notice.Cause = storable(notice.Cause)
	return notice
}

func (r *run) audit(ctx context.Context, tx *db.Tx, kind, summary string, details map[string]any) {
	r.e.audit.RecordTx(ctx, tx, audit.Event{
		Type: kind, ConversationID: r.root.Conversation.ID, TurnID: strconv.FormatInt(r.root.Turn.ID, 10),
		Actor: r.Agent.ID, Summary: summary, Details: details, Label: r.Derived(),
	})
}
