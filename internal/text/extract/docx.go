package extract

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/cabinet/cabinet/internal/platform/fault"
)

// A wordFile writes Word's XML as text, with tracked changes accepted.
type wordFile struct {
	*office
	links   links
	styles  map[string]*node
	lists   *numbering
	heading string
	review  []Part

	notes    map[string]string           // "footnote 2" to its mark, in the order of reference
	counts   map[string]int              // of footnotes and of endnotes
	anchors  map[string]*strings.Builder // the text that each comment is about
	anchored map[string]bool             // the comments whose text is being read
	places   map[string]string           // the heading above each comment
}

// A wordLine is one paragraph on its way to text.
type wordLine struct {
	accepted, marked strings.Builder
	changed          bool
	inMark           bool // the last text was superscript
	boxes            []string
}

func readWord(o *office, main string, ocr ocr) Document {
	w := &wordFile{
		office: o, links: o.links(main), styles: map[string]*node{}, notes: map[string]string{}, counts: map[string]int{},
		anchors: map[string]*strings.Builder{}, anchored: map[string]bool{}, places: map[string]string{},
	}
	for style := range o.tree(w.links.first("styles")).find("style") {
		w.styles[style.attr("styleId")] = style
	}
	w.lists = newNumbering(o.tree(w.links.first("numbering")))
	doc := Document{Format: "docx"}
	if body := w.body(main); len(body.blocks) == 0 {
		parts, notices := w.scans(body.pictures, ocr)
		doc.Parts = parts
		doc.tell(notices...)
	} else {
		doc.tell(w.addFigures(body, ocr)...)
		doc.Parts = byHeading(Tabulate(strings.Join(body.blocks, "\n\n")))
	}
	clear(w.anchored)
	for _, kind := range []string{"footnote", "endnote"} {
		doc.Parts = append(doc.Parts, w.notesOf(kind))
	}
	doc.Parts = append(doc.Parts, w.margins("header"), w.margins("footer"))
	w.comments()
	doc.Review = w.review
	return doc
}

// scans reads a file that is nothing but pictures of pages.
func (w *wordFile) scans(pictures []string, ocr ocr) ([]Part, []fault.Notice) {
	parts := make([]Part, len(pictures))
	batch := ocr.batch(w.ctx)
	for i := range parts {
		parts[i] = Part{Page: i + 1, Location: fmt.Sprint("picture ", i+1)}
		batch.add(&parts[i], func() ([]byte, error) { return w.picture(pictures[i]) })
	}
	return parts, batch.wait()
}

// addFigures puts what the large pictures say before the blocks that follow them.
func (w *wordFile) addFigures(body *wordBody, ocr ocr) (notices []fault.Notice) {
	batch := ocr.batch(w.ctx).figures()
	found := make([]*figure, len(body.large))
	for i, picture := range body.large {
		found[i] = w.readFigure(batch, i, picture.target)
	}
	batch.wait()
	for i, one := range slices.Backward(found) {
		if one != nil {
			body.blocks = slices.Insert(body.blocks, min(body.large[i].before, len(body.blocks)), one.String())
		}
	}
	return batch.notices(func(places []int) string {
		var headings []string
		for _, i := range places {
			if heading := body.large[i].heading; heading != "" {
				headings = append(headings, `under "`+heading+`"`)
			} else {
				headings = append(headings, "in the text")
			}
		}
		if headings = slices.Compact(headings); len(headings) > 5 {
			headings = append(headings[:5], "further on")
		}
		return strings.Join(headings, ", ")
	})
}

func (w *wordFile) notesOf(kind string) Part {
	w.heading = kind + "s"
	var lines []string
	for note := range w.tree(w.links.first(kind + "s")).find(kind) {
		// A note that nothing refers to is a separator, or went with deleted text.
		if mark := w.notes[kind+note.attr("id")]; mark != "" {
			lines = append(lines, mark+": "+strings.Join(w.blocks(note), "\n"))
		}
	}
	return Part{Location: w.heading, Text: strings.Join(lines, "\n\n")}
}

func (w *wordFile) margins(kind string) Part {
	w.heading = "page " + kind
	var texts []string
	for _, l := range w.links.all {
		if l.kind != kind {
			continue
		}
		if text := strings.Join(w.blocks(w.tree(l.target)), "\n"); text != "" && !slices.Contains(texts, text) {
			texts = append(texts, text)
		}
	}
	return Part{Location: w.heading, Text: strings.Join(texts, "\n\n")}
}

func (w *wordFile) comments() {
	for comment := range w.tree(w.links.first("comments")).find("comment") {
		id := comment.attr("id")
		text := "Comment" + byWhom(comment)
		if about := w.anchors[id]; about != nil && about.Len() > 0 {
			text += ` on "` + oneLine(about.String()) + `"`
		}
		w.heading = w.places[id]
		w.note(text + ": " + strings.Join(w.blocks(comment), "\n"))
	}
}

func (w *wordFile) note(text string) {
	w.review = append(w.review, Part{Location: cmp.Or(w.heading, "opening"), Text: text})
}

func byWhom(n *node) (text string) {
	if author := n.attr("author"); author != "" {
		text = " by " + author
	}
	if date, _, _ := strings.Cut(n.attr("date"), "T"); date != "" {
		text += " (" + date + ")"
	}
	return text
}

