package browser

import (
	"flag"
	"os"
	"path/filepath"

	"github.com/chromedp/chromedp"
)

var folder = flag.String("screenshots", "", "a folder into which the tests write pictures of the pages")

// shoot checks that the page as it stands fits a phone. Given a folder, it saves a picture at both widths.
func (b *tab) shoot(name string) {
	b.t.Helper()
	for _, size := range []struct {
		name string
		screen
	}{{"narrow", narrow}, {"wide", wide}} {
		b.look(size.screen, "light")
		b.fits(name + ", " + size.name)
		if *folder == "" {
			continue
		}
		b.look(screen{size.width, min(read[int64](b, `document.documentElement.scrollHeight`), 5000)}, "light")
		picture, err := chromedp.Run(b.ctx, chromedp.CaptureScreenshot())
		b.must(err)
		b.must(os.MkdirAll(*folder, 0o755))
		b.must(os.WriteFile(filepath.Join(*folder, name+"-"+size.name+".png"), picture, 0o644))
	}
	b.look(wide, "light")
}
