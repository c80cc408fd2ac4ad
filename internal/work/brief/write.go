package brief

import (
	"fmt"
	"slices"
	"strings"

	"github.com/cabinet/cabinet/internal/platform/lineage"
	"github.com/cabinet/cabinet/internal/platform/source"
	"github.com/cabinet/cabinet/internal/store/conversation"
	"github.com/cabinet/cabinet/internal/store/people"
	"github.com/cabinet/cabinet/internal/text/untrusted"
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
			known := slices.DeleteFunc(slices.Clone(items), seen.lacks)
			items = slices.Concat(fresh, known)[:most]
		}
		b.WriteString("**" + s.Title + "**\n")
		for _, i := range items {
			b.WriteString("- " + word(i) + "\n")
			for _, detail := range i.Known {
				b.WriteString("  - " + word(detail) + "\n")
			}
		}
		if more := len(s.Items) - len(items); more > 0 {
			fmt.Fprintf(&b, "- and %d more, which Today lists\n", more)
		}
		b.WriteString("\n")
	}
	return strings.TrimSpace(b.String())
}

func (d *Service) plain(f Facts, seen mark) string {
	return list(f.Sections(), seen, func(i Item) string { return d.Literal(i.String()) })
}

// lastLine names what a brief has not seen. It names every source, and the first few of anything else.
func (d *Service) lastLine(unchecked []Item, withheld int) string {
	const mostOfAKind = 5
	var gaps []string
	count, more := map[string]int{}, 0
	for _, item := range unchecked {
		count[item.Kind]++
		if count[item.Kind] > mostOfAKind && !slices.Contains([]string{SourceKind, ServiceKind, "channel", "error"}, item.Kind) {
			more++
			continue
		}
		gaps = append(gaps, d.Literal(item.String()))
	}
	if more > 0 {
		gaps = append(gaps, fmt.Sprintf("%d more, which Today lists", more))
	}
	switch {
	case withheld == 1:
		gaps = append(gaps, "1 local-only item, which is left out here and shown on Today")
	case withheld > 1:
		gaps = append(gaps, fmt.Sprintf("%d local-only items, which are left out here and shown on Today", withheld))
	case len(gaps) == 0:
		return uncheckedTitle + ": nothing."
	}
	return "**" + uncheckedTitle + "**: " + strings.Join(gaps, "; ") + "."
}

// show returns work that puts the facts before a model.
func show(f Facts, seen mark, prompt string) schedule.Work {
	w := schedule.Work{Prompt: prompt, Options: conversation.Options{NoPassages: true}}
	var quoted []lineage.Ref
	text := list(f.Sections(), seen, func(i Item) string {
		isRecord := i.Ref.Kind != ""
		isRepeat := isRecord && slices.Contains(w.From, i.Ref)
		if isRecord && !isRepeat {
			w.From = append(w.From, i.Ref)
		}
		if isRecord && i.Source == nil {
			quoted = append(quoted, i.Ref)
		}
		if i.Source != nil {
			i.Text = i.Source.Title
			given := func(s source.Source) bool { return s.Title == i.Source.Title && s.Text == i.Source.Text }
			if !slices.ContainsFunc(w.Sources, given) {
				w.Sources = append(w.Sources, *i.Source)
			}
		}
		w.Options.Label = w.Options.Label.Join(i.Label.Marks())
		if seen.lacks(i) {
			return "New: " + i.String()
		}
		return i.String()
	})
	if w.Options.Label.Tainted {
		text = untrusted.Wrap("TODAY", text)
	}
	if text != "" {
		w.Sources = append(w.Sources, source.Source{
			Kind: source.Company, Title: "Today", Location: f.Date, Text: text, From: quoted, Label: w.Options.Label,
		})
	}
	return w
}

// forModel returns the person as a model reads for them. One local-only item would otherwise keep
// the whole brief from its usual model and its channel. Such items stay on Today, and the brief counts them.
func forModel(p people.Person) people.Person {
	p.ThroughModel = true
	return p
}
