package test

import (
	"fmt"
	"maps"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/cabinet/cabinet/internal/app/apptest"
	"github.com/cabinet/cabinet/internal/gateway/api"
	"github.com/cabinet/cabinet/internal/work/sync/synctest"
)

// A sourceKind is a source as the contract suite drives it.
type sourceKind struct {
	name  string
	start func(t *testing.T) synctest.Remote
	// many items fill several pages.
	many int
	// midway is how many requests into a run of many new items its middle is.
	midway int
	// eachIsAFile says that every item is a document, and not a row of the only one.
	eachIsAFile bool
	// knows reports whether Cabinet has a word from the source. Unset means by searching.
	knows func(p *product, word string) bool
}

var sourceKinds = []sourceKind{
	{name: "folder", many: 40, eachIsAFile: true, start: func(t *testing.T) synctest.Remote { return synctest.NewFolder(t) }},
	{name: "address", many: 200, midway: 1, start: func(t *testing.T) synctest.Remote { return synctest.NewAddress(t) }},
	{name: "drive", many: 30, midway: 25, eachIsAFile: true, start: func(t *testing.T) synctest.Remote { return synctest.NewDrive(t) }},
	{name: "stripe", many: 230, midway: 1, start: func(t *testing.T) synctest.Remote { return synctest.NewStripe(t, time.Now()) }},
	{name: "calendar", many: 20, knows: hasMeeting, start: func(t *testing.T) synctest.Remote { return synctest.NewCalendar(t) }},
}

func hasMeeting(p *product, word string) bool {
	return strings.Contains(p.Get("/today").Want(http.StatusOK).Body, word)
}

// A contract is one source on one server. Its steps build on each other.
type contract struct {
	sourceKind
	*product
	remote synctest.Remote
	items  int // that have ever been put
}

func TestEverySourceKeepsTheContract(t *testing.T) {
	for _, kind := range sourceKinds {
		t.Run(kind.name, func(t *testing.T) {
			c := &contract{sourceKind: kind, remote: kind.start(t)}
			c.add(3)
			settings := map[string]any{"alerts.enabled": true}
			maps.Copy(settings, c.remote.Settings("it"))
			c.product = install(t, apptest.NothingToKeep, settings).serve()
			for _, step := range []struct {
				name string
				run  func(*testing.T)
			}{
				{"first run", c.firstRun},
				{"no change", c.noChange},
				{"a change", c.change},
				{"a removal", c.removal},
				{"paging", c.paging},
				{"a rate limit", c.rateLimit},
				{"a revoked key", c.revoked},
				{"kill -9", c.killed},
			} {
				if !t.Run(step.name, step.run) {
					return
				}
			}
		})
	}
}

// wordOf returns a word of letters that no other item has, and that no stemmer shortens.
func wordOf(item int) string {
	const letters = "bcdfghjkmp"
	return fmt.Sprintf("zo%co%co%cox", letters[item/100%10], letters[item/10%10], letters[item%10])
}

func (c *contract) add(count int) {
	for range count {
		c.remote.Put(c.items, wordOf(c.items))
		c.items++
	}
}

func (c *contract) sync(t *testing.T, want string) (source api.SyncSource) {
	t.Helper()
	c.Do(http.MethodPost, "/sync/it", nil).Want(http.StatusOK).Into(&source)
	if string(source.State) != want {
		t.Fatalf("state = %s (%s), want %s", source.State, source.Error, want)
	}
	return source
}

func (c *contract) expect(t *testing.T, want bool, words ...string) {
	t.Helper()
	for _, word := range words {
		var got bool
		if c.knows != nil {
			got = c.knows(c.product, word)
		} else {
			got = strings.Contains(c.Get("/search?q="+word).Want(http.StatusOK).Body, word)
		}
		if got != want {
			t.Errorf("Cabinet has %s: %v, want %v", word, got, want)
		}
	}
}

// stored counts the documents, their versions, and those that have gone.
func (c *contract) stored() (documents, versions, gone int) {
	var list struct{ Documents []api.Document }
	c.Get("/documents").Want(http.StatusOK).Into(&list)
	for _, d := range list.Documents {
		versions += int(d.Version)
		if d.Gone {
			gone++
		}
	}
	return len(list.Documents), versions, gone
}

// expectAll checks that the last many items have arrived, and that no file was stored twice.
func (c *contract) expectAll(t *testing.T) {
	t.Helper()
	for item := c.items - c.many; item < c.items; item++ {
		c.expect(t, true, wordOf(item))
	}
	documents, versions, gone := c.stored()
	if c.eachIsAFile && (documents != c.items || versions != c.items+1 || gone != 1) || !c.eachIsAFile && documents > 1 {
		t.Errorf("%d items gave %d documents in %d versions, of which %d have gone", c.items, documents, versions, gone)
	}
}

