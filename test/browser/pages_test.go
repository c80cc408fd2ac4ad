package browser

import (
	"fmt"
	"net/http"
	"net/url"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/cabinet/cabinet/internal/app/apptest"
	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/store/people"
)

// A page is what the browser gets at an address.
type page struct {
	Path, HTML string
	Status     int
	Links      []struct {
		Path string
		Nav  bool
	}
}

func (b *tab) fetch(path string) page {
	b.t.Helper()
	return read[page](b, `fetch(%s).then(async (response) => {
		const HTML = await response.text(), links = new DOMParser().parseFromString(HTML, "text/html").querySelectorAll("a[href^='/app']");
		return {Path: %s, HTML, Status: response.status, Links: [...links].map((a) => ({
			Path: a.getAttribute("href").split("#")[0], Nav: a.matches(":is(.sidebar, .tabs, .steps, .conversations) a, ol.references a, .leads a"),
		}))};
	})`, path, path)
}

// crawl follows links from the first page and returns the pages that it finds. Of pages that show
// one thing each, such as an agent, it takes one of every kind. A link that leads nowhere fails the test.
func (b *tab) crawl() (pages []page) {
	b.t.Helper()
	queue, seen := []string{"/app"}, map[string]bool{"/app": true}
	for ; len(queue) > 0; queue = queue[1:] {
		p := b.fetch(queue[0])
		pages = append(pages, p)
		if p.Status != http.StatusOK {
			b.t.Errorf("%s: status %d", p.Path, p.Status)
		}
		for _, link := range p.Links {
			if kind := kindOf(link.Path); !seen[link.Path] && (link.Nav || !seen[kind]) {
				seen[link.Path], seen[kind], queue = true, seen[kind] || !link.Nav, append(queue, link.Path)
			}
		}
	}
	return pages
}

// kindOf is the same for the addresses of pages that differ only in what they show.
func kindOf(path string) string {
	u, _ := url.Parse(path)
	parts := strings.Split(u.Path, "/")
	return fmt.Sprint(parts[:min(len(parts)-1, 4)], len(parts))
}

func axeSource(t *testing.T) string {
	text, err := os.ReadFile("../../.ci/node_modules/axe-core/axe.min.js")
	if err != nil {
		t.Skip("axe-core is not installed: run npm install in .ci")
	}
	return string(text)
}

// audit fails the test for what axe-core finds serious on the page as it stands,
// for a control that only a pointer reaches, and for a page wider than its window.
func (b *tab) audit(axe, place string) {
	b.t.Helper()
	if !read[bool](b, `"axe" in window`) {
		b.do(chromedp.Evaluate[chromedp.Void](axe))
	}
	for _, finding := range read[[]string](b, `(await axe.run(all(":modal")[0] ?? document, {resultTypes: ["violations"]})).violations
		.filter((v) => ["serious", "critical"].includes(v.impact)).map((v) => v.id + ": " + v.nodes[0].html.slice(0, 200) + " " + v.nodes[0].failureSummary)`) {
		b.t.Errorf("%s: %s", place, finding)
	}
	// A label or a part of a control passes its click on.
	for _, control := range read[[]string](b, `shown("*").filter((e) => getComputedStyle(e).cursor === "pointer" ||
		e.matches("button, [data-ask], [data-open], [data-close], [data-copy], [data-whole], [data-source], [data-switch-theme]"))
		.filter((e) => { const c = e.closest("label")?.control ?? e.closest("a[href], button, summary, input, select"); return !c || c.tabIndex < 0 || !c.checkVisibility() })
		.map((e) => e.outerHTML.slice(0, 200))`) {
		b.t.Errorf("%s: Tab does not reach %s", place, control)
	}
	b.fits(place)
}

func (b *tab) fits(place string) {
	b.t.Helper()
	if read[bool](b, `document.documentElement.scrollWidth > innerWidth`) {
		b.t.Errorf("%s scrolls sideways", place)
	}
}

