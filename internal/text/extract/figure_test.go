package extract_test

import (
	"bytes"
	"fmt"
	"image"
	"image/color"
	"image/draw"
	"image/png"
	"math"
	"os/exec"
	"strings"
	"testing"

	"codeberg.org/go-fonts/liberation/liberationsansregular"
	"codeberg.org/go-pdf/fpdf"
	"golang.org/x/image/font"
	"golang.org/x/image/font/opentype"
	"golang.org/x/image/math/fixed"

	"github.com/cabinet/cabinet/internal/text/extract"
)

const pastedText = "Region | Revenue | Change\nNorth America | 4,236,000 | 13.6%\nEurope | 1,920,300 | -2.4%"

func encoded(picture image.Image) []byte {
	var out bytes.Buffer
	check(png.Encode(&out, picture))
	return out.Bytes()
}

// tablePicture draws pastedText with rules and a dark heading, on a clear ground.
func tablePicture() []byte {
	picture := image.NewNRGBA(image.Rect(0, 0, 640, 150))
	face := must(opentype.NewFace(must(opentype.Parse(liberationsansregular.TTF)), &opentype.FaceOptions{Size: 20, DPI: 72}))
	fill := func(area image.Rectangle) { draw.Draw(picture, area, image.Black, image.Point{}, draw.Src) }
	fill(image.Rect(20, 15, 620, 55))
	for i := range 4 {
		fill(image.Rect(20, 15+40*i, 620, 16+40*i))
		fill(image.Rect(20+200*i, 15, 21+200*i, 136))
	}
	for r, row := range strings.Split(pastedText, "\n") {
		for c, cell := range strings.Split(row, " | ") {
			pen := font.Drawer{Dst: picture, Src: image.Black, Face: face, Dot: fixed.P(32+200*c, 42+40*r)}
			if r == 0 {
				pen.Src = image.White
			}
			pen.DrawString(cell)
		}
	}
	return encoded(picture)
}

func photograph() []byte {
	picture := image.NewGray(image.Rect(0, 0, 400, 300))
	for i := range picture.Pix {
		x, y := float64(i%400), float64(i/400)
		picture.SetGray(i%400, i/400, color.Gray{Y: uint8(128 + 60*math.Sin(x/9) + 60*math.Cos(y/7+x/30))})
	}
	return encoded(picture)
}

// pasted shows table.png as a square with a side of so many of Office's units.
func pasted(side int) string {
	return fmt.Sprintf(`<p:pic><p:blipFill><a:blip r:embed="table.png"/></p:blipFill><p:spPr><a:xfrm><a:ext cx="%[1]d" cy="%[1]d"/></a:xfrm></p:spPr></p:pic>`, side)
}

const paragraph = "The quarter went well, and the board was told so."

// report has the picture on each of its pages, at so many millimetres from the top and of that width.
func report(picture []byte, top, width float64) []byte {
	return pdf(3, func(doc *fpdf.Fpdf, _ int) {
		doc.RegisterImageOptionsReader("table", fpdf.ImageOptions{ImageType: "PNG"}, bytes.NewReader(picture))
		doc.UseTemplate(doc.CreateTemplate(func(form *fpdf.Tpl) {
			form.ImageOptions("table", 15, top, width, 0, false, fpdf.ImageOptions{}, 0, "")
		}))
		for line := range 6 {
			doc.Text(20, float64(20+5*line), paragraph)
		}
	})
}

func memo(picture []byte, markup string) []byte {
	return word(styled("Heading1", "Results")+"<w:p><w:r>"+markup+"</w:r></w:p>"+p(paragraph), "image", "table.png", string(picture))
}

func pitch(picture []byte, side int) []byte {
	return zipped(
		"ppt/presentation.xml", `<p:presentation><p:sldIdLst><p:sldId id="9" r:id="slide.xml"/></p:sldIdLst></p:presentation>`,
		"ppt/_rels/presentation.xml.rels", rels("slide", "slide.xml"),
		"ppt/slide.xml", slide(shape("title", "Results")+pasted(side)),
		"ppt/_rels/slide.xml.rels", rels("image", "table.png"), "ppt/table.png", string(picture))
}

func TestAPastedTableIsReadOrNamed(t *testing.T) {
	table := tablePicture()
	for _, c := range []struct {
		name, where string
		data        []byte
	}{
		{"report.pdf", "on page 1", report(table, 120, 170)},
		{"memo.docx", `under "Results"`, memo(table, pasted(4e6))},
		{"pitch.pptx", "on slide 1", pitch(table, 4e6)},
	} {
		t.Run(c.name, func(t *testing.T) {
			doc := read(t, c.name, c.data)
			wantIn(t, strings.Join(doc.Notices, "\n"), "Not read: pictures "+c.where+" that may hold text. Install tesseract")
			wantIn(t, doc.Text(), "[A picture here was not read]")
			if _, err := exec.LookPath("tesseract"); err != nil {
				t.Skip("tesseract is not installed")
			}
			o := options()
			o.Tesseract = ""
			doc = must(extract.New(o).Read(t.Context(), c.name, c.data))
			wantIn(t, strings.Join(doc.Notices, "\n"), "Read by OCR: pictures "+c.where+".")
			if strings.Count(doc.Text(), pastedText) != 1 {
				t.Errorf("want the table once in:\n%s", doc.Text())
			}
		})
	}
}

func TestLogosPhotographsAndBackgroundsAreLeftAlone(t *testing.T) {
	table := tablePicture()
	for name, data := range map[string][]byte{
		"logo.pdf":       report(table, 270, 50),
		"background.pdf": report(table, 12, 170),
		"photo.pdf":      report(photograph(), 120, 170),
		"logo.docx":      memo(table, pasted(9e5)),
		"deleted.docx":   memo(table, "<w:del>"+pasted(4e6)+"</w:del>"),
		"photo.pptx":     pitch(photograph(), 4e6),
	} {
		if doc := read(t, name, data); len(doc.Notices) > 0 || strings.Contains(doc.Text(), "picture") {
			t.Errorf("%s: notices %q", name, doc.Notices)
		}
	}
}

func TestAnEmbeddedWorksheetsDrawingIsNamedInItsPlace(t *testing.T) {
	doc := read(t, "a.docx", memo([]byte("\x01\x00\x00\x00 EMF"), `<v:shape style="width:320pt;height:2in"><v:imagedata r:id="table.png"/></v:shape>`))
	wantText(t, doc.Text(), "# Results\n\n[A picture here was not read]\n\n"+paragraph)
	wantIn(t, strings.Join(doc.Notices, ""), `under "Results", which are drawings`, "save the file as PDF")
}
