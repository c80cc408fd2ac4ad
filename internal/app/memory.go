package app

import (
	"context"
	"time"

	"github.com/cabinet/cabinet/internal/engine/compact"
	"github.com/cabinet/cabinet/internal/engine/recall"
	"github.com/cabinet/cabinet/internal/gateway/api"
	"github.com/cabinet/cabinet/internal/llm/provider"
	"github.com/cabinet/cabinet/internal/store/conversation"
	"github.com/cabinet/cabinet/internal/store/memory"
	"github.com/cabinet/cabinet/internal/store/people"
	"github.com/cabinet/cabinet/internal/work/remember"
)

type memoryParts struct {
	Memory *memory.Store
	Recall *recall.Archive
}

func (a *App) wireMemory(context.Context) error {
	fast := func() []string { return a.Models.For("", provider.Wish{Tier: "fast"}) }
	a.Memory = memory.NewStore(a.DB, a.Clock, a.Index, a.Sources, a.Bus)
	a.Recall = recall.New(a.Engine, a.Index, a.Memory)
	remember.Keeper{Engine: a.Engine, Store: a.Memory, Index: a.Index, Models: fast}.Attach()
	a.Engine.OnPrepare(compact.Compactor{Engine: a.Engine, Models: fast, Window: a.Models.Window}.Prepare)
	a.Engine.ResetWhen(a.lapsed)
	api.Memories(a.API, a.Memory)
	return nil
}

func (a *App) findSessions(ctx context.Context, by people.Person, words string) ([]conversation.Conversation, error) {
	return a.Recall.Conversations(ctx, by.Clearance(), words)
}

// lapsed reports whether a standing conversation has been idle too long, or since before the daily reset.
func (a *App) lapsed(ctx context.Context, c conversation.Conversation) bool {
	rules, now := a.Settings().Session, a.Clock.Now()
	if rules.IdleResetMinutes > 0 && now.Sub(c.UpdatedAt) >= time.Duration(rules.IdleResetMinutes)*time.Minute {
		return true
	}
	at, err := time.Parse("15:04", rules.DailyResetTime)
	if err != nil {
		return false
	}
	now = now.In(a.Company.Zone(ctx, people.Person{}))
	reset := time.Date(now.Year(), now.Month(), now.Day(), at.Hour(), at.Minute(), 0, 0, now.Location())
	if reset.After(now) {
		reset = reset.AddDate(0, 0, -1)
	}
	return c.UpdatedAt.Before(reset)
}