func TestEveryPageIsAccessible(t *testing.T) {
	axe := axeSource(t)
	b := signedIn(t, busyDemo(t).Client)
	found, built, markup := "", map[string]bool{}, regexp.MustCompile(`<\w+|class="[^"]*"`)
	for _, p := range b.crawl() {
		path := p.Path
		found += path + " "
		b.visit(path)
		b.audit(axe, path)
		b.plainSpoken(path, `document`)
		b.look(narrow, "dark")
		// Size and colour bring out nothing new in a page made of the same elements as an earlier one.
		if parts := fmt.Sprint(slices.Compact(slices.Sorted(slices.Values(markup.FindAllString(p.HTML, -1))))); built[parts] {
			b.fits(path + ", narrow")
		} else {
			built[parts] = true
			b.audit(axe, path+", narrow and dark")
		}
		if read[bool](b, `!!shown("[data-open]")[0] && (shown("[data-open]")[0].click(), true)`) {
			b.audit(axe, path+", its dialog")
		}
		b.look(wide, "light")
	}
	for _, page := range []string{
		"/app/alerts", "/app/decisions/decisions/", "/app/schedules/", "/app/workflows/start/", "/steps/", "/edit", "/app/settings/channels/",
		"/app/chat/", "/app/sources/", "/app/documents/review", "/app/company/people/", "/app/agents/skills/", "/app/audit/answers/", "/app/settings/tokens",
	} {
		if !strings.Contains(found, page) {
			t.Errorf("no link leads to %s", page)
		}
	}
}

func TestTheFirstRunAndEmptyPagesAreAccessible(t *testing.T) {
	axe := axeSource(t)
	c := start(t, apptest.Options{})
	b := open(t, c.URL)
	b.visit("/app")
	b.audit(axe, "the sign-in page")
	b.fill("Access token", c.Token)
	b.click("Sign in")
	b.click("Skip for now")
	b.see("Tell it about your company")
	for _, path := range []string{"/app/setup/books", "/app/setup", "/app/setup?way=other", "/app/setup/company", "/app/setup/form", "/app/setup/documents", "/app/documents", "/app/spend", "/app/nowhere"} {
		b.visit(path)
		b.audit(axe, path)
		b.plainSpoken(path, `document`)
	}
}

func TestATeamMemberSeesNothingOfLeaderships(t *testing.T) {
	c := busyDemo(t)
	c.Upload("handbook.md", "Everyone gets a ride along with a driver.", "visibility", "team").Want(http.StatusOK)
	secrets := []string{
		"board-memo", "financial-model.xlsx", "2,160,000", "2160000", "134,040", "Monthly burn", "Runway without Halden", "halden-terms", "Reporting script",
		"Hold both hires", "a rival has offered", "Cash check", "call Ruth Ellery",
	}
	b := signedIn(t, c.Client)
	owners := append(b.crawl(), b.fetch("/app/documents?q=cash+burn+Halden"), b.fetch("/app/chat?q=runway"))
	for _, secret := range secrets {
		if !slices.ContainsFunc(owners, func(p page) bool { return strings.Contains(p.HTML, secret) }) {
			t.Errorf("not even the owner sees %q", secret)
		}
	}

	_, member := c.Join("Tam Reyes", access.RoleTeam, people.Details{})
	b = signedIn(t, member)
	pages := b.crawl()
	for _, p := range owners {
		pages = append(pages, b.fetch(p.Path))
	}
	for _, p := range pages {
		for _, secret := range secrets {
			if strings.Contains(p.HTML, secret) {
				t.Errorf("%s shows %q", p.Path, secret)
			}
		}
	}
	b.visit("/app/documents")
	b.see("handbook.md")
	if nav := read[string](b, `all("#nav")[0].innerText`); strings.Contains(nav, "Oversight") {
		t.Errorf("the navigation offers %q", nav)
	}
	b.visit("/app/audit")
	b.see("This page is for leadership")
}
