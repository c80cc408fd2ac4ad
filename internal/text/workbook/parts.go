package workbook

import (
	"archive/zip"
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/cabinet/cabinet/internal/platform/fault"
)

// maxXML is far above what a workbook within the limits on cells and formulas unpacks to.
const maxXML = 200 << 20

// parts are the files inside an XLSX file. The first failure stays in err, and later reads give nothing.
type parts struct {
	archive  *zip.Reader
	byName   map[string]*zip.File
	workbook string // the name of the main part
	unpacked uint64
	err      error
}

func openParts(data []byte) (*parts, error) {
	archive, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		return nil, err
	}
	p := &parts{archive: archive, byName: map[string]*zip.File{}, workbook: "xl/workbook.xml"}
	for _, file := range archive.File {
		p.byName[partKey(file.Name)] = file
	}
	if main := p.linked("", "officeDocument"); len(main) > 0 {
		p.workbook = main[0]
	}
	return p, p.err
}

func partKey(name string) string { return strings.ToLower(strings.ReplaceAll(name, `\`, "/")) }

// read returns nil for a part that is not there.
func (p *parts) read(name string) []byte {
	file := p.byName[partKey(name)]
	if file == nil || p.err != nil {
		return nil
	}
	p.unpacked += min(file.UncompressedSize64, maxXML+1)
	if p.unpacked > maxXML {
		p.err = fault.TooLarge(
			"The workbook unpacks to more than 200 MiB, which is too much to recalculate. %s",
			trimAdvice,
		)
		return nil
	}
	content, err := file.Open()
	if err != nil {
		p.err = err
		return nil
	}
	defer content.Close()
	data := make([]byte, file.UncompressedSize64)
	_, p.err = io.ReadFull(content, data)
	return data
}

// A link leads from one part to another.
type link struct{ id, kind, target string }

func linksPart(from string) string {
	folder, name := path.Split(from)
	return folder + "_rels/" + name + ".rels"
}

func (p *parts) links(from string) []link {
	var all []link
	p.walk(p.read(linksPart(from)), func(e *element) {
		target := e.attr("Target")
		if !strings.HasPrefix(target, "/") {
			target = path.Join(path.Dir(from), target)
		}
		all = append(all, link{e.attr("Id"), path.Base(e.attr("Type")), strings.TrimPrefix(target, "/")})
	})
	return all
}

// linked returns the parts of one kind that a part leads to.
func (p *parts) linked(from, kind string) []string {
	var targets []string
	for _, l := range p.links(from) {
		if l.kind == kind {
			targets = append(targets, l.target)
		}
	}
	return targets
}

// An element is a piece of XML, with its place in the part's bytes so that it can be replaced.
type element struct {
	name, prefix string // the prefix ends in a colon, if there is one
	attrs        []xml.Attr
	text         string
	parent       *element
	// start and end enclose the whole element. Its content starts at inner and ends at closing.
	start, inner, closing, end int
}

func (e *element) attr(name string) string {
	for _, a := range e.attrs {
		if a.Name.Local == name {
			return a.Value
		}
	}
	return ""
}

func (e *element) number(name string, absent int) int {
	n, err := strconv.Atoi(e.attr(name))
	if err != nil {
		return absent
	}
	return n
}

func (e *element) flag(name string) bool { return e.attr(name) == "1" || e.attr(name) == "true" }

func (e *element) under(name string) bool { return e.parent != nil && e.parent.name == name }

// walk visits each element when it ends, so children come before their parent.
func (p *parts) walk(data []byte, visit func(*element)) {
	decoder := xml.NewDecoder(bytes.NewReader(data))
	var open *element
	for p.err == nil {
		before := int(decoder.InputOffset())
		next, err := decoder.RawToken()
		if err != nil {
			if !errors.Is(err, io.EOF) || open != nil {
				p.err = fmt.Errorf("read XML: %w", err)
			}
			return
		}
		switch t := next.(type) {
		case xml.StartElement:
			open = &element{
				name:   t.Name.Local,
				attrs:  t.Attr,
				parent: open,
				start:  before,
				inner:  int(decoder.InputOffset()),
			}
			if t.Name.Space != "" {
				open.prefix = t.Name.Space + ":"
			}
		case xml.CharData:
			if open != nil && (open.text == "" || len(bytes.TrimSpace(t)) > 0) {
				open.text += string(t)
			}
		case xml.EndElement:
			if open != nil {
				open.closing, open.end = before, int(decoder.InputOffset())
				visit(open)
				open = open.parent
			}
		}
	}
}

// A patch replaces the bytes of a part from start to end.
type patch struct {
	start, end int
	text       string
}

// applyPatches applies patches that do not overlap. Those that insert at one place keep their order.
func applyPatches(data []byte, patches []patch) []byte {
	slices.SortStableFunc(patches, func(a, b patch) int { return (a.start + a.end) - (b.start + b.end) })
	patched := make([]byte, 0, len(data))
	done := 0
	for _, p := range patches {
		patched = append(patched, data[done:p.start]...)
		patched = append(patched, p.text...)
		done = p.end
	}
	return append(patched, data[done:]...)
}

// repack returns the file with some parts replaced, by partKey. A nil part is left out.
func (p *parts) repack(replaced map[string][]byte) ([]byte, error) {
	if p.err != nil {
		return nil, p.err
	}
	var out bytes.Buffer
	archive := zip.NewWriter(&out)
	for _, file := range p.archive.File {
		var err error
		content, changed := replaced[partKey(file.Name)]
		switch {
		case !changed:
			err = archive.Copy(file)
		case content != nil:
			err = addPart(archive, file.Name, content)
		}
		if err != nil {
			return nil, err
		}
	}
	err := archive.Close()
	return out.Bytes(), err
}

func addPart(archive *zip.Writer, name string, content []byte) error {
	w, err := archive.Create(name)
	if err != nil {
		return err
	}
	_, err = w.Write(content)
	return err
}
