package extract

import (
	"archive/zip"
	"bytes"
	"context"
	"encoding/xml"
	"errors"
	"io"
	"iter"
	"path"
	"strconv"
	"strings"

	"golang.org/x/net/html/charset"

	"github.com/cabinet/cabinet/internal/platform/fault"
)

const (
	// maxNodes and maxPiece bound the XML that is held at once, in elements and in bytes.
	// Paragraphs, rows and slides are let go one by one, so a real file stays far below.
	maxNodes = 1_500_000
	maxPiece = 64 << 20
	maxToken = 8 << 20
	maxDepth = 400
	// maxOpened bounds the work on a file in which many links lead to one large part.
	maxOpened = 4 * MaxUnpacked
)

// refuseCompound explains Microsoft's container, which holds both the old formats and encrypted new ones.
func refuseCompound(f file) error {
	if hasStream(f.data, "EncryptedPackage") {
		return f.locked()
	}
	modern := ".docx, .xlsx or .pptx"
	switch ext := strings.TrimSuffix(f.extension(), "x"); ext {
	case "doc", "ppt":
		modern = "." + ext + "x"
	}
	return fault.Invalid("%s is in the old binary Office format (97-2003). Open it, save it as %s and try that.", f.name, modern)
}

// An office file is a zip of XML parts that refer to one another.
// The first failure stays in err, and later reads give empty trees.
type office struct {
	file
	ctx     context.Context
	entries map[string]*zip.File
	nodes   int
	opened  uint64 // bytes of parts, each time that one is opened
	written int    // bytes of a document's or a deck's text
	err     error
}

