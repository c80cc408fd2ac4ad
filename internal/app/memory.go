package app

import (
	"context"
	"time"

	"github.com/cabinet/cabinet/internal/engine/compact"
	"github.com/cabinet/cabinet/internal/engine/recall"
	"github.com/cabinet/cabinet/internal/store/conversation"
	"github.com/cabinet/cabinet/internal/store/memory"
	"github.com/cabinet/cabinet/internal/store/people"
	"github.com/cabinet/cabinet/internal/work/remember"
)

func (a *App) wireMemory() {
	a.Memory = memory.NewStore(a.DB, a.Clock, a.Index, a.Sources, a.Lineage, a.Bus, a.People, a.Outbox)
	a.Recall = recall.New(recall.Deps{
		DB: a.DB, Lineage: a.Lineage, Audit: a.Audit, Conversations: a.Conversations, Ledger: a.Ledger, People: a.People,
		Search: a.Index, Memories: a.Memory, Documents: a.Documents,
	})
	a.Keeper = remember.Keeper{
		Engine: a.Engine, DB: a.DB, Queue: a.Queue, Audit: a.Audit, Settings: a.Settings,
		Conversations: a.Conversations, Model: a.Models,
		People: a.People, Store: a.Memory, Index: a.Index, Models: a.fastModels,
		Decided: a.proposeConditions,
	}
	a.Keeper.Register()
	a.Compactor = compact.Compactor{
		DB: a.DB, Log: a.Log, Settings: a.Settings, Conversations: a.Conversations, Model: a.Models,
		Models: a.fastModels, Window: a.Models.Window,
	}
}

func (a *App) findSessions(ctx context.Context, by people.Person, words string) ([]conversation.Match, error) {
	return a.Recall.Find(ctx, by.Clearance(), words)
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
