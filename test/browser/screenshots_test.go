//go:build optin

package browser

import (
	"flag"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
)

var only = flag.String("pages", "", "a pattern for the addresses of which TestScreenshots takes pictures")

func TestScreenshots(t *testing.T) {
	if *folder == "" {
		t.Skip("give a folder with -screenshots")
	}
	b := signedIn(t, busyDemo(t).Client)
	b.must(os.MkdirAll(*folder, 0o755))
	state := ""
	wanted, unsafe := regexp.MustCompile(*only), regexp.MustCompile(`\W+`)
	save := func(name string) {
		picture, err := chromedp.Run(b.ctx, chromedp.CaptureScreenshot())
		b.must(err)
		b.must(os.WriteFile(filepath.Join(*folder, name+".png"), picture, 0o644))
	}
	take := func(path string, show func()) {
		if !wanted.MatchString(state + path) {
			return
		}
		for size, s := range map[string]screen{"wide": wide, "narrow": narrow} {
			b.look(s, "light")
			show()
			for _, scheme := range []string{"light", "dark"} {
				b.look(screen{s.width, min(read[int64](b, `document.documentElement.scrollHeight`), 4000)}, scheme)
				save(strings.Join([]string{size, scheme, unsafe.ReplaceAllString((state + path)[1:], "-")}, "-"))
			}
		}
		b.look(wide, "light")
	}
	tour := func(paths ...string) {
		for _, p := range b.crawl() {
			paths = append(paths, p.Path)
		}
		for _, path := range paths {
			take(path, func() { b.visit(path) })
		}
	}
	tour("/app/sign-in", "/app/setup/books", "/app/setup", "/app/setup/company", "/app/setup/form", "/app/setup/documents")
	b.visit("/app/chat")
	runway := read[string](b, `named("a", "Runway without Halden").pathname`)
	source := func(figure string) func() {
		return func() {
			b.visit(runway)
			b.click(figure)
			b.see("The answer says")
		}
	}
	take("/app/chat/calculation", source("$134,040"))
	take("/app/chat/passage", source("$2,160,000"))

	state, b = "/troubled", signedIn(t, troubledDemo(t).Client)
	tour()
}
