package shelf

import (
	"context"
	"encoding/json"
	"errors"

	"github.com/cabinet/cabinet/internal/engine/figure"
	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/platform/source"
	"github.com/cabinet/cabinet/internal/store/memory"
)

// recall adds, for each earlier message and memory among the sources, what stood behind its words.
func (s *Shelf) recall(ctx context.Context, c access.Clearance, in *figure.Input) error {
	in.Recalled = map[int64]figure.Recalled{}
	for _, src := range in.Sources {
		var recalled figure.Recalled
		var err error
		switch {
		case src.Kind == source.Conversation && src.Version == 0: // a person's message
			recalled.Said = []string{src.Text}
		case src.Kind == source.Conversation: // an answer, whose version is its turn
			recalled, err = s.ofTurn(ctx, c, src.Version)
		case src.Kind == source.Memory:
			recalled, err = s.ofMemory(ctx, c, src)
		default:
			continue
		}
		if err != nil && !errors.Is(err, fault.ErrNotFound) {
			return err
		}
		in.Recalled[src.ID] = recalled
	}
	return nil
}

func (s *Shelf) ofMemory(ctx context.Context, c access.Clearance, src source.Source) (figure.Recalled, error) {
	own := figure.Recalled{Said: []string{src.Text}}
	id, isStored := memory.ParseOrigin(src.Origin)
	if !isStored {
		return own, nil // a list that code made of records
	}
	m, err := s.Memories.Get(ctx, c, id)
	switch {
	case err != nil:
		return figure.Recalled{}, err
	case m.TurnID == 0:
		return own, nil // a person typed it
	}
	recalled, err := s.ofTurn(ctx, c, m.TurnID)
	if errors.Is(err, fault.ErrNotFound) {
		err = nil // a shared memory may outlive its conversation, or be all that this reader sees of it
	}
	recalled.Said = append(recalled.Said, m.Quote)
	return recalled, err
}

func (s *Shelf) ofTurn(ctx context.Context, c access.Clearance, id int64) (recalled figure.Recalled, err error) {
	t, err := s.Conversations.GetTurn(ctx, c, id)
	if err != nil {
		return recalled, err
	}
	var report figure.Report
	_ = json.Unmarshal(t.Outcome.Check, &report) // a turn that has not ended has no report
	recalled.Figures = report.Figures
	recalled.Said, err = s.Conversations.Said(ctx, t.ConversationID, t.ID)
	return recalled, err
}
