package brief

import (
	"fmt"
	"slices"
	"strings"

	"github.com/cabinet/cabinet/internal/platform/source"
	"github.com/cabinet/cabinet/internal/store/conversation"
	"github.com/cabinet/cabinet/internal/work/schedule"
)

// list writes sections as Markdown. Of a long one it keeps what is new.
func list(sections []Section, seen mark, word func(Item) string) string {
	const most = 15
	var b strings.Builder
	for _, s := range sections {
		items := s.Items
		if len(items) > most {
			fresh := slices.DeleteFunc(slices.Clone(items), func(i Item) bool { return !seen.lacks(i) })
			items = append(fresh, slices.DeleteFunc(slices.Clone(items), seen.lacks)...)[:most]
		}
		b.WriteString("**" + s.Title + "**\n")
		for _, i := range items {
			b.WriteString("- " + word(i) + "\n")
		}
		if more := len(s.Items) - len(items); more > 0 {
			fmt.Fprintf(&b, "- and %d more, which Today lists\n", more)
		}
		b.WriteString("\n")
	}
	return strings.TrimSpace(b.String())
}

func (i Item) String() string {
	if i.Note == "" {
		return i.Text
	}
	return i.Text + " (" + i.Note + ")"
}

func (d *Desk) plain(f Facts, seen mark) string {
	return list(f.Sections(), seen, func(i Item) string { return d.Literal(i.String()) })
}

// show returns work that puts the facts before a model. A memory comes as
// a source of its own, so that it can be cited, and blanked when it is deleted.
func show(f Facts, seen mark, prompt string) schedule.Work {
	w := schedule.Work{Prompt: prompt, Options: conversation.Options{NoPassages: true}}
	text := list(f.Sections(), seen, func(i Item) string {
		if i.source != nil {
			i.Text, w.Sources = i.source.Title, append(w.Sources, *i.source)
		}
		w.Options.Tainted = w.Options.Tainted || i.Tainted
		if seen.lacks(i) {
			return "New: " + i.String()
		}
		return i.String()
	})
	if text != "" {
		w.Sources = append(w.Sources, source.Source{Kind: source.Company, Title: "Today", Location: f.Date, Text: text, Tainted: w.Options.Tainted})
	}
	return w
}
