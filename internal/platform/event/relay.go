package event

import (
	"context"
	"encoding/json"
	"fmt"
	"log/slog"
	"strings"
	"sync"
	"time"

	"github.com/jackc/pgx/v5"
)

const (
	relayChannel = "cabinet_events"
	maxNotice    = 7900 // PostgreSQL refuses 8,000 bytes; a larger event stays on its replica
	reconnectIn  = 500 * time.Millisecond
)

// Relay joins this bus to those of the other replicas, through PostgreSQL's
// LISTEN and NOTIFY, until ctx ends. Its connections are named after the replica.
func (b *Bus) Relay(ctx context.Context, databaseURL, replica string, log *slog.Logger, running *sync.WaitGroup) error {
	config, err := pgx.ParseConfig(databaseURL)
	if err != nil {
		return fmt.Errorf("read DATABASE_URL: %w", err)
	}
	config.RuntimeParams["application_name"] = replica
	outgoing := make(chan *Event, 4096)
	for _, use := range []func(*pgx.Conn) error{
		func(conn *pgx.Conn) error { return b.receive(ctx, conn, replica) },
		func(conn *pgx.Conn) error { return send(ctx, conn, replica, outgoing) },
	} {
		conn, err := pgx.ConnectConfig(ctx, config)
		if err != nil {
			return fmt.Errorf("connect for events: %w", err)
		}
		running.Go(func() { keepConnected(ctx, conn, config, log, use) })
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	b.relay = func(e *Event) {
		select {
		case outgoing <- e:
		default:
		}
	}
	return nil
}

func keepConnected(ctx context.Context, conn *pgx.Conn, config *pgx.ConnConfig, log *slog.Logger, use func(*pgx.Conn) error) {
	for {
		if conn != nil {
			err := use(conn)
			if ctx.Err() == nil {
				log.Warn("lost the connection for events", "error", err)
			}
			_ = conn.Close(context.WithoutCancel(ctx)) // it is broken or no longer needed
		}
		select {
		case <-ctx.Done():
			return
		case <-time.After(reconnectIn):
		}
		conn, _ = pgx.ConnectConfig(ctx, config) // nil means another try
	}
}

func (b *Bus) receive(ctx context.Context, conn *pgx.Conn, replica string) error {
	if _, err := conn.Exec(ctx, "LISTEN "+relayChannel); err != nil {
		return err
	}
	for {
		notice, err := conn.WaitForNotification(ctx)
		if err != nil {
			return err
		}
		var e Event
		if from, payload, _ := strings.Cut(notice.Payload, " "); from != replica && json.Unmarshal([]byte(payload), &e) == nil {
			b.Deliver(&e)
		}
	}
}

func send(ctx context.Context, conn *pgx.Conn, replica string, outgoing <-chan *Event) error {
	for {
		var batch []*Event
		select {
		case <-ctx.Done():
			return ctx.Err()
		case e := <-outgoing:
			batch = append(batch, e)
		}
		for range len(outgoing) {
			batch = append(batch, <-outgoing)
		}
		notices := make([]string, 0, len(batch))
		for _, e := range batch {
			if payload, err := json.Marshal(e); err == nil && len(payload) < maxNotice {
				notices = append(notices, replica+" "+string(payload))
			}
		}
		if _, err := conn.Exec(ctx, `SELECT pg_notify($1, notice) FROM unnest(CAST($2 AS TEXT[])) notice`, relayChannel, notices); err != nil {
			return err
		}
	}
}
