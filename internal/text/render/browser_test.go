package render_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
)

func TestAFigureInTheSavedHTMLOpensItsEvidenceOffline(t *testing.T) {
	saved, data := file(t, sample(t, "update"), "update", "html")
	wantNone(t, string(data), "<script", "<link", `src="http`, "@import", "url(")

	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(program(t, "chromium", "chromium")),
		chromedp.Flag("no-sandbox", os.Getuid() == 0), chromedp.WSURLReadTimeout(2*time.Minute),
		chromedp.WindowSize(1100, 900),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND"), chromedp.Flag("no-proxy-server", true))
	allocator, release := chromedp.NewExecAllocator(context.Background(), options...)
	defer release()
	ctx, cancel := chromedp.NewContext(allocator)
	defer cancel()
	ctx, stop := context.WithTimeout(ctx, 3*time.Minute)
	defer stop()

	do := func(actions ...chromedp.Action[chromedp.Void]) {
		t.Helper()
		if err := chromedp.Do(ctx, actions...); err != nil {
			t.Fatal(err)
		}
	}
	read := func(expression string) string {
		t.Helper()
		value, err := chromedp.Run(ctx, chromedp.Evaluate[string](expression))
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
	const shown = `[...document.querySelectorAll(".evidence")]
		.filter((e) => e.checkVisibility()).map((e) => e.innerText).join()`

	do(chromedp.Navigate("file://" + filepath.ToSlash(saved)))
	for figure, want := range map[string][]string{
		"$146,350":     {"Total Income", "October 2026", books, "10 November 2026"},
		"17 months":    {"Cash divided by the month's loss", "$2,270,762"},
		"75 days":      {"seventy-five (75) days", "NW Amendment 1 signed.docx"},
		"$1.9 million": {"No source was found"},
	} {
		if open := read(shown); open != "" {
			t.Fatalf("evidence is open before a click: %s", open)
		}
		id := read(fmt.Sprintf(`[...document.querySelectorAll(".figure")].find((e) => e.textContent === %q)
			.getAttribute("popovertarget")`, figure))
		do(chromedp.Click(chromedp.CSS(`.figure[popovertarget="` + id + `"]`)))
		wantAll(t, read(shown), want...)
		do(chromedp.Click(chromedp.CSS("#" + id + " .close")))
	}
	if asked := read(`performance.getEntriesByType("resource").map((e) => e.name).join()`); asked != "" {
		t.Errorf("the page asked for %s", asked)
	}
}
