package render_test

import (
	"errors"
	"regexp"
	"strings"
	"testing"

	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/text/render"
)

var sourceID = regexp.MustCompile(`\bS\d+\b|chart:`)

func TestEveryFormatHasTheMarksAndTheEvidenceAndNoIDs(t *testing.T) {
	marks := map[string][]string{
		"update": {"$19,400 (conflict)", "$1.9 million (untraced)", "October's is $23,960", "Stated by Maya Chen"},
		"pack":   {"83.9% (stale)", "$1.5 million (assumed)", "$1.9 million (untraced)", "withheld this evidence"},
	}
	eachFormat(t, func(t *testing.T, format string) {
		for name, want := range marks {
			text := oneLine(textOf(t, sample(t, name), name, format))
			wantAll(t, text, want...)
			wantAll(t, text, "Tessel Inc.", "12 November 2026", "Total Income, October 2026", "cell C9",
				"seventy-five (75) days",
				"Cash divided by the month's loss", "from 212 rows", "Yearly", "15 June 2026", "No source was found")
			wantNone(t, text, secret, "Query of", "Model!", "$146,350 (sourced)")
			if id := sourceID.FindString(text); id != "" {
				t.Errorf("the %s holds %s", name, id)
			}
		}
	})
}

// wantWholeFigures checks that each amount of the twelve-month table is on one line of the text, before its appendix.
func wantWholeFigures(t *testing.T, text string) {
	t.Helper()
	for _, name := range []string{"Revenue", "Net income", "Closing cash"} {
		for _, value := range plan[name] {
			wantAll(t, text, dollars(value))
		}
	}
}

// withoutEvidence leaves only the text, so that a figure is not found whole in a note while broken in its table.
func withoutEvidence(d render.Document) render.Document {
	d.Figures, d.Citations = nil, nil
	return d
}

func TestNoFigureIsBroken(t *testing.T) {
	text := twelveMonths() + "\n\n"
	for padding := range 60 { // so that some amount meets the end of a line
		text += strings.Repeat("i", padding+1) + strings.Repeat(" word", 14) + " -$1.25 million and 1 200 000 €.\n\n"
	}
	eachFormat(t, func(t *testing.T, format string) {
		got := textOf(t, withoutEvidence(document(text)), "wide", format)
		wantWholeFigures(t, got)
		whole := min(strings.Count(got, "-$1.25 million"), strings.Count(got, "1 200 000 €"))
		if format != "xlsx" && whole != 60 {
			t.Errorf("%d of 60 amounts are whole", whole)
		}
	})
}

func markdownOf(t *testing.T, d render.Document) string {
	t.Helper()
	return strings.TrimSpace(textOf(t, d, "text", "md"))
}

func TestNotesAreNumberedInReadingOrder(t *testing.T) {
	d := document("It is {75 days|notice} [S174]. Costs rose. [S173] Sales vs. plan are **{$146,350|revenue}**, " +
		"and the loss {$136,751|loss}.\n\nIt is {75 days|notice}, as S174 says (S173) [S99]." +
		"\n\nAgain {75 days|notice}.")
	body, notes, _ := strings.Cut(markdownOf(t, d), "\n\n## Sources and calculations\n\n")
	want := "It is 75 days. [1] Costs rose. [2] Sales vs. plan are **$146,350**, and the loss $136,751. [3]\n\n" +
		"It is 75 days, as the source says. [4]\n\nAgain 75 days. [1]"
	if body != want {
		t.Errorf("the text is\n%s\nwant\n%s", body, want)
	}
	wantAll(t, notes, "1. **75 days:** “In Section 3", "2. "+strings.ReplaceAll(books, "._", `.\_`), "3. **$146,350:**")
}

func TestAFailedFigureIsMarkedWhereverItStands(t *testing.T) {
	for text, want := range map[string]string{
		"# Up {40%|untraced}\n\nText.":             "# Up 40% (untraced)",
		"Text.\n\n## Up {40%|stale}":               "## Up 40% (stale)",
		"Up **{40**%|untraced} now":                "% (untraced) now",
		`It is \{$40|untraced}.`:                   "It is $40 (untraced).",
		"`{40%|untraced}`":                         "40% (untraced)",
		"```email\nUp {40%|untraced}\n```":         "Up 40% (untraced)",
		"| {2031|untraced} |\n|---|\n| a |":        "2031 (untraced)",
		"![{Cash|conflict}](chart:S201)":           "![Closing cash (conflict)]",
		"See <https://example.com/{40|untraced}>.": "40 (untraced): No source",
		"![{Cash [S173]|stale}](chart:S201)":       "![Closing cash (stale)]",
		"Up {40% [S173]|stale} now":                "Up 40% (stale) now",
		"A status that is new: {40%|unheard}.":     "40% (untraced)",
	} {
		if got := markdownOf(t, document(text)); !strings.Contains(got, want) {
			t.Errorf("%q gave\n%s\nwant %q in it", text, got, want)
		}
	}
}

