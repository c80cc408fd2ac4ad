// Package office packs the parts of a Word or PowerPoint file, and has the XML that both use.
package office

import (
	"archive/zip"
	"bytes"
	"encoding/xml"
	"fmt"
	"path"
	"strings"

	"github.com/cabinet/cabinet/internal/text/render/outline"
)

// The namespaces and the start of the media types.
const (
	Schemas       = "http://schemas.openxmlformats.org"
	RelationSpace = Schemas + "/officeDocument/2006/relationships"
	DrawingSpace  = Schemas + "/drawingml/2006"
	MediaType     = "application/vnd.openxmlformats-officedocument."
)

// Escape makes text safe within an element or an attribute, and leaves out the controls that XML forbids.
func Escape(text string) string {
	text = strings.Map(func(r rune) rune {
		if r < ' ' && r != '\t' && r != '\n' {
			return -1
		}
		return r
	}, text)
	var b strings.Builder
	_ = xml.EscapeText(&b, []byte(text)) // a Builder never fails
	return b.String()
}

// Unbroken returns a span's text. In a number, a space or a hyphen gives way to one at which no line breaks.
func Unbroken(s outline.Span) string {
	if !s.Whole {
		return s.Text
	}
	return strings.NewReplacer(" ", "\u00a0", "-", "−").Replace(s.Text)
}

// EMU turns points into the unit of drawings.
func EMU(points float64) int { return int(points * 12700) }

// A Package is a file's parts and the relations between them. The zero Package is ready.
type Package struct {
	parts     []part
	overrides strings.Builder
	relations map[string][]string // by the name of the part that they lead from
}

type part struct {
	name string
	data []byte
}

// AddXML adds a part. Its kind is the end of its media type, such as "wordprocessingml.styles".
func (p *Package) AddXML(name, kind, content string) {
	fmt.Fprintf(&p.overrides, `<Override PartName="/%s" ContentType="%s%s+xml"/>`, name, MediaType, kind)
	p.Add(name, []byte(xml.Header+content))
}

// Add adds a PNG or a workbook.
func (p *Package) Add(name string, data []byte) { p.parts = append(p.parts, part{name, data}) }

// Relate leads from a part to another, whose name is relative to it, and returns the relation's id.
// A hyperlink leads to an address instead.
func (p *Package) Relate(from, kind, target string) string {
	if p.relations == nil {
		p.relations = map[string][]string{}
	}
	id, mode := fmt.Sprint("rId", len(p.relations[from])+1), ""
	if kind == "hyperlink" {
		mode = ` TargetMode="External"`
	}
	const relation = `<Relationship Id="%s" Type="%s/%s" Target="%s"%s/>`
	p.relations[from] = append(p.relations[from], fmt.Sprintf(relation, id, RelationSpace, kind, Escape(target), mode))
	return id
}

func relationships(list ...string) []byte {
	return []byte(xml.Header + `<Relationships xmlns="` + Schemas + `/package/2006/relationships">` +
		strings.Join(list, "") + `</Relationships>`)
}

// Zip returns the file, whose main part is named.
func (p *Package) Zip(main string, o *outline.Outline) ([]byte, error) {
	const packageType = "application/vnd.openxmlformats-package."
	types := xml.Header + `<Types xmlns="` + Schemas + `/package/2006/content-types">` +
		`<Default Extension="rels" ContentType="` + packageType + `relationships+xml"/>` +
		`<Default Extension="xml" ContentType="application/xml"/><Default Extension="png" ContentType="image/png"/>` +
		`<Default Extension="xlsx" ContentType="` + MediaType + `spreadsheetml.sheet"/>` +
		`<Override PartName="/docProps/core.xml" ContentType="` + packageType + `core-properties+xml"/>` +
		p.overrides.String() + `</Types>`
	properties := xml.Header + `<cp:coreProperties xmlns:cp="` + Schemas + `/package/2006/metadata/core-properties" ` +
		`xmlns:dc="http://purl.org/dc/elements/1.1/"><dc:title>` + Escape(o.Title) + `</dc:title>` +
		`<dc:creator>` + Escape(o.Company) + `</dc:creator></cp:coreProperties>`
	root := relationships(
		`<Relationship Id="rId1" Type="`+RelationSpace+`/officeDocument" Target="`+main+`"/>`,
		`<Relationship Id="rId2" Type="`+Schemas+`/package/2006/relationships/metadata/core-properties" `+
			`Target="docProps/core.xml"/>`)
	parts := []part{{"[Content_Types].xml", []byte(types)}, {"_rels/.rels", root},
		{"docProps/core.xml", []byte(properties)}}
	for _, each := range p.parts {
		parts = append(parts, each)
		if list := p.relations[each.name]; len(list) > 0 {
			folder, file := path.Split(each.name)
			parts = append(parts, part{folder + "_rels/" + file + ".rels", relationships(list...)})
		}
	}

	var out bytes.Buffer
	archive := zip.NewWriter(&out)
	for _, each := range parts {
		file, err := archive.Create(each.name)
		if err != nil {
			return nil, err
		}
		if _, err := file.Write(each.data); err != nil {
			return nil, err
		}
	}
	err := archive.Close()
	return out.Bytes(), err
}
