package browser

import (
	"bytes"
	"image"
	"image/png"
	"path/filepath"
	"testing"

	"codeberg.org/go-pdf/fpdf"
	"github.com/chromedp/chromedp"
)

// partlyScanned writes a PDF whose second page is a picture without words.
func partlyScanned(b *tab) string {
	var picture bytes.Buffer
	b.must(png.Encode(&picture, image.NewGray(image.Rect(0, 0, 40, 40))))
	doc, kind := fpdf.New("P", "mm", "A4", ""), fpdf.ImageOptions{ImageType: "PNG"}
	doc.SetFont("Helvetica", "", 11)
	doc.AddPage()
	doc.Text(20, 20, "The warehouse lease runs for five years.")
	doc.AddPage()
	doc.RegisterImageOptionsReader("scan", kind, &picture)
	doc.ImageOptions("scan", 0, 20, 210, 250, false, kind, 0, "")
	path := filepath.Join(b.t.TempDir(), "lease.pdf")
	b.must(doc.OutputFileAndClose(path))
	return path
}

func TestAnUploadSaysWhichPagesWentUnreadAndCanBeFoundAndShared(t *testing.T) {
	b := signedIn(t, demo(t).Client)
	b.visit("/app/documents")
	b.until(`(new MutationObserver(() => { window.sent ||= all(".uploads progress")[0]?.value; }).observe(document.body, {subtree: true, attributes: true}), true)`)
	b.do(chromedp.SetUploadFiles("[data-upload] input[type=file]", []string{partlyScanned(b)}))
	b.see("Not read: page 2", "Check the reading")
	b.until(`window.sent > 0`)
	b.fill("Search the documents", "warehouse lease")
	b.click("Search")
	b.click("lease.pdf · page 1")
	b.see("Not read: page 2", "runs for five years", "Seen by leadership")
	b.click("Edit")
	b.fill("Who may see it", "team")
	b.click("Save")
	b.see("Seen by everyone")
}
