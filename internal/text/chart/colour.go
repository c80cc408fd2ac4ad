package chart

import (
	"cmp"
	"fmt"
	"slices"
)

// A Colour is red, green and blue, as in 0x1d3557.
type Colour uint32

// The colours with a fixed meaning.
const (
	// Foreground stands for the colour of the text around the chart, and is near black on paper.
	Foreground Colour = 0x1f2430
	White      Colour = 0xffffff
	Rise       Colour = 0x16966e
	Fall       Colour = 0xd1453b
)

// palette has colours that stand out on both white and near-black.
var palette = [maxSeries]Colour{0x2f7de1, 0xd66a14, 0x16966e, 0xaa5fcd, 0xdc466e, 0x7d8791}

// RGB returns the three parts, each from 0 to 255.
func (c Colour) RGB() (r, g, b int) { return int(c >> 16 & 0xff), int(c >> 8 & 0xff), int(c & 0xff) }

// Hex returns six digits, without a "#".
func (c Colour) Hex() string { return fmt.Sprintf("%06X", uint32(c)) }

// Over returns what the colour looks like at an opacity, on top of another.
func (c Colour) Over(under Colour, opacity float64) (mixed Colour) {
	for shift := 0; shift < 24; shift += 8 {
		part := float64(c>>shift&0xff)*opacity + float64(under>>shift&0xff)*(1-opacity)
		mixed |= Colour(part+0.5) << shift
	}
	return mixed
}

func (c Colour) distance(other Colour) int {
	r, g, b := c.RGB()
	otherR, otherG, otherB := other.RGB()
	return (r-otherR)*(r-otherR) + (g-otherG)*(g-otherG) + (b-otherB)*(b-otherB)
}

// SeriesColour returns a series' colour. The lead colour pushes out the one that is most like it.
func (c Chart) SeriesColour(series int) Colour {
	lead := cmp.Or(c.Lead, palette[0])
	if series == 0 {
		return lead
	}
	vivid := palette[:maxSeries-1] // any dark colour is nearest to the grey
	nearest := slices.MinFunc(vivid, func(a, b Colour) int { return a.distance(lead) - b.distance(lead) })
	others := slices.DeleteFunc(slices.Clone(palette[:]), func(colour Colour) bool { return colour == nearest })
	return others[(series-1)%len(others)]
}

// balanceColour is that of a waterfall's balances, which must not be taken for a rise or a fall.
func (c Chart) balanceColour() Colour {
	const near, slate = 90 * 90, 0x5b6b82
	lead := c.SeriesColour(0)
	if lead.distance(Rise) < near || lead.distance(Fall) < near {
		return slate
	}
	return lead
}

// An Ink is a colour and how strongly it is laid on, from 0 to 1.
type Ink struct {
	Colour  Colour
	Opacity float64
}

// OnWhite returns the ink's colour on paper.
func (i Ink) OnWhite() Colour { return i.Colour.Over(White, i.Opacity) }

// ForecastOpacity is that of a bar whose value is not an actual one.
const ForecastOpacity = 0.3

var (
	plain = Ink{Foreground, 1}
	soft  = Ink{Foreground, 0.75}
	faint = Ink{Foreground, 0.13}
)
