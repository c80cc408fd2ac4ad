package search

import (
	"cmp"
	"strings"
	"unicode"
	"unicode/utf8"
)

// A passage fits the built-in embedder's window of 256 word pieces, with room for its title.
const (
	windowPieces = 230
	maxBytes     = 2400
)

// Split cuts items into passages that fit the embedder's window, at headings,
// then paragraphs, lines, sentences and words. Each part of a table, whose cells
// are set apart by "|" or tabs, begins with the table's header and keeps its units.
// Every other field is kept, and an item without a location gets that of its Markdown heading.
func Split(items ...Item) []Item {
	var passages []Item
	var splitter Splitter
	for _, item := range items {
		passages = append(passages, splitter.Split(item)...)
	}
	return passages
}

// A Splitter is Split for items that come one at a time. The zero value works.
type Splitter struct {
	started         bool
	origin, caption string // of the first item
	units           statedAbove
}

// Split returns the passages of the next item.
func (p *Splitter) Split(item Item) (passages []Item) {
	if !p.started {
		*p = Splitter{started: true, origin: item.Origin, caption: captionOf(item.Text)}
	}
	if item.Origin == p.origin && item.Kind == Documents {
		item.caption = p.caption
	}
	for _, s := range sections(item.Text) {
		for _, text := range pack(s.blocks, "\n\n", "") {
			passage := item
			passage.Text = text
			passage.Location = cmp.Or(passage.Location, s.heading)
			if !strings.Contains(text, s.heading) {
				passage.Context = strings.TrimSpace(item.Context + "\n" + s.heading)
			}
			passages = append(passages, passage)
		}
	}
	for i := range passages {
		p.units.carry(&passages[i])
	}
	return passages
}

// captionOf returns the text's first line, if that is a title: a top heading, or a few words that stand alone.
func captionOf(text string) string {
	line, rest, _ := strings.Cut(strings.TrimSpace(text[:min(len(text), 200)]), "\n")
	if heading, found := strings.CutPrefix(line, "# "); found {
		return heading
	}
	if next, _, _ := strings.Cut(rest, "\n"); rest == "" || strings.TrimSpace(next) != "" ||
		len(strings.Fields(line)) > maxLabel || strings.ContainsAny(line, ".:|\t#") {
		return ""
	}
	return line
}

type section struct {
	heading string
	blocks  []string // each fits a passage
}

func sections(text string) []section {
	all := []section{{}}
	var lines []string
	hasBody, fenced := false, false
	flush := func() {
		last := &all[len(all)-1]
		last.blocks = append(last.blocks, cutBlock(lines)...)
		lines = nil
	}
	for line := range strings.Lines(text) {
		line = strings.TrimRightFunc(line, unicode.IsSpace)
		if strings.HasPrefix(line, "```") {
			fenced = !fenced
		}
		heading, isHeading := strings.CutPrefix(strings.TrimLeft(line, "#"), " ")
		isHeading = isHeading && line[0] == '#' && !fenced && len(heading) < 200
		if line == "" || isHeading || len(lines) > 0 && isRow(line) != isRow(lines[0]) {
			flush()
		}
		if isHeading {
			// Headings with nothing between them stay together.
			if hasBody {
				all = append(all, section{})
			}
			all[len(all)-1].heading = heading
		}
		if line != "" {
			lines, hasBody = append(lines, line), !isHeading
		}
	}
	flush()
	return all
}

func isRow(line string) bool {
	return strings.Contains(line, " |") || strings.HasPrefix(line, "|") || strings.Contains(strings.TrimSpace(line), "\t")
}

// cutBlock returns a paragraph or a table in parts that each fit a passage.
func cutBlock(lines []string) []string {
	if len(lines) == 0 {
		return nil
	}
	if text := strings.Join(lines, "\n"); !isRow(lines[0]) || sizeOf(text) <= 1 {
		return cut(text, 1)
	}
	n := headerRows(lines)
	header := strings.Join(lines[:n], "\n") + "\n"
	// A wide table keeps its header even if that overfills the window: rows mean nothing without it.
	if n == len(lines) || sizeOf(header) > 2 {
		n, header = 0, ""
	}
	var rows []string
	for _, row := range lines[n:] {
		rows = append(rows, cut(row, 1)...)
	}
	return pack(rows, "\n", header)
}

// headerRows counts the rows above a Markdown rule, or else the first row and
// those after it that name no line item.
func headerRows(rows []string) int {
	for i, row := range rows[:min(len(rows), 5)] {
		if strings.Contains(row, "--") && strings.Trim(row, "|-: ") == "" {
			return i + 1
		}
	}
	n := 1
	for n < min(len(rows), 4) && (strings.HasPrefix(rows[n], " |") || strings.HasPrefix(rows[n], "\t")) {
		n++
	}
	return n
}

// cut halves text at its strongest boundaries until each part is within the limit.
func cut(text string, limit float64) []string {
	size := sizeOf(text)
	if size <= limit {
		return []string{text}
	}
	// Cutting at a whole number of parts' worth keeps the parts even and nearly full.
	parts := int(size/(0.9*limit)) + 1
	aim := len(text) * (parts / 2) / parts
	for aim > 0 && !utf8.RuneStart(text[aim]) {
		aim--
	}
	at, reach := aim, len(text)/parts/4
	for _, boundary := range []string{".\n", "。", ". ", "? ", "! ", "\n", "; ", " | ", "、", "，", " "} {
		if i := strings.LastIndex(text[aim-reach:aim], boundary); i >= 0 {
			at = aim - reach + i + len(boundary)
			break
		}
		if i := strings.Index(text[aim:aim+reach], boundary); i >= 0 {
			at = aim + i + len(boundary)
			break
		}
	}
	return append(cut(strings.TrimSpace(text[:at]), limit), cut(strings.TrimSpace(text[at:]), limit)...)
}

// pack joins as many parts as fit into each passage, after the header.
func pack(parts []string, glue, header string) []string {
	var passages []string
	room := max(0.5, 1-sizeOf(header))
	start, used := 0, 0.0
	for i, part := range parts {
		size := sizeOf(part + glue)
		// A heading or a line of introduction stays with what follows it.
		if used+size > room && used > 0.1 {
			passages = append(passages, header+strings.Join(parts[start:i], glue))
			start, used = i, 0
		}
		used += size
	}
	if start < len(parts) {
		passages = append(passages, header+strings.Join(parts[start:], glue))
	}
	return passages
}

// sizeOf estimates the share of a passage that the text fills. Figures take no
// room in the window, because they are not embedded.
func sizeOf(text string) float64 {
	pieces := 0.0
	for word, rest := nextWord(text); word != ""; word, rest = nextWord(rest) {
		switch r, _ := utf8.DecodeRuneInString(word); classOf(r) {
		case letter:
			pieces += 1.1 + float64(len(word)/9)*0.6
		case unspaced:
			pieces++
		}
	}
	return max(pieces/windowPieces, float64(len(text))/maxBytes)
}
