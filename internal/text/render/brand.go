package render

import (
	"bytes"
	"image"
	_ "image/jpeg" // a logo may be one
	"image/png"
	"math"
	"strconv"
	"strings"

	"github.com/disintegration/imaging"

	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/text/chart"
	"github.com/cabinet/cabinet/internal/text/render/outline"
	"github.com/cabinet/cabinet/internal/text/untrusted"
)

const (
	defaultColour  = chart.Colour(0x1d3557)
	mostLogoPixels = 16_000_000
)

// CheckBrand returns a fault that says what is wrong with a brand's logo, colour or paper.
func CheckBrand(b Brand) error { return b.apply(&outline.Outline{}) }

func (b Brand) apply(o *outline.Outline) (err error) {
	o.Company = untrusted.Line(b.Company, 120)
	switch strings.ToLower(strings.TrimSpace(b.Paper)) {
	case "", "a4":
		o.Page = outline.A4
	case "letter":
		o.Page = outline.Letter
	default:
		return fault.Invalid("The paper must be A4 or Letter.")
	}
	o.Colour, err = readColour(b.Colour)
	if err != nil {
		return err
	}
	o.Accent = darken(o.Colour, 5)
	for _, block := range o.Blocks {
		if block.Chart != nil && b.Colour != "" {
			block.Chart.Lead = darken(o.Colour, 3)
		}
	}
	if len(b.Logo) > 0 {
		o.Logo, err = readLogo(b.Logo)
	}
	return err
}

func readColour(text string) (chart.Colour, error) {
	digits := strings.TrimPrefix(strings.TrimSpace(text), "#")
	if digits == "" {
		return defaultColour, nil
	}
	if len(digits) == 3 {
		digits = string([]byte{digits[0], digits[0], digits[1], digits[1], digits[2], digits[2]})
	}
	value, err := strconv.ParseUint(digits, 16, 24)
	if err != nil || len(digits) != 6 {
		return 0, fault.Invalid("The colour must be written like #1d3557.")
	}
	return chart.Colour(value), nil
}

// darken adds black to a colour until it has a contrast with white, as WCAG measures it.
func darken(colour chart.Colour, contrast float64) chart.Colour {
	linear := func(part int) float64 { return math.Pow((float64(part)/255+0.055)/1.055, 2.4) }
	for {
		r, g, b := colour.RGB()
		luminance := 0.2126*linear(r) + 0.7152*linear(g) + 0.0722*linear(b)
		if 1.05/(luminance+0.05) >= contrast {
			return colour
		}
		colour = colour.Over(0, 0.94)
	}
}

// readLogo encodes the picture anew, small and without its metadata, as the one kind of PNG that every format takes.
func readLogo(data []byte) (*outline.Logo, error) {
	unreadable := fault.Invalid("The logo must be a PNG or JPEG picture. Save it as one, and add it again.")
	size, _, err := image.DecodeConfig(bytes.NewReader(data))
	if err != nil || size.Width == 0 || size.Height == 0 {
		return nil, unreadable
	}
	if size.Width*size.Height > mostLogoPixels {
		return nil, fault.Invalid("The logo is too large. Save it at most 4,000 pixels wide and high.")
	}
	picture, err := imaging.Decode(bytes.NewReader(data), imaging.AutoOrientation(true))
	if err != nil {
		return nil, unreadable
	}
	small := imaging.Fit(picture, 800, 300, imaging.CatmullRom)
	var out bytes.Buffer
	if err := png.Encode(&out, small); err != nil {
		return nil, unreadable
	}
	return &outline.Logo{PNG: out.Bytes(), Width: float64(small.Rect.Dx()), Height: float64(small.Rect.Dy())}, nil
}
