package extract

import (
	"fmt"
	"image"
	"strconv"
	"strings"
)

// pageArea is that of an A4 page or of a slide, in square points.
const pageArea = 500_000

// largePictures lists the parts that hold an element's pictures, leaving out small and deleted ones.
func largePictures(parent *node, links links) (targets []string) {
	for _, n := range parent.shown() {
		switch n.name {
		case "del", "moveFrom":
		case "pic", "shape":
			if area, target := pictureOf(n, links); target != "" && (area == 0 || area >= leastShare*pageArea) {
				targets = append(targets, target)
			}
			fallthrough
		default:
			targets = append(targets, largePictures(n, links)...)
		}
	}
	return targets
}

// pictureOf returns the part that a shape shows, if any, and its area in square points, or 0 if the layout gives that.
func pictureOf(n *node, links links) (area float64, target string) {
	const unitsPerPoint = 12700
	if n.name == "pic" {
		size := n.at("spPr", "xfrm", "ext")
		return float64(size.number("cx")) * float64(size.number("cy")) / unitsPerPoint / unitsPerPoint, links.from(n.at("blipFill", "blip"), "embed").target
	}
	// The older markup, which embedded worksheets still have, gives a style such as "width:320pt;height:2in".
	area = 1
	for rule := range strings.SplitSeq(n.attr("style"), ";") {
		if name, value, _ := strings.Cut(strings.TrimSpace(rule), ":"); name == "width" || name == "height" {
			value, inches := strings.CutSuffix(value, "in")
			length, _ := strconv.ParseFloat(strings.TrimSuffix(value, "pt"), 64) // in any other unit it is unknown
			area *= length
			if inches {
				area *= 72
			}
		}
	}
	return area, links.from(n.at("imagedata"), "id").target
}

// readFigure starts on an embedded picture. It returns nil for a photograph and for one that came before.
func (o *office) readFigure(into *figures, place int, target string) *figure {
	entry := o.entries[strings.ToLower(target)]
	o.fail(o.ctx.Err())
	if o.err != nil || !into.first(fmt.Sprint(entry.CRC32, entry.UncompressedSize64)) {
		return nil
	}
	var grey *image.Gray
	return into.read(place, func() (*image.Gray, error) {
		data, err := o.picture(target)
		if err == nil {
			grey, err = greyOf(data, o.load.weigh)
		}
		return grey, err
	}, func() (*image.Gray, error) { return grey, nil })
}