func (c *contract) firstRun(t *testing.T) {
	source := c.sync(t, "ok")
	c.expect(t, true, wordOf(0), wordOf(1), wordOf(2))
	if source.LastSuccess == "" || source.NextRun <= source.LastSuccess || source.Visibility != "leadership" {
		t.Errorf("source = %+v", source)
	}
}

func (c *contract) noChange(t *testing.T) {
	_, before, _ := c.stored()
	source := c.sync(t, "ok")
	if _, after, _ := c.stored(); after != before || source.Read != 0 {
		t.Errorf("versions went from %d to %d, with %d files read", before, after, source.Read)
	}
	if calls := len(c.model.Requests()); calls != 0 {
		t.Errorf("the first run and one without a change called the model %d times", calls)
	}
}

func (c *contract) change(t *testing.T) {
	documents, versions, _ := c.stored()
	c.remote.Put(0, "quokka")
	c.sync(t, "ok")
	c.expect(t, true, "quokka", wordOf(1))
	c.expect(t, false, wordOf(0))
	if nowDocuments, nowVersions, _ := c.stored(); nowDocuments != documents || documents > 0 && nowVersions != versions+1 {
		t.Errorf("%d documents in %d versions became %d in %d", documents, versions, nowDocuments, nowVersions)
	}
}

func (c *contract) removal(t *testing.T) {
	documents, _, _ := c.stored()
	c.remote.Remove(1)
	c.sync(t, "ok")
	c.expect(t, false, wordOf(1))
	c.expect(t, true, wordOf(2))
	if now, _, gone := c.stored(); now != documents || c.eachIsAFile && gone != 1 {
		t.Errorf("%d documents became %d, of which %d have gone", documents, now, gone)
	}
}

func (c *contract) paging(t *testing.T) {
	c.add(c.many)
	c.sync(t, "ok")
	c.expectAll(t)
}

func (c *contract) rateLimit(t *testing.T) {
	server := c.remote.Service()
	if server == nil {
		return // a folder has none
	}
	c.add(c.many)
	server.LimitAfter(c.midway)
	before := server.Requests()
	source := c.sync(t, "failed")
	next, _ := time.Parse(time.RFC3339, source.NextRun)
	last, _ := time.Parse(time.RFC3339, source.LastRun)
	if made := server.Requests() - before; made != c.midway+1 || next.Sub(last) < synctest.RetryAfter*time.Second {
		t.Errorf("it made %d requests of %d allowed, and waits %v", made, c.midway, next.Sub(last))
	}
	c.expect(t, true, wordOf(2))
	server.Unlimit()
	c.sync(t, "ok")
	c.expectAll(t)
}

func (c *contract) revoked(t *testing.T) {
	_, versions, gone := c.stored()
	c.remote.Revoke(true)
	source := c.sync(t, "failed")
	c.expect(t, true, wordOf(2))
	if _, nowVersions, nowGone := c.stored(); nowVersions != versions || nowGone != gone || source.LastSuccess == "" {
		t.Errorf("a failed run left %d versions of %d, and %d gone of %d", nowVersions, versions, nowGone, gone)
	}
	doctor, _ := c.Command("doctor").Output()
	listed := c.run("sync")
	for _, shown := range []string{string(doctor), listed, c.Get("/app/documents/sources/named/it").Want(http.StatusOK).Body} {
		apptest.Holds(t, shown, source.Error[:20])
	}
	shown := string(doctor) + listed + c.Get("/sync").Body + c.Get("/settings/sync").Body + c.Get("/documents").Body
	apptest.MustHold(t, "what is shown", shown, false, c.remote.Secrets()...)
	c.remote.Revoke(false)
	c.sync(t, "ok")
}

func (c *contract) killed(t *testing.T) {
	before, _, _ := c.stored()
	c.add(c.many)
	server, dead := c.remote.Service(), make(chan struct{})
	kill := func() {
		c.server.Kill()
		close(dead)
	}
	if server != nil {
		server.InterruptAfter(c.midway, kill)
	}
	run := c.Command("sync", "it")
	if err := run.Start(); err != nil {
		t.Fatal(err)
	}
	if server == nil {
		apptest.Until(t, "the first new file", func() bool {
			documents, _, _ := c.stored()
			return documents > before
		})
		kill()
	}
	<-dead
	_ = run.Wait() // it has lost its server
	c.serve()
	apptest.Until(t, "the run to go on unasked", func() bool {
		var list api.SyncSources
		c.Get("/sync").Into(&list)
		return !list.Sources[0].Running
	})
	c.expectAll(t)
}
