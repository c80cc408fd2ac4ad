package extract

import "slices"

// A flow turns the elements of a body, cell, note or text box into paragraphs and tables, one element at a time.
type flow struct {
	*wordFile
	done []string
	line *wordLine
	last *node      // the paragraph that the line has reached
	grid [][]string // the rows that came ahead of their table's end
}

func (f *flow) add(n *node) {
	if n.name != "p" {
		f.end()
	}
	switch n.name {
	case "p":
		if f.last == nil {
			f.line = &wordLine{}
		}
		f.last = n
		f.inline(n, f.line, false)
		// A paragraph whose mark is deleted runs on into the next.
		if mark := n.at("pPr", "rPr"); mark.at("del") == nil && mark.at("moveFrom") == nil {
			f.end()
		}
	case "tbl":
		f.keep(laidOutText(append(f.grid, f.rows(n)...)))
		f.grid = nil
	case "del", "moveFrom":
	default:
		f.keep(f.blocks(n)...)
	}
}

// end closes the paragraph that is open, if any.
func (f *flow) end() {
	if f.last != nil {
		f.keep(f.paragraph(f.last, f.line))
		f.keep(f.line.boxes...)
		f.last = nil
	}
}

func (f *flow) keep(blocks ...string) {
	f.done = append(f.done, slices.DeleteFunc(blocks, func(block string) bool { return block == "" })...)
}

// blocks returns the paragraphs and tables inside an element.
func (w *wordFile) blocks(parent *node) []string {
	f := flow{wordFile: w}
	for _, n := range parent.shown() {
		f.add(n)
	}
	f.end()
	return f.done
}

// A wordBody is a document's paragraphs and tables, and the parts that hold its pictures.
type wordBody struct {
	blocks   []string
	pictures []string
	large    []wordPicture
}

type wordPicture struct {
	target, heading string
	before          int // the block that follows it
}

// body returns the document's text and its pictures. It holds one paragraph or table row
// at a time, since the whole tree takes many times the memory of its XML.
func (w *wordFile) body(main string) *wordBody {
	f, body := flow{wordFile: w}, &wordBody{}
	w.stream(main, func(path []*node) bool {
		return (len(path) == 4 || len(path) == 5 && path[3].name == "tbl") && path[2].name == "body"
	}, func(parent, n *node) {
		inTable := 0
		if parent.name == "tbl" {
			f.end()
			inTable = 1
			f.grid = append(f.grid, w.rows(&node{children: []*node{n}})...)
		} else {
			f.add(n)
		}
		for blip := range n.find("blip") {
			if len(body.pictures) < MaxPages {
				body.pictures = append(body.pictures, w.links.from(blip, "embed").target)
			}
		}
		for _, target := range largePictures(n, w.links) {
			if len(body.large) < MaxPages {
				body.large = append(body.large, wordPicture{target, w.heading, len(f.done) + inTable})
			}
		}
	})
	f.end()
	body.blocks = f.done
	return body
}
