package publish_test

import (
	"fmt"
	"net/http"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/cabinet/cabinet/internal/app/apptest"
	"github.com/cabinet/cabinet/internal/gateway/api"
	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/store/people"
	"github.com/cabinet/cabinet/internal/work/publish/proof"
)

func TestARecipientGetsOnlyTheCellsAndSentencesThatWereUsed(t *testing.T) {
	apptest.Each(t, apptest.Options{}, func(t *testing.T, c *apptest.Cabinet) {
		route := memo(c)
		apptest.Holds(t, get(c.Client, route).AuthorNotes, "NOTEMARKER")
		_, open := link(c.Client, route)
		check := func(format, content string) {
			apptest.Holds(t, format+": "+content, hidden...)
			if id := regexp.MustCompile(`\bS\d+\b`).FindString(content); id != "" {
				t.Errorf("the %s has the id %s", format, id)
			}
			if format != "xlsx" { // which has the tables only
				apptest.Holds(t, format+": "+content, "costs.csv", "The fee is $48,750 a year.", "3 March 2025", "3 rows", "!Alder")
				apptest.Holds(t, format+": "+strings.ToLower(content), "revenue, october 2026 minus hosting", "untraced")
			}
		}
		eachExport(t, c, route, check)
		check("link", contentOf(t, c, "html", []byte(open().Want(http.StatusOK).Body)))
	})
}

// pieceOf returns the key of the evidence that holds some words.
func pieceOf(c apptest.Client, route, words string) string {
	c.T.Helper()
	var list struct{ Pieces []proof.Piece }
	c.Get(route + "/evidence").Into(&list)
	for _, piece := range list.Pieces {
		if strings.Contains(fmt.Sprint(piece.Evidence.Quote, piece.Evidence.Cell, piece.Evidence.Aggregate), words) {
			return piece.Key
		}
	}
	c.T.Fatalf("no evidence has %q: %+v", words, list.Pieces)
	return ""
}

func TestTheSenderWithholdsEvidenceAndIncludesRows(t *testing.T) {
	c := apptest.Start(t, apptest.Options{})
	route := memo(c)
	_, earlier := link(c.Client, route)
	apptest.Holds(t, earlier().Body, "23,960")
	for words, change := range map[string]string{"23,960": "withheld", "6,785": "with_rows"} {
		body := apptest.Object{"key": pieceOf(c.Client, route, words), change: true}
		c.Do(http.MethodPatch, route+"/evidence", body).Want(http.StatusNoContent)
	}
	eachExport(t, c, route, func(format, content string) { apptest.Holds(t, format+content, "!23,960", "!23960", "!BILLMARKER") })
	_, later := link(c.Client, route)
	apptest.Holds(t, later().Body, "Alder", "Cedar", "!23,960")
	apptest.Holds(t, earlier().Body, "!Alder", "!23,960")
	if preview := c.Get("/app" + route + "/preview").Body; preview != later().Body {
		t.Error("the preview is not what the link shows")
	}
	c.Do(http.MethodPatch, route+"/evidence", apptest.Object{"withheld": true}).Want(http.StatusNoContent)
	apptest.Holds(t, later().Body, "146,350", "!costs.csv", "!terms.md", "!Alder")
}

func TestALinkIsFrozenCountedAndEnds(t *testing.T) {
	apptest.Each(t, apptest.Options{}, func(t *testing.T, c *apptest.Cabinet) {
		route := create(c.Client, apptest.Object{"content": "# Plan\n\nThe first text."})
		revoked, openRevoked := link(c.Client, route)
		_, openExpiring := link(c.Client, route)
		call(c.Client, http.MethodPut, route, apptest.Object{"content": "# Plan\n\nThe second text."})
		apptest.Holds(t, openRevoked().Body+openRevoked().Body, "first text", "!second text")
		apptest.Holds(t, revoked.Warning, "no public address")
		var list struct{ Links []api.DeliverableLink }
		c.Get(route + "/links").Into(&list)
		if len(list.Links) != 2 || list.Links[1].Openings != 2 || list.Links[1].URL != "" {
			t.Errorf("links = %+v", list.Links)
		}
		if secret := revoked.URL[strings.LastIndex(revoked.URL, "/")+1:]; strings.Contains(apptest.StoredText(c), secret) {
			t.Error("the link's secret is stored")
		}

		c.Do(http.MethodDelete, fmt.Sprint(route, "/links/", revoked.ID), nil).Want(http.StatusNoContent)
		apptest.Holds(t, openRevoked().Want(http.StatusNotFound).Body, "!Plan", "!text.")
		openExpiring().Want(http.StatusOK)
		c.Clock.Advance(30*24*time.Hour + time.Minute)
		apptest.Holds(t, openExpiring().Want(http.StatusNotFound).Body, "!Plan", "!text.")

		_, openDeleted := link(c.Client, route)
		c.Do(http.MethodDelete, route, nil).Want(http.StatusNoContent)
		openDeleted().Want(http.StatusNotFound)
	})
}

func TestRestrictingOrDeletingASourceTakesItsEvidenceOutOfLiveLinks(t *testing.T) {
	apptest.Each(t, apptest.Options{}, func(t *testing.T, c *apptest.Cabinet) {
		route := memo(c)
		_, open := link(c.Client, route)
		share := func(name string, visibility access.Visibility) {
			c.Do(http.MethodPatch, "/documents/"+name, apptest.Object{"visibility": visibility}).Want(http.StatusOK)
		}
		share("bills.csv", access.Leadership)
		share("costs.csv", access.Leadership)
		apptest.Holds(t, open().Body, "6,785", "terms.md", "!bills.csv", "!costs.csv", "!23,960")
		share("costs.csv", access.Team)
		apptest.Holds(t, open().Body, "costs.csv", "23,960")

		c.Do(http.MethodDelete, "/documents/costs.csv", nil).Want(http.StatusOK)
		apptest.Holds(t, open().Want(http.StatusOK).Body, "146,350", "terms.md", "!costs.csv", "!23,960")
		apptest.Holds(t, c.Get(route).Body, "deleted_source", "!23960")
	})
}

func TestALinkEndsWhenItsMakerMayNoLongerReadTheDeliverable(t *testing.T) {
	c := apptest.Start(t, apptest.Options{})
	sam, asSam := c.Join("Sam", access.RoleTeam, people.Details{})
	route := create(asSam, apptest.Object{"title": "Plan"})
	c.Do(http.MethodGet, route, nil).Want(http.StatusNotFound)
	c.Do(http.MethodPost, route+"/links", nil).Want(http.StatusNotFound)
	_, open := link(asSam, route)
	open().Want(http.StatusOK)
	if err := c.App.People.Archive(t.Context(), sam.ID); err != nil {
		t.Fatal(err)
	}
	open().Want(http.StatusNotFound)
}
