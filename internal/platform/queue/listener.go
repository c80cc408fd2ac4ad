package queue

import (
	"context"
	"database/sql"

	"github.com/riverqueue/river/riverdriver"

	"github.com/cabinet/cabinet/internal/platform/event"
)

// jobTopic is both the bus's topic and River's for "a job was inserted".
const jobTopic = "river_insert"

// A busDriver makes River learn of new jobs from the event bus. Its own SQLite
// listener polls every 50 ms, and it drops notices that come close together.
type busDriver struct {
	riverdriver.Driver[*sql.Tx]
	bus *event.Bus
}

func (busDriver) SupportsListener() bool     { return true }
func (busDriver) SupportsListenNotify() bool { return false }

func (d busDriver) GetListener(*riverdriver.GetListenenerParams) riverdriver.Listener {
	return &busListener{bus: d.bus}
}

type busListener struct {
	bus  *event.Bus
	jobs *event.Subscription
}

func (l *busListener) Connect(context.Context) error {
	l.jobs = l.bus.Subscribe(jobTopic)
	return nil
}

func (l *busListener) Close(context.Context) error {
	if l.jobs != nil {
		l.jobs.Close()
	}
	return nil
}

func (l *busListener) WaitForNotification(ctx context.Context) (*riverdriver.Notification, error) {
	select {
	case e := <-l.jobs.Events():
		return &riverdriver.Notification{Topic: jobTopic, Payload: string(e.Data)}, nil
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

func (*busListener) Listen(context.Context, string) error   { return nil }
func (*busListener) Unlisten(context.Context, string) error { return nil }
func (*busListener) Ping(context.Context) error             { return nil }
func (*busListener) Schema() string                         { return "" }
func (*busListener) SetAfterConnectExec(string)             {}
