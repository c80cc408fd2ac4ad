package obligation_test

import (
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/cabinet/cabinet/internal/app/apptest"
	"github.com/cabinet/cabinet/internal/llm/llmtest"
	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/store/people"
)

const (
	renewal   = "It renews for twelve (12) month terms unless either party gives written notice at least ninety (90) days before the end."
	delivery  = "Notices are deemed given two (2) Business Days after dispatch."
	shortened = `In Section 3, "ninety (90) days" is replaced by "seventy-five (75) days".`
)

var autumn = time.Date(2026, time.October, 1, 10, 0, 0, 0, time.UTC)

func upload(c *apptest.Cabinet, fields ...string) {
	c.Upload("Harbour MSA.md", "# Services Agreement\n\nThe Initial Term ends on March 31, 2027.\n"+renewal+"\n\n"+delivery, fields...).Want(http.StatusOK)
	c.Upload("Amendment 1.md", shortened+" All other terms stand.", fields...).Want(http.StatusOK)
}

func track(c apptest.Client) apptest.Object {
	return c.Do(http.MethodPost, "/obligations", apptest.Object{
		"document": "Harbour MSA.md", "quote": renewal, "ends": "2027-03-31", "notice": "90 days", "renews": "12 months", "amount": "$96,000",
	}).Want(http.StatusOK).Object()
}

func path(o apptest.Object) string { return fmt.Sprint("/obligations/", o["id"]) }

func TestAnAmendmentReplacesOnlyTheTermsThatItChanges(t *testing.T) {
	apptest.Each(t, apptest.Options{Now: autumn}, func(t *testing.T, c *apptest.Cabinet) {
		upload(c)
		first := track(c.Client)
		if again := track(c.Client); first["due"] != "2026-12-31" || again["id"] != first["id"] {
			t.Errorf("tracked twice, it is %v and then %v", first, again)
		}
		amended := c.Do(http.MethodPost, "/obligations", apptest.Object{
			"amends": first["id"], "document": "amendment 1.md", "quote": "“ninety (90) days” is replaced by\n“seventy-five (75) days”",
			"notice": "75 days", "delivery": "2 business days", "clauses": []apptest.Object{{"document": "Harbour MSA.md", "quote": delivery}},
		}).Want(http.StatusOK)
		apptest.Holds(t, amended.Body, `"due":"2027-01-15"`, `"send_by":"2027-01-13"`, `"amount":96000`, `"doubts":[]`, "written notice", "seventy-five")
		if all := c.Get("/obligations").Object()["obligations"].([]any); len(all) != 1 {
			t.Errorf("%d obligations, want 1", len(all))
		}
		apptest.Holds(t, c.Get("/app"+path(first)).Body, "15 January 2027", "written notice", "seventy-five")
		apptest.Holds(t, c.Get("/app/obligations").Body, "13 January 2027", "$96,000", "!Contracts not read yet")
	})
}

func TestTheyAreListedByDateWithTheirOwnersAndTheMoneyAtStake(t *testing.T) {
	c := apptest.Start(t, apptest.Options{Now: autumn})
	c.Join("Tess", access.RoleLeadership, people.Details{})
	upload(c)
	track(c.Client)
	c.Do(http.MethodPost, "/obligations", apptest.Object{
		"document": "Harbour MSA.md", "quote": delivery, "title": "First instalment", "ends": "2026-11-15", "amount": "$8,000", "owner": "Tess",
	}).Want(http.StatusOK)
	earlier, later, _ := strings.Cut(c.Get("/app/obligations").Body, "31 December 2026")
	apptest.Holds(t, earlier, "15 November 2026", "First instalment", "Tess", "$8,000")
	apptest.Holds(t, later, "$96,000", "!First instalment")
}

func TestAQuoteThatIsNotInTheDocumentIsRefused(t *testing.T) {
	c := apptest.Start(t, apptest.Options{Now: autumn})
	upload(c)
	for _, quote := range []string{strings.Replace(renewal, "ninety (90)", "sixty (60)", 1), shortened, "days", "", "0) days before the end"} {
		body := apptest.Object{"document": "Harbour MSA.md", "quote": quote, "ends": "2027-03-31", "notice": "60 days"}
		apptest.Holds(t, c.Do(http.MethodPost, "/obligations", body).Want(http.StatusBadRequest).Body, "word for word")
	}
	body := apptest.Object{"document": "Harbour MSA.md", "quote": "It renews … at least ninety (90) days", "ends": "2027-03-31", "notice": "60 days"}
	apptest.Holds(t, c.Do(http.MethodPost, "/obligations", body).Want(http.StatusOK).Body, "None of the quoted clauses says 60 days")
}

