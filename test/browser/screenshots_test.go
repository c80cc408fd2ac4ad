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

var (
	folder = flag.String("screenshots", "", "the folder into which TestScreenshots writes")
	only   = flag.String("pages", "", "a pattern for the addresses of which it takes pictures")
)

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
	take := func(path string) {
		if !wanted.MatchString(state + path) {
			return
		}
		for size, s := range map[string]screen{"wide": wide, "narrow": narrow} {
			for _, scheme := range []string{"light", "dark"} {
				b.look(s, scheme)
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
			if wanted.MatchString(state + path) {
				b.visit(path)
				take(path)
			}
		}
	}
	tour("/app/sign-in", "/app/setup", "/app/setup/company", "/app/setup/form", "/app/setup/documents")
	b.visit("/app/chat")
	b.click("Runway without Halden")
	b.click("$134,040")
	b.see("Burn + Lost margin")
	take("/app/chat/calculation")
	b.look(screen{1280, 620}, "light")
	save("chat") // this and the last are the manual's
	b.click("$2,160,000")
	b.see("Open the document")
	take("/app/chat/passage")
	b.visit("/app")
	b.look(screen{1280, 940}, "light")
	save("today")

	state, b = "/troubled", signedIn(t, troubledDemo(t).Client)
	tour()
}
