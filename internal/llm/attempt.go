package llm

import (
	"bytes"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"slices"
	"strings"
	"time"
)

// longestCall ends a stream that keeps sending signs of life and never finishes.
const longestCall = time.Hour

var errIdle = errors.New("the stream went silent")

// attempt makes one metered call, and returns a reply only if it is whole.
func (r *completion) attempt(ctx context.Context, call Call) (Reply, error) {
	settle, err := r.chain.opts.Meter.Reserve(ctx, call)
	if err != nil {
		return Reply{}, err
	}
	r.screen.wary = call.Model.TextCalls
	call.OnText = func(text string) {
		r.endWait()
		r.screen.add(text)
	}
	out, err := r.chain.stream(ctx, call)
	usage, cost := settle(out)
	r.cost += cost
	if err != nil {
		return Reply{}, err
	}
	blocks, err := accept(call, out)
	if err != nil {
		return Reply{}, err
	}
	message := Message{Role: Assistant, Blocks: blocks, Model: call.Model.Name}
	r.screen.finish(message.Text())
	return Reply{Message: message, Usage: usage, CostUSD: r.cost}, nil
}

// stream calls the provider under the idle timer.
func (c *Chain) stream(ctx context.Context, call Call) (Outcome, error) {
	streamCtx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	clock, start := c.opts.Clock, c.opts.Clock.Now()
	idle := clock.AfterFunc(call.Model.Idle, func() { cancel(errIdle) })
	defer idle.Stop()
	call.OnData = func() {
		if clock.Since(start) < longestCall {
			idle.Reset(call.Model.Idle)
		}
	}
	out, err := call.Model.Provider.Stream(streamCtx, call)
	// To a provider, a stream that we cut looks like one that ended without a stop reason.
	whole := err == nil && out.Stop != StopIncomplete
	if whole || streamCtx.Err() == nil {
		return out, err
	}
	// The provider may have been at work on a request that we walked away from.
	out.Began = true
	if ctx.Err() != nil {
		return out, ctx.Err()
	}
	return out, &Failure{Kind: Stalled}
}

// accept returns the blocks of an outcome that is safe to store and act on.
func accept(call Call, out Outcome) ([]Block, error) {
	switch out.Stop {
	case StopDone:
	case StopLength:
		return nil, &Failure{Kind: CutOff}
	case StopWindow:
		return nil, &Failure{Kind: TooLong}
	case StopRefused:
		return nil, &Failure{Kind: Declined}
	default:
		return nil, &Failure{Kind: Broken}
	}
	blocks := out.Blocks
	if call.Model.TextCalls {
		var err error
		if blocks, err = readText(blocks, call.Tools); err != nil {
			return nil, err
		}
	}
	blocks = slices.DeleteFunc(blocks, func(b Block) bool {
		// Some servers ignore the order not to call tools.
		return isBlank(b) || b.Type == CallBlock && call.NoTools
	})
	if !slices.ContainsFunc(blocks, func(b Block) bool { return b.Type != ThinkingBlock }) {
		return nil, &Failure{Kind: Empty}
	}
	return blocks, mendCalls(blocks, call.Messages)
}

// mendCalls gives each call an id of its own in the conversation, since callers
// key effects by it, and checks that its input is a JSON object.
func mendCalls(blocks []Block, history []Message) error {
	used := map[string]bool{"": true}
	for _, message := range history {
		for _, block := range message.Blocks {
			used[block.ID] = true
		}
	}
	for i := range blocks {
		block := &blocks[i]
		if block.Type != CallBlock {
			continue
		}
		if used[block.ID] || !isPlain(block.ID, maxIDLength) {
			block.ID = "call_" + rand.Text()
		}
		used[block.ID] = true
		if input := bytes.TrimSpace(block.Input); len(input) == 0 || string(input) == "null" {
			block.Input = json.RawMessage("{}")
		}
		// Storing a message compacts it, and it must be sent the same before and after.
		var compact bytes.Buffer
		if json.Compact(&compact, block.Input) != nil || compact.Bytes()[0] != '{' || block.Name == "" {
			return &Failure{Kind: Broken}
		}
		block.Input = compact.Bytes()
	}
	return nil
}

func isBlank(b Block) bool { return b.Type == TextBlock && strings.TrimSpace(b.Text) == "" }

// A screen keeps what a watcher has been shown equal to the reply that it will get.
type screen struct {
	watch func(Delta)
	wary  bool // hold back text that opens like a tool call or like thinking
	held  strings.Builder
	shown strings.Builder
}

func (s *screen) add(text string) {
	if s.wary && s.shown.Len() == 0 {
		s.held.WriteString(text)
		if text = s.held.String(); mayBeMarkup(text) {
			return
		}
	}
	s.show(text)
}

func (s *screen) show(text string) {
	if text != "" && s.watch != nil {
		s.shown.WriteString(text)
		s.watch(Delta{Text: text})
	}
}

func (s *screen) clear() {
	if s.shown.Len() > 0 {
		s.watch(Delta{Restart: true})
	}
	s.shown.Reset()
	s.held.Reset()
}

func (s *screen) finish(text string) {
	if strings.TrimSpace(text) == strings.TrimSpace(s.shown.String()) {
		return
	}
	rest, continues := strings.CutPrefix(text, s.shown.String())
	if !continues {
		s.clear()
	}
	s.show(rest)
}
