package extract

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/gogs/chardet"
	"golang.org/x/net/html/charset"

	"github.com/cabinet/cabinet/internal/platform/fault"
)

// pageBytes is the length of a page in a file that has none of its own.
const pageBytes = 4000

// manyParts is the number of parts after which short sections are joined, since a part costs more than their text.
const manyParts = 50_000

func readText(f file) (Document, error) {
	text, notices, err := decode(f)
	if err != nil {
		return Document{}, err
	}
	doc := Document{Format: "txt", Notices: notices}
	switch f.extension() {
	case "md", "markdown":
		doc.Format = "md"
	case "txt", "text", "":
	default: // data and subtitles, in which bars and lines of numbers make no tables
		doc.Parts, doc.Sheets = byHeading(text), []Sheet{}
		return doc, nil
	}
	doc.Parts = byHeading(Tabulate(text))
	return doc, nil
}

// decode returns a text file as UTF-8 with plain line ends, and a notice if its encoding was a guess.
func decode(f file) (text string, notices []string, err error) {
	data, strayNULs := f.data, len(f.data)/10 // exports leave a few; binary files are full of them
	if !utf8.Valid(data) {
		guesses, _ := chardet.NewTextDetector().DetectAll(data)
		// The name settles a tie, so that a file always reads the same.
		best := slices.MinFunc(append(guesses, chardet.Result{}), func(a, b chardet.Result) int {
			return cmp.Or(b.Confidence-a.Confidence, cmp.Compare(a.Charset, b.Charset))
		})
		encoding, name := charset.Lookup(best.Charset)
		if encoding == nil {
			return "", nil, f.notText()
		}
		data, _ = encoding.NewDecoder().Bytes(data) // bad bytes are replaced, not refused
		strayNULs = 0
		if !strings.HasPrefix(name, "utf-") {
			const guessed = "The file is not UTF-8 and was read as %s. If letters look wrong, save it as UTF-8."
			notices = []string{fmt.Sprintf(guessed, name)}
		}
	}
	data = bytes.TrimRight(bytes.TrimPrefix(data, []byte("\uFEFF")), "\x00\x1a")
	if bytes.Count(data, []byte{0}) > strayNULs {
		return "", nil, f.notText()
	}
	return plainLines(strings.ReplaceAll(string(data), "\x00", "")), notices, nil
}

func (f file) notText() error {
	return fault.Invalid("%s is not text, or its encoding is not marked. Save it as UTF-8 text, or as %s.", f.name, formats)
}

func plainLines(text string) string {
	return strings.ReplaceAll(strings.ReplaceAll(text, "\r\n", "\n"), "\r", "\n")
}

// oneLine collapses white space, for a table cell or a location.
func oneLine(text string) string {
	for i := range len(text) {
		if c := text[i]; c < ' ' || c >= utf8.RuneSelf || c == ' ' && (i == 0 || i == len(text)-1 || text[i-1] == ' ') {
			var line strings.Builder
			for word := range strings.FieldsSeq(text) {
				line.WriteByte(' ')
				line.WriteString(word)
			}
			return strings.TrimPrefix(line.String(), " ")
		}
	}
	return text
}

// byHeading cuts Markdown before each heading that follows text.
func byHeading(text string) []Part {
	var parts []Part
	var heading string
	start, at, hasBody, fenced := 0, 0, false, false
	flush := func() {
		parts = append(parts, Part{Location: heading, Text: strings.Trim(text[start:at], "\n")})
		start, hasBody = at, false
	}
	for line := range strings.Lines(text) {
		if strings.HasPrefix(line, "```") || strings.HasPrefix(line, "~~~") {
			fenced = !fenced
		}
		title, spaced := strings.CutPrefix(strings.TrimLeft(line, "#"), " ")
		if spaced && line[0] == '#' && !fenced && len(title) < 200 {
			if hasBody && (len(parts) < manyParts || at-start > blockBytes) {
				flush()
			}
			if !hasBody {
				heading = oneLine(title)
			}
		} else if strings.TrimSpace(line) != "" {
			hasBody = true
		}
		at += len(line)
	}
	flush()
	return parts
}

// paginate cuts long parts and numbers stretches of about a page, so that any file can be read a little at a time.
func paginate(parts []Part) (paged []Part, pages int) {
	used := pageBytes
	for _, part := range parts {
		for _, piece := range Cut(part, pageBytes) {
			if used+len(piece.Text) > pageBytes {
				pages, used = pages+1, 0
			}
			used += len(piece.Text)
			piece.Page = pages
			paged = append(paged, piece)
		}
	}
	return paged, pages
}

// Cut returns a part in pieces of at most size bytes, ending at paragraphs or
// lines where it can. A piece that begins inside a table gets its first row as Header.
func Cut(part Part, size int) []Part {
	var pieces []Part
	for len(part.Text) > size {
		at := size
		for !utf8.RuneStart(part.Text[at]) && at > size-utf8.UTFMax {
			at--
		}
		for _, boundary := range []string{"\n\n", "\n", ". ", "。", " "} {
			if i := strings.LastIndex(part.Text[size/4:size], boundary); i >= 0 {
				at = size/4 + i + len(boundary)
				break
			}
		}
		piece := part
		piece.Text = strings.TrimRight(part.Text[:at], "\n ")
		pieces = append(pieces, piece)
		part.Header = openTable(part.Header, part.Text[:at])
		rest := strings.TrimLeft(part.Text[at:], "\n")
		part.Gap, part.Text = new(part.Text[len(piece.Text):len(part.Text)-len(rest)]), rest
	}
	return append(pieces, part)
}

// openTable returns the header of the table in which text ends, given that of the table in which it began.
func openTable(header, text string) string {
	for line := range strings.Lines(text) {
		if !strings.Contains(line, " |") {
			header = ""
		} else if header == "" && len(line) < pageBytes/4 {
			header = strings.TrimSuffix(line, "\n")
		}
	}
	return header
}
