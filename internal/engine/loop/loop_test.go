package loop_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"testing"

	"github.com/cabinet/cabinet/internal/engine/loop"
	"github.com/cabinet/cabinet/internal/llm"
	"github.com/cabinet/cabinet/internal/platform/fault"
)

// A script is a turn whose model gives set replies, and whose tools all succeed or all fail.
type script struct {
	messages []llm.Message
	reply    func(number int) llm.Message
	failing  bool
	limit    int
	log      []string
}

func (s *script) Messages() ([]llm.Message, bool) { return s.messages, false }

func (s *script) Limit() int { return s.limit }

func (s *script) Ask(_ context.Context, last bool) error {
	replies, _ := loop.Progress(s.messages)
	s.log = append(s.log, fmt.Sprintf("ask last=%t", last))
	s.messages = append(s.messages, s.reply(replies))
	return nil
}

func (s *script) Call(_ context.Context, calls []llm.Block) error {
	for _, call := range calls {
		s.log = append(s.log, "call "+call.ID)
		s.messages = append(s.messages, result(call.ID, s.failing))
	}
	return nil
}

func calling(ids ...string) llm.Message {
	m := llm.Message{Role: llm.Assistant}
	for _, id := range ids {
		m.Blocks = append(m.Blocks, llm.Block{Type: llm.CallBlock, ID: id, Name: "look"})
	}
	return m
}

func result(id string, failed bool) llm.Message {
	return llm.Message{Role: llm.User, Blocks: []llm.Block{{Type: llm.ResultBlock, ID: id, Name: "look", IsError: failed}}}
}

func answering(int) llm.Message {
	return llm.Message{Role: llm.Assistant, Blocks: []llm.Block{{Type: llm.TextBlock, Text: "Yes."}}}
}

func alwaysCalling(number int) llm.Message { return calling(strconv.Itoa(number)) }

func TestRun(t *testing.T) {
	question := llm.UserText("Well?")
	tests := map[string]struct {
		turn  script
		limit int
		want  []string
		err   error
	}{
		"an answer ends it": {
			turn:  script{messages: []llm.Message{question}, reply: answering},
			limit: 5,
			want:  []string{"ask last=false"},
		},
		"a resumed turn makes only the calls that have no result": {
			turn:  script{messages: []llm.Message{question, calling("a", "b"), result("a", false)}, reply: answering},
			limit: 5,
			want:  []string{"call b", "ask last=false"},
		},
		"a resumed turn that has its answer asks nothing": {
			turn:  script{messages: []llm.Message{question, answering(0)}},
			limit: 5,
		},
		"the last reply must be an answer": {
			turn:  script{messages: []llm.Message{question}, reply: alwaysCalling},
			limit: 2,
			want:  []string{"ask last=false", "call 0", "ask last=true"},
			err:   fault.ErrLimited,
		},
		"a call that keeps failing ends it": {
			turn:  script{messages: []llm.Message{question}, reply: alwaysCalling, failing: true},
			limit: 50,
			want: []string{
				"ask last=false", "call 0", "ask last=false", "call 1", "ask last=false", "call 2", "ask last=false", "call 3",
			},
			err: fault.ErrInvalid,
		},
	}
	for name, tt := range tests {
		t.Run(name, func(t *testing.T) {
			tt.turn.limit = tt.limit
			err := loop.Run(t.Context(), &tt.turn)
			if !errors.Is(err, tt.err) || !slices.Equal(tt.turn.log, tt.want) {
				t.Errorf("did %q with error %v, want %q with %v", tt.turn.log, err, tt.want, tt.err)
			}
		})
	}
}

func TestAStoppedTurnGivesItsCauseAndStartsNothing(t *testing.T) {
	stopped := errors.New("stopped")
	ctx, cancel := context.WithCancelCause(t.Context())
	cancel(stopped)
	turn := &script{messages: []llm.Message{llm.UserText("Well?"), calling("a")}}
	if err := loop.Run(ctx, turn); !errors.Is(err, stopped) || len(turn.log) > 0 {
		t.Errorf("did %q with error %v", turn.log, err)
	}
}
