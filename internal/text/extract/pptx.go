package extract

import (
	"fmt"
	"slices"
	"strings"
)

func readSlides(o *office, main string, root *node, ocr ocr) Document {
	slides, deck := slices.Collect(root.at("sldIdLst").find("sldId")), o.links(main)
	if len(slides) > MaxPages {
		o.fail(o.tooManyPages(len(slides)))
		return Document{}
	}
	doc := Document{Format: "pptx", Paged: true, Pages: len(slides), Parts: make([]Part, len(slides))}
	scans := ocr.batch(o.ctx)
	figures, held := scans.figures(), o.nodes
	for i, id := range slides {
		o.nodes = held
		name := deck.from(id, "id").target
		if name == "" {
			o.fail(o.damaged())
		}
		slide, links := o.tree(name), o.links(name)
		blocks := o.shapes(slide.at("cSld"), links)
		pictures := slices.Collect(slide.find("blip"))
		pictured := len(blocks) == 0 && len(pictures) > 0
		if notes := o.shapes(o.tree(links.first("notesSlide")).at("cSld"), links); len(notes) > 0 {
			blocks = append(blocks, "Speaker notes: "+strings.Join(notes, "\n"))
		}
		part := &doc.Parts[i]
		*part = Part{Page: i + 1, Location: fmt.Sprint("slide ", i+1), Text: strings.Join(blocks, "\n\n")}
		o.count(part.Text)
		if slide.attr("show") == "0" {
			part.Location += " (hidden)"
		}
		scan := ""
		if pictured {
			scan = links.from(pictures[0], "embed").target
			scans.add(part, func() ([]byte, error) { return o.picture(scan) })
		}
		for _, target := range largePictures(slide.at("cSld"), links) {
			if target != scan {
				o.readFigure(figures, i+1, target)
			}
		}
	}
	doc.tell(append(scans.wait(), figures.notices(func(slides []int) string { return "on " + numbered("slide", slides) })...)...)
	figures.addTo(doc.Parts)
	return doc
}

// shapes returns the text of each shape, in groups too, with the title first.
func (o *office) shapes(parent *node, links links) (blocks []string) {
	for _, n := range parent.shown() {
		switch n.name {
		case "sp":
			text := drawnText(n.at("txBody"))
			switch n.at("nvSpPr", "nvPr", "ph").attr("type") {
			case "sldNum":
			case "title", "ctrTitle":
				if text != "" {
					blocks = slices.Insert(blocks, 0, "# "+oneLine(text))
				}
			default:
				blocks = append(blocks, text)
			}
		case "tbl":
			var rows [][]string
			for row := range n.find("tr") {
				var cells []string
				for cell := range row.find("tc") {
					switch {
					case isTrue(cell.attr("hMerge")):
						cells = append(cells, coveredFromLeft)
					case isTrue(cell.attr("vMerge")):
						cells = append(cells, coveredFromAbove)
					default:
						cells = append(cells, drawnText(cell))
					}
				}
				rows = append(rows, cells)
			}
			blocks = append(blocks, laidOutText(rows))
		case "chart", "relIds":
			blocks = append(blocks, o.graphic(n, links))
		default:
			blocks = append(blocks, o.shapes(n, links)...)
		}
	}
	return slices.DeleteFunc(blocks, func(block string) bool { return block == "" })
}

// drawnText returns the paragraphs of a shape, a chart's title or a diagram.
func drawnText(n *node) string {
	var lines []string
	for p := range n.find("p") {
		var line strings.Builder
		for _, run := range p.children {
			text := run.at("t").content()
			if run.at("rPr").number("baseline") > 0 {
				text = raised(line.String(), text)
			}
			line.WriteString(text)
			if run.name == "br" {
				line.WriteByte('\n')
			}
		}
		if text := strings.TrimSpace(line.String()); text != "" {
			lines = append(lines, strings.Repeat("  ", min(max(p.at("pPr").number("lvl"), 0), listLevels))+text)
		}
	}
	return strings.Join(lines, "\n")
}

// graphic returns a diagram's words, or the figures behind a chart as a table.
func (o *office) graphic(n *node, links links) string {
	if n.name == "relIds" {
		return drawnText(o.tree(links.from(n, "dm").target))
	}
	chart := o.tree(links.from(n, "id").target).at("chart")
	var rows [][]string
	var categories []string
	for series := range chart.find("ser") {
		if names := append(points(series.at("cat")), points(series.at("xVal"))...); !slices.Equal(names, categories) {
			categories, rows = names, append(rows, append([]string{""}, names...))
		}
		name := strings.Join(points(series.at("tx")), " ") + series.at("tx", "v").content()
		rows = append(rows, slices.Concat([]string{name}, points(series.at("val")), points(series.at("yVal"))))
	}
	if len(rows) == 0 {
		return ""
	}
	return strings.TrimSpace("Chart: "+oneLine(drawnText(chart.at("title")))) + "\n" + tableText(rows)
}

// points returns the values of a series by their index, as dates or percentages where they are shown so.
func points(n *node) (values []string) {
	kind := Number
	for code := range n.find("formatCode") {
		kind = kindOfFormat(code.text)
	}
	for point := range n.find("pt") {
		i, text := point.number("idx"), point.at("v").content()
		if i < 0 || i >= 2000 {
			continue
		}
		if value, ok := parseNumber(text); ok && n.at("numRef") != nil {
			text = plainNumber(value)
			if kind == Percent {
				text = plainNumber(value*100) + "%"
			} else if date, ok := dateText(value, false); ok && kind == Date {
				text = date
			}
		}
		values = append(values, make([]string, max(0, i+1-len(values)))...)
		values[i] = strings.TrimSpace(values[i] + " " + text)
	}
	return values
}
