// Package loop alternates between a model and its tools until the model answers.
// It keeps no state: each step is decided from the turn's messages so far, so a
// turn resumes by running the loop again. Storage and delivery are the caller's.
package loop

import (
	"context"
	"fmt"
	"slices"

	"github.com/cabinet/cabinet/internal/llm"
	"github.com/cabinet/cabinet/internal/platform/fault"
)

// maxRepeats is how often one call may fail before the turn is given up.
const maxRepeats = 4

// A Turn is what the loop drives. Ask and Call add to what Messages returns.
type Turn interface {
	// Messages returns the turn's own messages, from its input on, and whether a tool has ended it.
	Messages() (messages []llm.Message, ended bool)
	// Limit returns how many replies the turn may take in all, as things stand.
	Limit() int
	// Ask gets the model's next reply. With last set, it must be an answer.
	Ask(ctx context.Context, last bool) error
	// Call gives each of the calls exactly one result.
	Call(ctx context.Context, calls []llm.Block) error
}

// Run drives the turn to its answer.
func Run(ctx context.Context, turn Turn) error {
	for ctx.Err() == nil {
		messages, ended := turn.Messages()
		replies, pending := Progress(messages)
		limit := turn.Limit()
		var err error
		switch {
		case len(pending) == 0 && (ended || messages[len(messages)-1].Role == llm.Assistant):
			return nil
		case replies >= limit:
			return fault.Notice{
				Code: "step_limit", Cause: fmt.Sprintf("I stopped after %d steps without reaching an answer.", limit),
				Remedy: "Ask a narrower question, or raise {setting}.", Setting: "agent.maxIterations",
			}.Fault(fault.ErrLimited)
		case len(pending) > 0:
			err = turn.Call(ctx, pending)
		default:
			if err = stuck(messages); err == nil {
				err = turn.Ask(ctx, replies == limit-1)
			}
		}
		if err != nil {
			return err
		}
	}
	return context.Cause(ctx)
}

// Progress counts the model's replies, and returns the last one's calls that have no result yet.
func Progress(messages []llm.Message) (replies int, pending []llm.Block) {
	for _, m := range messages {
		if m.Role == llm.Assistant {
			replies, pending = replies+1, m.Calls()
		}
		for _, block := range m.Blocks {
			if block.Type == llm.ResultBlock {
				pending = slices.DeleteFunc(pending, func(call llm.Block) bool { return call.ID == block.ID })
			}
		}
	}
	return replies, pending
}

// stuck returns an error once the same call has failed in maxRepeats replies.
func stuck(messages []llm.Message) error {
	calls, failures := map[string]string{}, map[string]int{}
	for _, m := range messages {
		if m.Role == llm.Assistant {
			clear(calls)
		}
		for _, block := range m.Blocks {
			if block.Type == llm.CallBlock {
				calls[block.Name+string(block.Input)] = block.ID
			}
			for call, id := range calls {
				if !block.IsError || id != block.ID {
					continue
				}
				if failures[call]++; failures[call] >= maxRepeats {
					return fault.Invalid("I stopped because the same %s call failed %d times: %s", block.Name, maxRepeats, block.Text)
				}
			}
		}
	}
	return nil
}
