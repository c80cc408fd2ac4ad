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
	// maxNodes bounds the memory of one file's XML trees: far more than 3,000 pages need.
	maxNodes = 6_000_000
	maxDepth = 400
)

// refuseCompound explains Microsoft's container, which holds both the old formats and encrypted new ones.
func refuseCompound(f file) error {
	if bytes.Contains(f.data, []byte(strings.Join(strings.Split("EncryptedPackage", ""), "\x00"))) {
		return f.locked()
	}
	if f.extension() == "msg" {
		return fault.Invalid("%s is in Outlook's own binary format. Save the message as .eml or PDF and try that.", f.name)
	}
	modern := ".docx, .xlsx or .pptx"
	switch ext := strings.TrimSuffix(f.extension(), "x"); ext {
	case "doc", "xls", "ppt":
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
	err     error
}

func (r *Reader) readOffice(ctx context.Context, f file) (Document, error) {
	archive, err := zip.NewReader(bytes.NewReader(f.data), int64(len(f.data)))
	if err != nil {
		return Document{}, err
	}
	o := &office{file: f, ctx: ctx, entries: map[string]*zip.File{}}
	for _, entry := range archive.File {
		if *f.room -= int64(min(entry.UncompressedSize64, MaxUnpacked+1)); *f.room < 0 {
			return Document{}, f.tooLargeUnpacked()
		}
		o.entries[strings.ToLower(strings.ReplaceAll(entry.Name, `\`, "/"))] = entry
	}
	main := o.links("").first("officeDocument")
	for _, usual := range []string{"word/document.xml", "xl/workbook.xml", "ppt/presentation.xml"} {
		if main == "" && o.entries[usual] != nil {
			main = usual
		}
	}
	if !strings.HasSuffix(main, ".xml") {
		return Document{}, f.unsupported()
	}
	var doc Document
	switch root := o.tree(main); root.name {
	case "document":
		doc = readWord(o, main, root, r.ocr)
	case "workbook":
		doc = readWorkbook(o, main, root)
	case "presentation":
		doc = readSlides(o, main, root, r.ocr)
	default:
		o.fail(f.damaged())
	}
	return doc, o.err
}

func (f file) tooLargeUnpacked() error {
	return fault.TooLarge("%s unpacks to more than the limit of 500 MiB. Split it into smaller files.", f.name)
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

// tree returns a part's root element. No name gives an empty tree, for parts that are optional.
func (o *office) tree(name string) *node {
	return o.stream(name, "", nil)
}

// stream is tree, except that each element called each is handed over and not kept.
func (o *office) stream(name, each string, take func(*node)) *node {
	if name == "" || o.err != nil {
		return &node{}
	}
	r, err := o.open(name)
	if err != nil {
		o.fail(err)
		return &node{}
	}
	defer r.Close()
	decoder := xml.NewDecoder(r)
	decoder.CharsetReader = charset.NewReaderLabel
	open, kept := []*node{{}}, 0
	for o.err == nil {
		token, err := decoder.RawToken()
		top := open[len(open)-1]
		if errors.Is(err, io.EOF) && len(open) == 1 && len(top.children) > 0 {
			return top.children[0]
		}
		switch t := token.(type) {
		case nil:
			o.fail(err)
		case xml.StartElement:
			if t.Name.Local == each {
				kept = o.nodes
			}
			open = append(open, &node{name: t.Name.Local, attrs: t.Attr})
			if o.nodes++; o.nodes > maxNodes || len(open) > maxDepth {
				o.fail(fault.TooLarge("%s is too complex to read: it holds more than 3,000 pages would. Split it into smaller files.", o.name))
			}
		case xml.CharData:
			if len(top.children) == 0 {
				top.text += string(t)
			}
		case xml.EndElement:
			if open = open[:len(open)-1]; len(open) == 0 || t.Name.Local != top.name {
				o.fail(o.damaged())
			} else if top.name == each {
				take(top)
				o.nodes = kept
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
