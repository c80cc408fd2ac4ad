package extract

import (
	"image"
	"slices"
	"strconv"
	"strings"

	"github.com/cabinet/cabinet/internal/platform/fault"
)

const (
	// leastShare is the part of a page that a picture must cover to be more than a logo, an icon or a signature.
	leastShare = 0.04
	// maxFigures is how many pictures of one file are read beside its text, at about a second each.
	maxFigures = 100
	// leastConfidence is tesseract's mean score, of 100, below which it has made words out of a drawing.
	leastConfidence = 60
)

// A figure is a picture that stands beside text, such as a table pasted into a report.
type figure struct {
	place   int // its page or slide, or in a Word file its own number
	outcome outcome
	text    string
}

type outcome int

const (
	recognised outcome = iota
	noTesseract
	illegible
	unopened
	tooMany
)

// figures reads the figures of one file, beside its scans. A picture that comes again, such as a letterhead, is read once.
type figures struct {
	*scanBatch
	all  []*figure
	seen map[string]bool
}

func (b *scanBatch) figures() *figures { return &figures{scanBatch: b, seen: map[string]bool{}} }

// first reports whether the picture with this identity is new.
func (f *figures) first(identity string) bool {
	known := f.seen[identity]
	f.seen[identity] = true
	return !known
}

// read starts OCR on a picture, unless a glance shows it to be a photograph: then it returns nil.
// The figure is complete once the batch has been waited for.
func (f *figures) read(place int, glance, full func() (*image.Gray, error)) *figure {
	picture, err := glance()
	if err == nil && !looksPrinted(picture) {
		return nil
	}
	found := &figure{place: place}
	f.all = append(f.all, found)
	switch {
	case err != nil:
		found.outcome = unopened
	case f.program == "":
		found.outcome = noTesseract
	case len(f.all) > maxFigures:
		found.outcome = tooMany
	default:
		if picture, err = full(); err != nil {
			found.outcome = unopened
			break
		}
		data := pgm(enlarged(inkOf(picture)))
		f.group.Go(func() error {
			// As one block, so that a table comes row by row and not column by column.
			words, err := f.recognise(data, "--psm", "6", "-c", "tessedit_create_tsv=1")
			if found.text = linesOf(words); err != nil || found.text == "" {
				found.outcome = illegible
			}
			return nil
		})
	}
	return found
}

// String returns what stands in the picture's place in the text.
func (f *figure) String() string {
	if f.outcome == recognised {
		return "[Text in a picture, by OCR]\n" + f.text
	}
	return "[A picture here was not read]"
}

// notices names the figures' places with where, as in "on pages 2-3".
func (f *figures) notices(where func(places []int) string) (notices []fault.Notice) {
	for kind, wording := range []string{
		recognised:  "Read by OCR: pictures %s. Check important figures against the original.",
		noTesseract: "pictures %s that may hold text. " + installOCR,
		illegible:   "pictures %s, in which OCR found no clear text. If there is text, use a sharper picture or paste it as text.",
		unopened:    "pictures %s, which are drawings (EMF, WMF, SVG), damaged or over 25 megapixels. If they hold text, save the file as PDF and upload that.",
		tooMany:     "pictures %s, which are past the limit of 100 in a file. Split the file.",
	} {
		var places []int
		for _, one := range f.all {
			if one.outcome == outcome(kind) {
				places = append(places, one.place)
			}
		}
		say := notRead
		if outcome(kind) == recognised {
			say = fault.Say
		}
		if len(places) > 0 {
			notices = append(notices, say(wording, where(slices.Compact(places))))
		}
	}
	return notices
}

// addTo puts each figure at the end of its page or slide.
func (f *figures) addTo(pages []Part) {
	for _, one := range f.all {
		page := &pages[one.place-1]
		page.Text = strings.TrimSpace(page.Text + "\n\n" + one.String())
	}
}

// linesOf joins the words of tesseract's TSV output, with " | " at gaps as wide as those between a table's cells.
func linesOf(tsv string) string {
	var text strings.Builder
	var line string
	var right, lineHeight, words int
	var confidence float64
	for row := range strings.Lines(tsv) {
		// level, page, block, paragraph, line, word, left, top, width, height, confidence, text
		field := strings.Split(row, "\t")
		if len(field) != 12 {
			continue
		}
		left, width, height := wholeOrZero(field[6]), wholeOrZero(field[8]), wholeOrZero(field[9])
		word := strings.Trim(field[11], " \n|") // a table's rules are read as bars
		if field[0] == "4" {
			lineHeight = height
		}
		if field[0] != "5" || word == "" {
			continue
		}
		switch now := strings.Join(field[1:5], " "); {
		case now != line:
			line = now
			text.WriteString("\n")
		case left-right > lineHeight:
			text.WriteString(" | ")
		default:
			text.WriteString(" ")
		}
		text.WriteString(word)
		score, _ := strconv.ParseFloat(field[10], 64) // none counts as zero
		right, words, confidence = left+width, words+1, confidence+score
	}
	if confidence < leastConfidence*float64(words) {
		return ""
	}
	return strings.TrimSpace(text.String())
}

func wholeOrZero(text string) int {
	n, _ := strconv.Atoi(text) // a word counts as zero
	return n
}