func (r *Reader) readOffice(ctx context.Context, f file) (Document, error) {
	archive, err := zip.NewReader(bytes.NewReader(f.data), int64(len(f.data)))
	if err != nil {
		return Document{}, err
	}
	o := &office{file: f, ctx: ctx, entries: map[string]*zip.File{}}
	for _, entry := range archive.File {
		if err := f.unpack(entry.UncompressedSize64); err != nil {
			return Document{}, err
		}
		o.entries[strings.ToLower(strings.ReplaceAll(entry.Name, `\`, "/"))] = entry
	}
	main := o.links("").first("officeDocument")
	for _, usual := range []string{"word/document.xml", "xl/workbook.xml", "ppt/presentation.xml"} {
		if main == "" && o.entries[usual] != nil {
			main = usual
		}
	}
	switch {
	case strings.HasSuffix(main, ".bin"):
		return r.readOtherSheets(ctx, f, "xlsb", func(sheets []Sheet) error { return o.styleBinarySheets(main, sheets) })
	case o.isOpenSpreadsheet():
		return r.readOtherSheets(ctx, f, "ods", o.styleOpenSheets)
	case !strings.HasSuffix(main, ".xml"):
		return Document{}, f.unsupported()
	}
	var doc Document
	switch o.rootOf(main) {
	case "document":
		doc = readWord(o, main, r.ocr)
	case "workbook":
		doc = readWorkbook(o, main, o.tree(main), r.options.CacheDir)
	case "presentation":
		doc = readSlides(o, main, o.tree(main), r.ocr)
	default:
		o.fail(f.damaged())
	}
	return doc, o.err
}

func (o *office) overfull() {
	o.fail(fault.TooLarge("%s is too complex to read: it holds more than 3,000 pages would. Split it into smaller files.", o.name))
}

// count refuses more text than a text file may hold.
func (o *office) count(text string) {
	if o.written += len(text); o.written > MaxBytes {
		o.overfull()
	}
	o.fail(o.load.weigh(int64(len(text))))
}

func (o *office) fail(err error) {
	if o.err == nil {
		o.err = err
	}
}

func (o *office) open(name string) (io.ReadCloser, error) {
	entry := o.entries[strings.ToLower(name)]
	if entry == nil {
		return nil, o.damaged()
	}
	if o.opened += entry.UncompressedSize64; o.opened > maxOpened {
		o.overfull()
		return nil, o.err
	}
	return entry.Open()
}

// picture returns an embedded picture for OCR.
func (o *office) picture(name string) ([]byte, error) {
	r, err := o.open(name)
	if err != nil {
		return nil, err
	}
	defer r.Close()
	data, err := io.ReadAll(io.LimitReader(r, MaxBytes))
	if err == nil && !isPicture(data) {
		err = errors.New("not a picture")
	}
	return data, err
}

func decoderOf(r io.Reader) *xml.Decoder {
	decoder := xml.NewDecoder(r)
	decoder.CharsetReader = charset.NewReaderLabel
	return decoder
}

// rootOf returns the name of a part's root element, or nothing if the part is damaged.
func (o *office) rootOf(name string) string {
	r, err := o.open(name)
	if err != nil {
		return ""
	}
	defer r.Close()
	for decoder := decoderOf(io.LimitReader(r, maxToken)); ; {
		token, err := decoder.RawToken()
		if start, ok := token.(xml.StartElement); ok || err != nil {
			return start.Name.Local
		}
	}
}

// tree returns a part's root element. No name gives an empty tree, for parts that are optional.
func (o *office) tree(name string) *node {
	return o.stream(name, named(""), nil)
}

func named(name string) func([]*node) bool {
	return func(path []*node) bool { return path[len(path)-1].name == name }
}

// stream is tree, except that an element is handed over, and not kept, if wanted says so of its path.
// A path begins with a nameless node, then the root.
func (o *office) stream(name string, wanted func(path []*node) bool, take func(parent, n *node)) *node {
	if name == "" || o.err != nil {
		return &node{}
	}
	r, err := o.open(name)
	if err != nil {
		o.fail(err)
		return &node{}
	}
	defer r.Close()
	o.fail(o.load.weigh(int64(o.entries[strings.ToLower(name)].UncompressedSize64 / 4)))
	limited := &io.LimitedReader{R: r}
	decoder := decoderOf(limited)
	open, counts := []*node{{}}, []int{0} // and how many nodes were held before each
	var text []byte                       // since the last tag
	var handedAt int64
	for o.err == nil {
		limited.N = min(maxToken, maxPiece-(decoder.InputOffset()-handedAt))
		token, err := decoder.RawToken()
		top := open[len(open)-1]
		if errors.Is(err, io.EOF) && len(open) == 1 && len(top.children) > 0 {
			return top.children[0]
		}
		switch t := token.(type) {
		case nil:
			if limited.N <= 0 {
				o.overfull()
			}
			o.fail(err)
		case xml.StartElement:
			open, counts = append(open, &node{name: t.Name.Local, attrs: t.Attr}), append(counts[:len(open)], o.nodes)
			if o.nodes += 1 + len(t.Attr)/4; o.nodes > maxNodes || len(open) > maxDepth {
				o.overfull()
			}
			text = text[:0]
		case xml.CharData:
			text = append(text, t...)
		case xml.EndElement:
			if len(top.children) == 0 {
				top.text = string(text)
			}
			text = text[:0]
			handed := wanted(open)
			if open = open[:len(open)-1]; len(open) == 0 || t.Name.Local != top.name {
				o.fail(o.damaged())
			} else if handed {
				take(open[len(open)-1], top)
				o.nodes, handedAt = counts[len(open)], decoder.InputOffset()
				o.fail(o.ctx.Err())
			} else {
				parent := open[len(open)-1]
				parent.children = append(parent.children, top)
			}
		}
	}
	return &node{}
}

// A link leads from one part to another.
type link struct{ kind, target string }

// links are those of one part, by id and in order.
type links struct {
	byID map[string]link
	all  []link
}

func (o *office) links(from string) links {
	folder, base := path.Split(from)
	name, found := folder+"_rels/"+base+".rels", links{byID: map[string]link{}}
	if o.entries[strings.ToLower(name)] == nil {
		return found
	}
	for _, n := range o.tree(name).children {
		target, rooted := strings.CutPrefix(n.attr("Target"), "/")
		if !rooted {
			target = path.Join(folder, target)
		}
		if n.attr("TargetMode") != "External" && o.entries[strings.ToLower(target)] != nil {
			l := link{kind: path.Base(n.attr("Type")), target: target}
			found.byID[n.attr("Id")], found.all = l, append(found.all, l)
		}
	}
	return found
}

func (l links) first(kind string) string {
	for _, one := range l.all {
		if one.kind == kind {
			return one.target
		}
	}
	return ""
}

// from returns the link that an element names in an attribute such as r:id.
func (l links) from(n *node, attribute string) link {
	if n != nil {
		for _, a := range n.attrs {
			if a.Name.Local == attribute && a.Name.Space != "" {
				return l.byID[a.Value]
			}
		}
	}
	return link{}
}

// A node is an XML element, named without its prefix. A nil node reads as empty.
type node struct {
	name     string
	text     string
	attrs    []xml.Attr
	children []*node
}

func (n *node) attr(name string) string {
	if n != nil {
		for _, a := range n.attrs {
			if a.Name.Local == name {
				return a.Value
			}
		}
	}
	return ""
}

func (n *node) number(attribute string) int {
	value, _ := strconv.Atoi(n.attr(attribute))
	return value
}

func (n *node) content() string {
	if n == nil {
		return ""
	}
	return n.text
}

// at follows a path of first children.
func (n *node) at(names ...string) *node {
	if n == nil || len(names) == 0 {
		return n
	}
	for _, child := range n.children {
		if child.name == names[0] {
			return child.at(names[1:]...)
		}
	}
	return nil
}

// find yields the outermost descendants of that name, in order.
func (n *node) find(name string) iter.Seq[*node] {
	return func(yield func(*node) bool) { n.search(name, yield) }
}

func (n *node) search(name string, yield func(*node) bool) bool {
	if n == nil {
		return true
	}
	for _, child := range n.children {
		if child.name == name && !yield(child) || child.name != name && !child.search(name, yield) {
			return false
		}
	}
	return true
}

// shown returns the children, and of alternative forms of the same content only the first.
func (n *node) shown() []*node {
	if n == nil {
		return nil
	}
	if n.name == "AlternateContent" {
		return n.children[:min(1, len(n.children))]
	}
	return n.children
}

func isTrue(value string) bool { return value == "1" || value == "true" }
