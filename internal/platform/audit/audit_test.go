package audit_test

import (
	"errors"
	"log/slog"
	"testing"

	"github.com/jonboulle/clockwork"

	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/platform/audit"
	"github.com/cabinet/cabinet/internal/platform/db"
	"github.com/cabinet/cabinet/internal/platform/db/dbtest"
	"github.com/cabinet/cabinet/internal/platform/fault"
)

func TestRedact(t *testing.T) {
	for text, want := range map[string]string{
		"mail dana@example.co.uk now":             "mail [email] now",
		"call +44 20 7946 0958, (415) 555-0132":   "call [phone], [phone]",
		"card 4111 1111 1111 1111.":               "card [card].",
		"on 2026-03-01 we had $1,603,451 (15.6%)": "on 2026-03-01 we had $1,603,451 (15.6%)",
	} {
		if got := audit.Redact(text); got != want {
			t.Errorf("Redact(%q) = %q, want %q", text, got, want)
		}
	}
}

func TestLogIsAppendOnlyAndKeepsPrivateDetails(t *testing.T) {
	dbtest.Each(t, func(t *testing.T, d *db.DB) {
		log := audit.New(d, clockwork.NewFakeClock(), slog.Default())
		log.Record(t.Context(), audit.Event{Type: audit.ChatTurn, Summary: "salary of a@b.co", Label: access.PrivateTo(2)})
		for _, change := range []string{`DELETE FROM audit_log`, `UPDATE audit_log SET actor = ''`, `UPDATE audit_texts SET summary = ''`} {
			if _, err := d.Exec(t.Context(), change); err == nil {
				t.Errorf("%s was allowed", change)
			}
		}
		for person, want := range map[int64]string{1: "Private", 2: "salary of [email]"} {
			reader := access.Clearance{Level: access.LevelLeadership, PersonID: person}
			if events, _, err := log.List(t.Context(), reader, audit.Filter{}); err != nil || events[0].Summary != want {
				t.Errorf("person %d reads %+v, %v; want %q", person, events, err, want)
			}
			if _, found, _ := log.List(t.Context(), reader, audit.Filter{Contains: "SALARY"}); (found == 1) != (person == 2) {
				t.Errorf("person %d finds %d events by a private word", person, found)
			}
		}
		if _, _, err := log.List(t.Context(), access.Clearance{Level: access.LevelTeam, PersonID: 2}, audit.Filter{}); !errors.Is(err, fault.ErrForbidden) {
			t.Errorf("a team member gets %v", err)
		}
	})
}

func TestTextIsErasedOrRestrictedAndTheEventStays(t *testing.T) {
	dbtest.Each(t, func(t *testing.T, d *db.DB) {
		ctx, log := t.Context(), audit.New(d, clockwork.NewFakeClock(), slog.Default())
		log.Record(ctx, audit.Event{Type: audit.ChatTurn, ConversationID: "a", TurnID: "1", Summary: "asked"})
		log.Record(ctx, audit.Event{Type: audit.ToolInvocation, ConversationID: "a", TurnID: "1", Summary: "called"})
		log.Record(ctx, audit.Event{Type: audit.ChatTurn, ConversationID: "b", TurnID: "2", Summary: "other"})
		team := access.Label{Visibility: access.Team}
		for _, step := range []struct {
			change func(*db.Tx) error
			want   string
		}{
			{func(tx *db.Tx) error { return log.Relabel(ctx, tx, "a", 1, access.PrivateTo(9)) }, "other Private asked "},
			{func(tx *db.Tx) error { return log.Relabel(ctx, tx, "a", 1, team) }, "other called asked "},
			{func(tx *db.Tx) error { return log.EraseInputs(ctx, tx, "a", 1, 2) }, "other Withheld asked "},
			{func(tx *db.Tx) error { return log.Erase(ctx, tx, "a") }, "other Withheld Withheld "},
		} {
			if err := d.Write(ctx, step.change); err != nil {
				t.Fatal(err)
			}
			events, _, err := log.List(ctx, access.Clearance{Level: access.LevelLeadership}, audit.Filter{Limit: 10})
			got := ""
			for _, e := range events {
				got += e.Summary + " "
			}
			if err != nil || got != step.want {
				t.Errorf("the log reads %q, %v; want %q", got, err, step.want)
			}
		}
	})
}
