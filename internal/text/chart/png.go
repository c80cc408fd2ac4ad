package chart

import (
	"bytes"
	"cmp"
	"fmt"
	"image"
	"image/color"
	"image/draw"
	"image/png"
	"math"
	"strings"
	"unicode"

	"codeberg.org/go-fonts/liberation/liberationsansregular"
	"golang.org/x/image/font"
	"golang.org/x/image/font/opentype"
	"golang.org/x/image/math/fixed"
	"golang.org/x/image/vector"
)

// density is how many of a PNG's pixels make a CSS pixel, so that it prints sharply.
const density = 2

// FitsPNG reports whether PNG can draw all of the chart's words. Its font has Latin, Greek and
// Cyrillic letters, and Hebrew ones that it would set in the wrong direction.
func (c Chart) FitsPNG() bool {
	typeface, err := opentype.Parse(liberationsansregular.TTF)
	words := c.Title + c.Note + c.Summary() + strings.Join(c.Labels, "")
	return err == nil && !strings.ContainsFunc(words, func(r rune) bool {
		glyph, _ := typeface.GlyphIndex(nil, r) // 0 on failure too
		return glyph == 0 && !unicode.IsSpace(r) && !unicode.In(r, unicode.Cc, unicode.Cf) || unicode.Is(unicode.Hebrew, r)
	})
}

// PNG returns the chart on white, at twice Width and Height. Ask FitsPNG first.
func (c Chart) PNG() ([]byte, error) {
	typeface, err := opentype.Parse(liberationsansregular.TTF)
	if err != nil {
		return nil, fmt.Errorf("load the chart's font: %w", err)
	}
	r := &raster{image: image.NewRGBA(image.Rect(0, 0, Width*density, Height*density)), typeface: typeface}
	draw.Draw(r.image, r.image.Rect, image.White, image.Point{}, draw.Src)
	c.draw(r)
	var out bytes.Buffer
	if err := cmp.Or(r.err, png.Encode(&out, r.image)); err != nil {
		return nil, fmt.Errorf("draw a chart: %w", err)
	}
	return out.Bytes(), nil
}

type raster struct {
	image    *image.RGBA
	typeface *opentype.Font
	err      error
}

func uniform(with ink) image.Image {
	return image.NewUniform(color.NRGBA{with.colour.R, with.colour.G, with.colour.B, uint8(255 * with.opacity)})
}

func (r *raster) line(points []point, width float64, with ink) {
	path := vector.NewRasterizer(Width*density, Height*density)
	for i := 1; i < len(points); i++ {
		a, b := points[i-1], points[i]
		half := width / 2 / math.Hypot(b.x-a.x, b.y-a.y)
		dx, dy := (a.y-b.y)*half, (b.x-a.x)*half
		path.MoveTo(float32(a.x+dx)*density, float32(a.y+dy)*density)
		for _, p := range []point{{b.x + dx, b.y + dy}, {b.x - dx, b.y - dy}, {a.x - dx, a.y - dy}} {
			path.LineTo(float32(p.x)*density, float32(p.y)*density)
		}
		path.ClosePath()
	}
	path.Draw(r.image, r.image.Rect, uniform(with), image.Point{})
}

func (r *raster) box(corner, size point, with ink, _ string) {
	area := image.Rect(int(corner.x*density), int(corner.y*density), int(math.Ceil((corner.x+size.x)*density)), int(math.Round((corner.y+size.y)*density)))
	draw.Draw(r.image, area, uniform(with), image.Point{}, draw.Over)
}

func (r *raster) text(at point, text string, size, align float64, with ink) {
	face, err := opentype.NewFace(r.typeface, &opentype.FaceOptions{Size: size * density, DPI: 72})
	if err != nil {
		r.err = err
		return
	}
	pen := font.Drawer{Dst: r.image, Src: uniform(with), Face: face}
	pen.Dot = fixed.P(int(at.x*density-align*float64(pen.MeasureString(text).Round())), int(at.y*density))
	pen.DrawString(text)
}
