package people_test

import (
	"errors"
	"log/slog"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/jonboulle/clockwork"

	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/platform/config"
	"github.com/cabinet/cabinet/internal/platform/db"
	"github.com/cabinet/cabinet/internal/platform/db/dbtest"
	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/store/people"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func failure[T any](_ T, err error) error { return err }

func expect(t *testing.T, what string, err, kind error) {
	t.Helper()
	if !errors.Is(err, kind) {
		t.Errorf("%s: got %v, want %v", what, err, kind)
	}
}

func ben() people.Person {
	return people.Person{Name: "Ben", Details: people.Details{Email: "Ben@Acme.example", Channels: map[string]string{"slack": "U1"}}}
}

func TestThereIsOneOwnerForGood(t *testing.T) {
	dbtest.Each(t, func(t *testing.T, d *db.DB) {
		s, ctx := people.NewStore(d, clockwork.NewFakeClock()), t.Context()
		var group sync.WaitGroup
		for range 6 {
			group.Go(func() { expect(t, "first need", failure(s.Owner(ctx)), nil) })
		}
		group.Wait()
		owner := must(s.Owner(ctx))
		if all := must(s.List(ctx, owner.Clearance(), people.Filter{})); len(all) != 1 {
			t.Errorf("the roster is %v", all)
		}
		expect(t, "archiving", s.Archive(ctx, owner.ID), fault.ErrConflict)
		expect(t, "demoting", failure(s.Update(ctx, owner.ID, func(p *people.Person) error { p.Role = access.RoleTeam; return nil })), fault.ErrConflict)
		expect(t, "a second", failure(s.Create(ctx, people.Person{Name: "Two", Role: access.RoleOwner})), fault.ErrConflict)
	})
}

func TestAnAddressBelongsToOnePersonUntilTheyAreArchived(t *testing.T) {
	dbtest.Each(t, func(t *testing.T, d *db.DB) {
		s, ctx := people.NewStore(d, clockwork.NewFakeClock()), t.Context()
		p, owner := must(s.Create(ctx, ben())), must(s.Owner(ctx))
		token := must(s.IssueToken(ctx, p.ID, "", 0))
		if must(s.ByEmail(ctx, " ben@acme.EXAMPLE")).ID != p.ID || must(s.ByChannel(ctx, "slack", "U1")).ID != p.ID {
			t.Error("Ben was not found")
		}
		expect(t, "his address again", failure(s.Create(ctx, ben())), fault.ErrConflict)
		expect(t, "linking his id", s.Link(ctx, owner.ID, "slack", "U1"), fault.ErrConflict)

		contact := must(s.Create(ctx, people.Person{Name: "Guest", Role: access.RoleContact}))
		expect(t, "giving a contact an id", s.Link(ctx, contact.ID, "telegram", "77"), nil)
		if contact.Clearance().Level != access.LevelNone || len(must(s.List(ctx, p.Clearance(), people.Filter{Contacts: true}))) != 2 {
			t.Error("a contact sees nothing and is hidden from the team")
		}
		expect(t, "linking a contact's id", s.Link(ctx, p.ID, "telegram", "77"), nil)
		if must(s.ByChannel(ctx, "telegram", "77")).ID != p.ID {
			t.Error("the id did not move")
		}

		expect(t, "archiving", s.Archive(ctx, p.ID), nil)
		expect(t, "his id", failure(s.ByChannel(ctx, "slack", "U1")), fault.ErrNotFound)
		expect(t, "his token", failure(s.ByToken(ctx, token.Secret)), fault.ErrNotFound)
		expect(t, "a new token", failure(s.IssueToken(ctx, p.ID, "", 0)), fault.ErrConflict)
		expect(t, "his address for another", failure(s.Create(ctx, ben())), nil)
		if c := must(s.Get(ctx, p.ID)).Clearance(); c != (access.Clearance{}) {
			t.Errorf("archived, he has %v", c)
		}
	})
}

func TestTokens(t *testing.T) {
	dbtest.Each(t, func(t *testing.T, d *db.DB) {
		clock := clockwork.NewFakeClock()
		s, ctx := people.NewStore(d, clock), t.Context()
		p := must(s.Create(ctx, ben()))
		api, session := must(s.IssueToken(ctx, p.ID, "laptop", 0)), must(s.IssueSession(ctx, p.ID, people.Origin{}))
		link, late := must(s.IssueLink(ctx, p.ID, people.Origin{})), must(s.IssueLink(ctx, p.ID, people.Origin{}))
		redeem := func(secret string) error {
			_, _, err := s.Redeem(ctx, secret)
			return err
		}
		stored := strings.Join(must(db.All(ctx, d, db.Column[string], `SELECT digest || name FROM tokens`)), " ")
		if strings.Contains(stored, api.Secret[4:]) || must(s.Tokens(ctx, p.ID))[0].Secret != "" {
			t.Error("a secret was stored")
		}
		expect(t, "a link as a token", failure(s.ByToken(ctx, link.Secret)), fault.ErrNotFound)
		expect(t, "a token as a link", redeem(api.Secret), fault.ErrNotFound)
		expect(t, "a link", redeem(link.Secret), nil)
		expect(t, "a link twice", redeem(link.Secret), fault.ErrNotFound)
		clock.Advance(time.Hour)
		expect(t, "an old link", redeem(late.Secret), fault.ErrNotFound)
		expect(t, "a session", failure(s.ByToken(ctx, session.Secret)), nil)
		clock.Advance(people.SessionLife)
		expect(t, "an old session", failure(s.ByToken(ctx, session.Secret)), fault.ErrNotFound)
		expect(t, "revoking another's", s.Revoke(ctx, must(s.Owner(ctx)).ID, api.ID), fault.ErrNotFound)
		expect(t, "an old API token", failure(s.ByToken(ctx, api.Secret)), nil)
		expect(t, "revoking", s.Revoke(ctx, p.ID, api.ID), nil)
		expect(t, "a revoked token", failure(s.ByToken(ctx, api.Secret)), fault.ErrNotFound)
	})
}

func TestWhatATokenLedToEndsWithIt(t *testing.T) {
	dbtest.Each(t, func(t *testing.T, d *db.DB) {
		clock := clockwork.NewFakeClock()
		s, ctx := people.NewStore(d, clock), t.Context()
		p := must(s.Create(ctx, ben()))
		signIn := func(with people.Token) people.Token {
			return must(s.IssueSession(ctx, p.ID, must(s.OriginOf(ctx, with.Secret))))
		}
		leaked, brief := must(s.IssueToken(ctx, p.ID, "", 0)), must(s.IssueToken(ctx, p.ID, "", time.Hour))
		first, other, old := signIn(leaked), signIn(brief), signIn(brief)
		second := signIn(first)
		link := must(s.IssueLink(ctx, p.ID, must(s.OriginOf(ctx, second.Secret))))
		must(d.Exec(ctx, `UPDATE tokens SET origin = '' WHERE id = $1`, old.ID))
		expect(t, "signing out in between", s.SignOut(ctx, first.Secret), nil)

		expect(t, "revoking", s.Revoke(ctx, p.ID, leaked.ID), nil)
		expect(t, "a session two steps on", failure(s.ByToken(ctx, second.Secret)), fault.ErrNotFound)
		expect(t, "its link", failure(s.ByLink(ctx, link.Secret)), fault.ErrNotFound)
		expect(t, "a session of unknown origin", failure(s.ByToken(ctx, old.Secret)), fault.ErrNotFound)
		expect(t, "another token's session", failure(s.ByToken(ctx, other.Secret)), nil)
		clock.Advance(2 * time.Hour)
		expect(t, "that session, after its token", failure(s.ByToken(ctx, other.Secret)), fault.ErrNotFound)
	})
}

func TestUsersInTheSettingsFeedTheRoster(t *testing.T) {
	dbtest.Each(t, func(t *testing.T, d *db.DB) {
		s, ctx := people.NewStore(d, clockwork.NewFakeClock()), t.Context()
		var settings *config.Settings
		set := func(text string) { settings = must(config.Parse([]byte(text), nil)) }
		s.Follow(func() *config.Settings { return settings }, slog.New(slog.DiscardHandler))
		known := must(s.Create(ctx, ben()))

		set(`{"users.owner.channelIds.telegram": 11, "users.owner.displayName": "Ana", "users.b.channelIds.slack": "U1", "users.cy.channelIds.telegram": "22"}`)
		ana, cy := must(s.ByChannel(ctx, "telegram", "11")), must(s.ByChannel(ctx, "telegram", "22"))
		if ana.Role != access.RoleOwner || ana.Name != "Ana" || cy.Role != access.RoleTeam || must(s.ByHandle(ctx, "b")).ID != known.ID {
			t.Fatalf("got %+v and %+v", ana, cy)
		}
		must(s.Update(ctx, cy.ID, func(p *people.Person) error { p.Name, p.Role = "Cy Park", access.RoleLeadership; return nil }))

		set(`{"users.owner.displayName": "Ana", "users.cy.channelIds.telegram": 11}`)
		if p := must(s.ByChannel(ctx, "telegram", "11")); p.Name != "Cy Park" || p.Role != access.RoleLeadership {
			t.Errorf("a moved id leads to %+v", p)
		}
		expect(t, "the old id", failure(s.ByChannel(ctx, "telegram", "22")), fault.ErrNotFound)
		if !must(s.Get(ctx, known.ID)).Archived {
			t.Error("a removed user kept their access")
		}

		expect(t, "archiving", s.Archive(ctx, cy.ID), nil)
		set(`{"users.cy.channelIds.telegram": 11}`)
		expect(t, "archived though listed", failure(s.ByChannel(ctx, "telegram", "11")), fault.ErrNotFound)
	})
}
