package app

import (
	"context"
	"slices"
	"strings"

	"github.com/cabinet/cabinet/internal/store/conversation"
	"github.com/cabinet/cabinet/internal/store/memory"
	"github.com/cabinet/cabinet/internal/store/people"
)

type memoryParts struct {
	Memory *memory.Store
}

func (a *App) wireMemory(context.Context) error {
	a.Memory = memory.NewStore(a.DB, a.Clock, a.Index, a.Sources, a.Bus)
	return nil
}

func (a *App) findSessions(ctx context.Context, by people.Person, words string) ([]conversation.Conversation, error) {
	all, err := a.Conversations.List(ctx, by.Clearance(), 1000, 0)
	return slices.DeleteFunc(all, func(c conversation.Conversation) bool {
		return !strings.Contains(strings.ToLower(c.Title), strings.ToLower(words))
	}), err
}