func TestWithheldEvidenceTakesItsReasonAndItsChartsSourceWithIt(t *testing.T) {
	d := document("It is {$5|withheld}.\n\n![Cash](chart:S201)")
	d.Figures[0].Status, d.Figures[0].Reason = "conflict", secret+" says $6."
	d.Citations["S201"] = render.Evidence{Withheld: true}
	eachFormat(t, func(t *testing.T, format string) {
		text := textOf(t, d, "withheld", format)
		wantAll(t, text, "$5 (conflict)")
		wantNone(t, text, secret, budget)
	})
}

func TestTextStaysTextAndCodeIsLeftOut(t *testing.T) {
	const markup = `</w:t><b x="1">R&D`
	d := document("A bell \a, " + markup + ", [a script](javascript:run), " +
		"![a tracker](https://example.com/x.png), Amazon S3." +
		"<!-- hidden -->\n\n```sql\nSELECT secret FROM pay\n```\n\n| Name |\n|---|\n| " + markup + " {5|stated} |")
	d.Title, d.Brand.Company = markup, markup
	d.Figures[0].Evidence = &render.Evidence{File: markup, Quote: markup, URL: "javascript:run"}
	eachFormat(t, func(t *testing.T, format string) {
		text := textOf(t, d, "markup", format)
		wantAll(t, strings.ReplaceAll(text, `\`, ""), markup)
		wantNone(t, text, "SELECT", "hidden -->")
		if format != "xlsx" {
			wantAll(t, oneLine(text), "Amazon S3")
		}
		_, data := file(t, d, "markup", format)
		raw := string(data)
		if format == "docx" || format == "pptx" {
			for _, part := range xmlParts(t, data) {
				raw += part
			}
		}
		wantNone(t, strings.ReplaceAll(raw, `\<`, ""), "javascript", "x.png", "<b x")
	})
}

var oddTexts = []string{"", "#", "-\n-", "| a |\n|---|", "|a|b|\n|-|-|\n|1|\n|1|2|3|",
	strings.Repeat("> - ", 40) + "deep",
	"- ![x](chart:S205)", "\xff", "a  \n   ", "[S173]", "- - 1. x", "# 🚀\n\n## 𝒜\n\n🚀",
	"-\n  | a |\n  |-|\n  | b |\n\n  c",
	strings.Repeat("x", 5000), "| a | b |\n|-|-|\n| " + strings.Repeat("x", 300) + " | " +
		strings.Repeat("Tall. ", 1500) + "|",
	strings.Repeat("| 1,000,000 ", 70) + "|\n" + strings.Repeat("|-", 70) + "|", "---\n\n---"}

func TestOddMarkdownStillRenders(t *testing.T) {
	eachFormat(t, func(t *testing.T, format string) {
		for _, text := range oddTexts {
			d := document("Some words come first, to fill a line.\n\n" + text)
			d.Figures = []render.Figure{{Start: -1, End: 3}, {Start: 5, End: 1 << 20}, {Start: 2, End: 7},
				{Start: 4, End: 9}}
			if f, err := render.Render(d, format); err != nil || len(f.Data) == 0 {
				t.Errorf("%.40q: %v", text, err)
			}
		}
		if _, err := render.Render(render.Document{}, format); err != nil {
			t.Errorf("a blank document: %v", err)
		}
	})
}

func FuzzRender(f *testing.F) {
	f.Add("# A\n\n**b** [c](https://example.com?a&b) `<d>` [S173]\n\n> 1. "+
		"e\n>    - f\n\n| g | h |\n|---|--:|\n| i | 1 |", 3, 9)
	f.Fuzz(func(t *testing.T, markdown string, start, end int) {
		d := render.Document{Markdown: markdown, Figures: []render.Figure{{Start: start, End: end}}}
		for _, format := range []string{"html", "md", "docx", "pptx"} {
			file, err := render.Render(d, format)
			if err != nil {
				t.Fatal(err)
			}
			if format == "docx" || format == "pptx" {
				xmlParts(t, file.Data)
			}
		}
	})
}

func TestABadBrandOrFormatNamesTheRemedy(t *testing.T) {
	for want, brand := range map[string]render.Brand{
		"PNG or JPEG": {Logo: []byte("<svg/>")}, "#1d3557": {Colour: "teal"}, "A4 or Letter": {Paper: "Legal"},
	} {
		if message, _ := fault.Message(render.CheckBrand(brand)); !strings.Contains(message, want) {
			t.Errorf("the message is %q, want %q in it", message, want)
		}
	}
	if err := render.CheckBrand(render.Brand{Colour: " FE0 ", Paper: "letter"}); err != nil {
		t.Error(err)
	}
	if _, err := render.Render(render.Document{}, "odt"); !errors.Is(err, fault.ErrInvalid) {
		t.Errorf("an unknown format gave %v", err)
	}
}
