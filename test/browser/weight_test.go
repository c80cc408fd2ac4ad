package browser

import (
	"context"
	"flag"
	"fmt"
	"html"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/cabinet/cabinet/internal/app/apptest"
	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/platform/audit"
	"github.com/cabinet/cabinet/internal/platform/db"
	"github.com/cabinet/cabinet/internal/store/document"
	"github.com/cabinet/cabinet/internal/store/memory"
	"github.com/cabinet/cabinet/internal/work/alert"
)

const heaviest = 150_000 // bytes

var rows = flag.Int("rows", 10_000, "how many documents, decisions and audit rows BenchmarkPages stores")

// assetBytes adds up the stylesheet, the icon and the scripts, as an empty cache has to fetch them.
func assetBytes(c *apptest.Cabinet) (total int) {
	const link = `(?:"/app/assets/\w+|"\.)/([\w.]+)"`
	page := c.Get("/app/chat").Body
	folder, links := path.Dir(regexp.MustCompile(`/app/assets/[^"]+`).FindString(page)), regexp.MustCompile(link)
	for queue, seen := []string{page}, map[string]bool{}; len(queue) > 0; queue = queue[1:] {
		for _, found := range links.FindAllStringSubmatch(queue[0], -1) {
			if !seen[found[1]] {
				content := c.Get(folder + "/" + found[1]).Body
				seen[found[1]], total, queue = true, total+len(content), append(queue, content)
			}
		}
	}
	return total
}

// crowd stores so many documents, decisions and audit rows. The decisions are ten a day, up to now.
func crowd(c *apptest.Cabinet, n int) {
	ctx, by, label := context.Background(), c.Owner.Clearance(), access.Label{Visibility: access.Team, OwnerID: c.Owner.ID}
	err := c.App.DB.Write(ctx, func(tx *db.Tx) error {
		for i := range n {
			c.App.Audit.RecordTx(ctx, tx, audit.Event{Type: audit.ToolInvocation, Actor: "executive", Summary: fmt.Sprint("Sent the renewal notice to customer ", i)})
			if _, _, err := c.App.Memory.SaveTx(ctx, tx, by, memory.Memory{
				Kind: memory.Decision, Domain: "finance", Label: label, CreatedAt: c.Clock.Now().Add(time.Duration(i-n) * 144 * time.Minute),
				Summary: fmt.Sprint("Renew customer ", i, " for two years at the present price"), Rationale: "They pay on time, and a longer term is worth more than a rise.",
			}); err != nil {
				return err
			}
		}
		return nil
	})
	for i := 0; i < n && err == nil; i++ {
		text := fmt.Sprintf("# Contract %d\n\nCustomer %[1]d pays $%d a month, and may give notice of 60 days.", i, 900+i)
		_, err = c.App.Documents.Put(alert.OldNews(ctx), by, document.Upload{Name: fmt.Sprint("contract-", i, ".md"), Data: []byte(text)})
	}
	if err != nil {
		c.T.Fatal(err)
	}
}

// listings returns the addresses in the navigation, the tabs under each, and one page of each thing that they list.
func listings(c *apptest.Cabinet) []string {
	links, tabs := regexp.MustCompile(`<a [^>]*href="(/app[^"]*)"`), regexp.MustCompile(`(?s)<nav [^>]*class="(?:tabs|sidebar)".*?</nav>`)
	paths, seen := []string{"/app"}, map[string]bool{"/app": true}
	for i := 0; i < len(paths); i++ {
		page := c.Get(paths[i]).Body
		navigation := strings.Join(tabs.FindAllString(page, -1), "")
		for _, found := range links.FindAllStringSubmatch(page, -1) {
			link, main := html.UnescapeString(found[1]), strings.Contains(navigation, found[0])
			if !seen[link] && (main || !seen[kindOf(link)]) {
				seen[link], seen[kindOf(link)], paths = true, seen[kindOf(link)] || !main, append(paths, link)
			}
		}
	}
	return append(paths, "/app/documents?q=notice", "/app/audit?q=customer+99", "/app/documents?page=200", "/app/decisions?page=400", "/app/audit?page=200")
}

func TestNoPageIsHeavyWhenItsListIsFull(t *testing.T) {
	c := busyDemo(t)
	crowd(c, 60)
	assets := assetBytes(c)
	for _, path := range listings(c) {
		if size := assets + len(c.Get(path).Body); size > heaviest {
			t.Errorf("%s weighs %d bytes", path, size)
		}
	}
}

// BenchmarkPages times each page from request to last byte, and weighs it with all its assets, uncompressed.
func BenchmarkPages(b *testing.B) {
	c := busyDemo(b)
	crowd(c, *rows)
	c.Settle()
	assets := assetBytes(c)
	for _, path := range listings(c) {
		b.Run(strings.ReplaceAll(path[1:], "/", "_"), func(b *testing.B) {
			size := 0
			for b.Loop() {
				size = len(c.Get(path).Body)
			}
			b.ReportMetric(float64(assets+size)/1000, "KB")
		})
	}
}

// BenchmarkDrawing reports Chromium's median time from the start of a navigation to the first paint, with the assets in its cache.
// The one line of /ready shows what the browser takes by itself.
func BenchmarkDrawing(b *testing.B) {
	c := busyDemo(b)
	crowd(c, *rows)
	c.Settle()
	browser := signedIn(b, c.Client)
	for _, path := range []string{"/ready", "/app", "/app/chat", "/app/documents", "/app/decisions", "/app/audit", "/app/architecture"} {
		b.Run(strings.ReplaceAll(path[1:], "/", "_"), func(b *testing.B) {
			var painted []float64
			for b.Loop() {
				browser.visit(path)
				browser.until(`performance.getEntriesByName("first-contentful-paint").length > 0`)
				painted = append(painted, read[float64](browser, `performance.getEntriesByName("first-contentful-paint")[0].startTime`))
			}
			slices.Sort(painted)
			b.ReportMetric(painted[len(painted)/2], "ms/paint")
		})
	}
}