func TestItComesUpAheadRollsOnAndStopsWhenDone(t *testing.T) {
	c := apptest.Start(t, apptest.Options{Now: autumn})
	upload(c)
	o := track(c.Client)
	stages := func() (all []string) {
		for _, item := range c.App.Today.Facts(t.Context(), c.Owner).Due {
			if item.Kind == "obligation" {
				all = append(all, item.Stage)
			}
		}
		return all
	}
	var newsOn []string
	for last := ""; c.Clock.Now().Year() == 2026; c.Clock.Advance(24 * time.Hour) {
		if now := strings.Join(stages(), ""); now != last {
			newsOn, last = append(newsOn, c.Clock.Now().Format("Jan 2")), now
		}
	}
	if want := []string{"Nov 1", "Dec 1", "Dec 24", "Dec 31"}; !slices.Equal(newsOn, want) {
		t.Errorf("it is news on %v, want %v", newsOn, want)
	}
	c.Clock.Advance(330 * 24 * time.Hour)
	if got := c.Get(path(o)).Object(); got["ends"] != "2028-03-31" || got["due"] != "2028-01-01" || len(stages()) != 1 {
		t.Errorf("after the renewal it is %v", got)
	}
	c.Do(http.MethodPatch, path(o), apptest.Object{"done": true}).Want(http.StatusOK)
	if len(stages()) > 0 || len(c.Model.Requests()) > 0 {
		t.Errorf("when done it still comes up %d times, after %d model calls", len(stages()), len(c.Model.Requests()))
	}
}

func TestTheExecutiveOffersAndAPersonConfirms(t *testing.T) {
	call := llmtest.Call("contract_dates", llmtest.Args{"track": true, "obligations": []llmtest.Args{{
		"clauses": []llmtest.Args{{"document": "Harbour MSA.md", "quote": renewal}, {"document": "Amendment 1.md", "quote": shortened}},
		"terms":   llmtest.Args{"starts": "2025-04-01", "term": "24 months", "notice": "75 days"},
	}}})
	c := apptest.Scripted(t, apptest.Options{Now: autumn}, call, llmtest.Text("That waits for you."))
	upload(c)
	c.Upload("notes.md", "We shall talk about renewal soon.").Want(http.StatusOK)
	apptest.Holds(t, c.Get("/app/obligations").Body, "Contracts not read yet", `/app/documents/1"`, `/app/documents/2"`, `!/app/documents/3"`)

	held := c.Ask("s", "Track the Harbour contract.").Of("approval")[0]
	apptest.Holds(t, held["summary"].(string), "15 January 2027")
	apptest.Holds(t, c.Get("/obligations").Body, "!2027")
	c.Do(http.MethodPost, fmt.Sprint("/approvals/", held["id"]), apptest.Object{"decision": "approve"}).Want(http.StatusOK)
	c.Settle()
	apptest.Holds(t, c.Get("/obligations").Body, `"due":"2027-01-15"`, "written notice", "seventy-five")
}

func TestItFollowsItsContractsAudienceVersionsAndDeletion(t *testing.T) {
	c := apptest.Start(t, apptest.Options{Now: autumn})
	_, colleague := c.Join("Tess", access.RoleTeam, people.Details{})
	upload(c, "visibility", "team")
	o := track(c.Client)
	address, _ := url.Parse(colleague.Do(http.MethodPost, "/calendar", nil).Want(http.StatusOK).Object()["url"].(string))
	calendar := apptest.Client{T: t, URL: c.URL}
	apptest.Holds(t, calendar.Get(address.Path).Body, "DTSTART;VALUE=DATE:20261231", "Notice under Harbour MSA", "!written notice")
	colleague.Do(http.MethodPatch, path(o), apptest.Object{"done": true}).Want(http.StatusForbidden)

	const contract = "/documents/Harbour%20MSA.md"
	c.Do(http.MethodPatch, contract, apptest.Object{"visibility": "leadership"}).Want(http.StatusOK)
	colleague.Do(http.MethodGet, path(o), nil).Want(http.StatusNotFound)
	apptest.Holds(t, calendar.Get(address.Path).Body, "BEGIN:VCALENDAR", "!Harbour")
	c.Do(http.MethodPatch, path(o), apptest.Object{"owner": "Tess"}).Want(http.StatusBadRequest)
	colleague.Do(http.MethodPost, "/calendar", nil).Want(http.StatusOK)
	calendar.Do(http.MethodGet, address.Path, nil).Want(http.StatusNotFound)

	c.Upload("Harbour MSA.md", "# Services Agreement\n\nOther terms.").Want(http.StatusOK)
	apptest.Holds(t, c.Get(path(o)).Body, "has a newer version")
	apptest.Holds(t, c.Get(contract+"/deletion").Body, "Notice under Harbour MSA")
	c.Do(http.MethodDelete, contract, nil)
	c.Do(http.MethodGet, path(o), nil).Want(http.StatusNotFound)
}