func (w *wordFile) paragraph(p *node, line *wordLine) string {
	text, label := strings.TrimSpace(line.accepted.String()), ""
	// Word shows no number, and counts none, for an empty paragraph that only ends a section or is hidden.
	unseen := line.changed || p.at("pPr", "sectPr") != nil || isOn(p.at("pPr", "rPr", "vanish"))
	if text != "" || !unseen {
		list, depth := w.property(p, "numPr", "numId").attr("val"), w.property(p, "numPr", "ilvl")
		if depth == nil {
			label = w.lists.next(list, w.lists.depthOf(list, p.at("pPr", "pStyle").attr("val")))
		} else {
			label = w.lists.next(list, depth.number("val"))
		}
	}
	if level := w.headingLevel(p); text != "" && level > 0 && len(text) < 150 {
		w.heading = oneLine(label + text)
		text = strings.Repeat("#", level) + " " + w.heading
	} else if text != "" {
		text = label + text
	}
	if line.changed {
		w.note(strings.TrimSpace(label + line.marked.String()))
	}
	return text
}

// property returns a paragraph's own setting, or else its style's.
func (w *wordFile) property(p *node, path ...string) *node {
	found, style := p.at("pPr").at(path...), w.styles[p.at("pPr", "pStyle").attr("val")]
	for range 10 {
		if found != nil || style == nil {
			break
		}
		found, style = style.at("pPr").at(path...), w.styles[style.at("basedOn").attr("val")]
	}
	return found
}

func (w *wordFile) headingLevel(p *node) int {
	id := p.at("pPr", "pStyle").attr("val")
	name := strings.ToLower(cmp.Or(w.styles[id].at("name").attr("val"), id))
	if digit := strings.TrimSpace(strings.TrimPrefix(name, "heading")); strings.HasPrefix(name, "heading") && len(digit) == 1 && isDigit(digit[0]) {
		return min(int(digit[0]-'0'), 6)
	}
	if level := w.property(p, "outlineLvl"); level != nil && level.number("val") < 9 {
		return min(level.number("val")+1, 6)
	}
	if name == "title" {
		return 1
	}
	return 0
}

func (w *wordFile) inline(parent *node, line *wordLine, deleted bool) {
	for _, n := range parent.shown() {
		switch n.name {
		case "t", "delText":
			text, superscript := n.text, w.isSuperscript(parent)
			if superscript && !line.inMark {
				text = raised(line.accepted.String(), text)
			}
			line.inMark = superscript && strings.TrimSpace(text) != ""
			w.write(line, text, deleted)
		case "tab", "ptab":
			w.write(line, " ", deleted)
		case "br", "cr":
			w.write(line, "\n", deleted)
		case "noBreakHyphen":
			w.write(line, "-", deleted)
		case "ins", "moveTo", "del", "moveFrom":
			gone := n.name == "del" || n.name == "moveFrom"
			verb := map[string]string{"ins": "inserted", "moveTo": "moved here", "del": "deleted", "moveFrom": "moved away"}[n.name]
			line.changed = true
			line.marked.WriteString("[" + verb + byWhom(n) + ": ")
			w.inline(n, line, deleted || gone)
			line.marked.WriteString("]")
		case "footnoteReference", "endnoteReference":
			kind := strings.TrimSuffix(n.name, "Reference")
			if !deleted {
				w.counts[kind]++
				mark := fmt.Sprintf("[%s %d]", kind, w.counts[kind])
				w.notes[kind+n.attr("id")] = mark
				w.write(line, " "+mark, false)
			}
		case "commentRangeStart":
			w.anchors[n.attr("id")], w.anchored[n.attr("id")] = &strings.Builder{}, true
		case "commentRangeEnd", "commentReference":
			delete(w.anchored, n.attr("id"))
			w.places[n.attr("id")] = w.heading
		case "txbxContent":
			if !deleted {
				line.boxes = append(line.boxes, w.blocks(n)...)
			}
		case "chart", "relIds":
			if !deleted {
				line.boxes = append(line.boxes, w.graphic(n, w.links))
			}
		case "pPr", "rPr", "sdtPr", "rt":
		default:
			if !isOn(n.at("rPr", "vanish")) {
				w.inline(n, line, deleted)
			}
		}
	}
}

func isOn(setting *node) bool { return setting != nil && isTrue(cmp.Or(setting.attr("val"), "1")) }

func (w *wordFile) isSuperscript(run *node) bool {
	style := w.styles[run.at("rPr", "rStyle").attr("val")]
	return cmp.Or(run.at("rPr", "vertAlign"), style.at("rPr", "vertAlign")).attr("val") == "superscript"
}

func (w *wordFile) write(line *wordLine, text string, deleted bool) {
	w.count(text)
	line.marked.WriteString(text)
	if deleted {
		return
	}
	line.accepted.WriteString(text)
	for id := range w.anchored {
		w.anchors[id].WriteString(text)
		if w.anchors[id].Len() > 300 {
			delete(w.anchored, id)
		}
	}
}

// rows keeps merged cells' columns, so that every figure stays under its heading.
func (w *wordFile) rows(table *node) (rows [][]string) {
	for row := range table.find("tr") {
		cells := blanks(row.at("trPr", "gridBefore").number("val"))
		for cell := range row.find("tc") {
			text := strings.Join(w.blocks(cell), " ")
			if merge := cell.at("tcPr", "vMerge"); merge != nil && merge.attr("val") != "restart" && text == "" {
				text = coveredFromAbove
			}
			cells = append(cells, spanning(text, cell.at("tcPr", "gridSpan").number("val"))...)
		}
		if row.at("trPr", "del") == nil {
			rows = append(rows, cells)
		} else {
			w.note("[table row deleted" + byWhom(row.at("trPr", "del")) + ": " + laidOutText([][]string{cells}) + "]")
		}
	}
	return rows
}

func blanks(n int) []string { return make([]string, min(max(n, 0), 64)) }
