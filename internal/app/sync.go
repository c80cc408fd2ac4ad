package app

import (
	"github.com/cabinet/cabinet/internal/gateway/api"
	"github.com/cabinet/cabinet/internal/work/alert"
	"github.com/cabinet/cabinet/internal/work/sync"
	"github.com/cabinet/cabinet/internal/work/sync/address"
	"github.com/cabinet/cabinet/internal/work/sync/calendar"
	"github.com/cabinet/cabinet/internal/work/sync/drive"
	"github.com/cabinet/cabinet/internal/work/sync/feed"
	"github.com/cabinet/cabinet/internal/work/sync/folder"
	"github.com/cabinet/cabinet/internal/work/sync/stripe"
)

// SourceKinds returns the opener of each kind of source, by its key in the settings.
func SourceKinds() map[string]feed.Opener {
	return map[string]feed.Opener{
		"calendar": calendar.Open,
		"folder":   folder.Open,
		"url":      address.Open,
		"drive":    drive.Open,
		"stripe":   stripe.Open,
	}
}

func (a *App) wireSync() {
	a.Sync = sync.New(sync.Deps{
		DB: a.DB, Queue: a.Queue, Bus: a.Bus, Clock: a.Clock, Log: a.Log, Config: a.Config,
		People: a.People, Documents: a.Documents, Books: a.Numbers,
		Kinds:     SourceKinds(),
		EditFiles: a.editFiles,
		Quietly:   alert.OldNews,
		OnRequest: a.Temporary,
	})
	api.Sync(a.API, a.Sync)
}
