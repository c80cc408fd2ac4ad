//go:build linux

package main

import (
	"archive/zip"
	"bufio"
	"bytes"
	"fmt"
	"io"
	"math/rand/v2"
	"strings"

	"codeberg.org/go-pdf/fpdf"
)

// prose returns exactly size bytes of seeded paragraphs.
func prose(size int) []byte {
	words := strings.Fields("revenue margin customer contract renewal the of and to in forecast quarter growth cost hiring supplier risk cash board price")
	random := rand.New(rand.NewPCG(1, 2))
	text := make([]byte, 0, size+100)
	for n := 1; len(text) < size; n++ {
		text = append(text, words[random.IntN(len(words))]...)
		switch {
		case n%60 == 0:
			text = fmt.Appendf(text, " %d.\n\n", random.IntN(100_000))
		case n%12 == 0:
			text = append(text, ". "...)
		default:
			text = append(text, ' ')
		}
	}
	return text[:size]
}

// message returns a request with a message of so many characters, each of two bytes.
func message(characters int) ([]byte, error) {
	return fmt.Appendf(nil, `{"message":"%s"}`, strings.Repeat("é", characters)), nil
}

// body returns a request of size bytes, filled out with a list that the route ignores.
func body(size int) ([]byte, error) {
	const head, tail = `{"message":"Hello","more":[0`, `]}`
	room := size - len(head) - len(tail)
	return []byte(head + strings.Repeat(",0", room/2) + strings.Repeat(" ", room%2) + tail), nil
}

func text(size int) ([]byte, error) { return prose(size), nil }

// pdf returns full pages of about 550 words.
func pdf(pages int) ([]byte, error) {
	const lines, width = 50, 76
	all := strings.ReplaceAll(string(prose(pages*lines*width)), "\n", " ")
	doc := fpdf.New("P", "mm", "A4", "")
	doc.SetFont("Helvetica", "", 10)
	for line := range pages * lines {
		if line%lines == 0 {
			doc.AddPage()
		}
		doc.Text(20, float64(20+5*(line%lines)), all[line*width:][:width])
	}
	var out bytes.Buffer
	err := doc.Output(&out)
	return out.Bytes(), err
}

// docx returns a file that unpacks to size bytes. As in Word's own files, most of them are formatting.
func docx(size int) ([]byte, error) {
	const head, tail = `<w:document><w:body>`, `</w:body></w:document>`
	const run = `<w:r w:rsidR="00A1B2C3"><w:rPr><w:rFonts w:ascii="Calibri" w:hAnsi="Calibri" w:cs="Calibri"/><w:color w:val="1F2430"/>` +
		`<w:sz w:val="22"/><w:lang w:val="en-GB"/></w:rPr><w:t xml:space="preserve">%s </w:t></w:r>`
	var paragraph strings.Builder
	paragraph.WriteString("<w:p>")
	for word := range strings.FieldsSeq(string(prose(200))) {
		fmt.Fprintf(&paragraph, run, word)
	}
	paragraph.WriteString("</w:p>")
	room := size - len(head) - len(tail)
	return office(nil, "word/document.xml", func(w io.Writer) {
		fmt.Fprint(w, head)
		for range room / len(paragraph.String()) {
			fmt.Fprint(w, paragraph.String())
		}
		fmt.Fprint(w, strings.Repeat(" ", room%len(paragraph.String())), tail)
	})
}

// office zips some small parts and a large one.
func office(small map[string]string, name string, large func(io.Writer)) ([]byte, error) {
	var out bytes.Buffer
	archive := zip.NewWriter(&out)
	add := func(name string, write func(io.Writer)) error {
		part, err := archive.Create(name)
		if err != nil {
			return err
		}
		buffered := bufio.NewWriter(part)
		write(buffered)
		return buffered.Flush()
	}
	for name, content := range small {
		if err := add(name, func(w io.Writer) { fmt.Fprint(w, content) }); err != nil {
			return nil, err
		}
	}
	if err := add(name, large); err != nil {
		return nil, err
	}
	err := archive.Close()
	return out.Bytes(), err
}
