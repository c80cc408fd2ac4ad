package chart

import (
	"bytes"
	"fmt"
	"image"
	"image/color"
	"image/draw"
	"image/png"
	"math"

	"golang.org/x/image/font/sfnt"
	"golang.org/x/image/vector"

	"github.com/cabinet/cabinet/internal/text/typeface"
)

// density is how many of a PNG's pixels make a CSS pixel, so that it prints sharply.
const density = 2

// FitsPNG reports whether the built-in fonts have all of the chart's characters.
func (c Chart) FitsPNG() bool {
	var fonts typeface.Set
	for _, t := range c.Draw(Width).Texts {
		fonts.Line(t.Words, typeface.Regular)
	}
	return fonts.Missing == 0
}

// PNG returns the chart on white, at twice Width.
func (c Chart) PNG() ([]byte, error) {
	d := c.Draw(Width)
	r := &raster{image: image.NewRGBA(image.Rect(0, 0, int(d.Width*density), int(d.Height*density)))}
	draw.Draw(r.image, r.image.Rect, image.White, image.Point{}, draw.Src)
	for _, box := range d.Boxes {
		r.box(box)
	}
	for _, stroke := range d.Strokes {
		r.stroke(stroke)
	}
	for _, text := range d.Texts {
		r.text(text)
	}
	var out bytes.Buffer
	encoder := png.Encoder{CompressionLevel: png.BestSpeed}
	if err := encoder.Encode(&out, r.image); err != nil {
		return nil, fmt.Errorf("draw a chart: %w", err)
	}
	return out.Bytes(), nil
}

// A raster paints one shape at a time, each within its own small area.
type raster struct {
	image *image.RGBA
	fonts typeface.Set
	path  vector.Rasterizer
	area  image.Rectangle
}

// begin starts a shape that lies between two corners.
func (r *raster) begin(low, high Point) {
	r.area = image.Rect(int(low.X*density)-1, int(low.Y*density)-1, int(high.X*density)+2, int(high.Y*density)+2)
	r.area = r.area.Intersect(r.image.Rect)
	r.path.Reset(r.area.Dx(), r.area.Dy())
}

func (r *raster) pixel(p Point) (x, y float32) {
	return float32(p.X*density) - float32(r.area.Min.X), float32(p.Y*density) - float32(r.area.Min.Y)
}

func (r *raster) paint(ink Ink) {
	if r.area.Empty() {
		return
	}
	red, green, blue := ink.Colour.RGB()
	colour := color.NRGBA{uint8(red), uint8(green), uint8(blue), uint8(255 * ink.Opacity)}
	r.path.Draw(r.image, r.area, image.NewUniform(colour), image.Point{})
}

func (r *raster) polygon(ink Ink, corners ...Point) {
	low, high := corners[0], corners[0]
	for _, p := range corners {
		low, high = Point{min(low.X, p.X), min(low.Y, p.Y)}, Point{max(high.X, p.X), max(high.Y, p.Y)}
	}
	r.begin(low, high)
	r.path.MoveTo(r.pixel(corners[0]))
	for _, p := range corners[1:] {
		r.path.LineTo(r.pixel(p))
	}
	r.path.ClosePath()
	r.paint(ink)
}

func (r *raster) box(b Box) {
	left, top, right, bottom := b.Corner.X, b.Corner.Y, b.Corner.X+b.Size.X, b.Corner.Y+b.Size.Y
	if !b.Round {
		r.polygon(b.Ink, Point{left, top}, Point{right, top}, Point{right, bottom}, Point{left, bottom})
		return
	}
	corners, radius := make([]Point, 16), b.Size.X/2
	for i := range corners {
		sin, cos := math.Sincos(2 * math.Pi * float64(i) / float64(len(corners)))
		corners[i] = Point{left + radius*(1+cos), top + radius*(1+sin)}
	}
	r.polygon(b.Ink, corners...)
}

func (r *raster) stroke(s Stroke) {
	travelled := 0.0
	for i := 1; i < len(s.Points); i++ {
		from, to := s.Points[i-1], s.Points[i]
		length := math.Hypot(to.X-from.X, to.Y-from.Y)
		if length == 0 {
			continue
		}
		dx, dy := (to.X-from.X)/length, (to.Y-from.Y)/length
		corner := func(along, side float64) Point {
			return Point{from.X + dx*along - dy*side*s.Width/2, from.Y + dy*along + dx*side*s.Width/2}
		}
		start, dash := 0.0, length
		if s.Dashed {
			start, dash = -math.Mod(travelled, 2*s.Dash()), s.Dash()
		}
		for ; start < length; start += 2 * dash {
			if a, b := max(start, 0), min(start+dash, length); a < b {
				r.polygon(s.Ink, corner(a, 1), corner(b, 1), corner(b, -1), corner(a, -1))
			}
		}
		travelled += length
	}
}

func (r *raster) text(t Text) {
	style := typeface.Regular
	if t.Bold {
		style = typeface.Bold
	}
	runs := r.fonts.Line(t.Words, style)
	width := typeface.Width(runs) * t.Size
	x := t.At.X - t.Align*width
	r.begin(Point{x - t.Size, t.At.Y - 1.3*t.Size}, Point{x + width + t.Size, t.At.Y + 0.6*t.Size})
	for _, run := range runs {
		for _, glyph := range run.Glyphs() {
			r.outline(run.Font.Outline(glyph), Point{x + glyph.X*t.Size, t.At.Y + glyph.Y*t.Size}, t.Size)
		}
		x += run.Width * t.Size
	}
	r.paint(t.Ink)
}

func (r *raster) outline(segments sfnt.Segments, origin Point, size float64) {
	for _, s := range segments {
		var x, y [3]float32
		for i, p := range s.Args {
			x[i], y[i] = r.pixel(Point{origin.X + float64(p.X)/typeface.Em*size,
				origin.Y + float64(p.Y)/typeface.Em*size})
		}
		switch s.Op {
		case sfnt.SegmentOpMoveTo:
			r.path.MoveTo(x[0], y[0])
		case sfnt.SegmentOpLineTo:
			r.path.LineTo(x[0], y[0])
		case sfnt.SegmentOpQuadTo:
			r.path.QuadTo(x[0], y[0], x[1], y[1])
		case sfnt.SegmentOpCubeTo:
			r.path.CubeTo(x[0], y[0], x[1], y[1], x[2], y[2])
		}
	}
}
