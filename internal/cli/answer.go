package cli

import (
	"regexp"
	"slices"
	"strings"

	"github.com/cabinet/cabinet/internal/engine/figure"
	"github.com/cabinet/cabinet/internal/text/untrusted"
)

// report prints what follows an answer's text, and the text itself unless that was shown live.
func (c *console) report(a answer, live, withSources bool) {
	var untraced []string
	for _, f := range a.Figures {
		if !f.Traced && !slices.Contains(untraced, f.Text) {
			untraced = append(untraced, f.Text)
		}
	}
	if !live && a.Text != "" {
		c.say("%s", strings.TrimRight(figure.Mark(a.Text, figure.Report{Figures: a.Figures}), "\n"))
	} else if len(untraced) > 0 {
		c.say("\nUntraced figures, found in no source or calculation: %s", strings.Join(untraced, "; "))
	}
	for _, note := range a.Notes {
		c.say("\n%s", note)
	}
	if withSources {
		c.listSources(a)
	}
	for _, unread := range a.Unavailable {
		c.note("Note: %s", unread)
	}
	for _, action := range a.Actions {
		c.note("Done: %s", action)
	}
	if a.Stopped {
		c.note("Stopped.")
	}
	if a.CostUSD > 0 {
		c.note("Cost: %s", dollars(a.CostUSD))
	}
}

// listSources gives a line to each source that the answer cites or takes a figure
// from. The others that it was given share a line for each title.
func (c *console) listSources(a answer) {
	used := regexp.MustCompile(`\bS\d+\b`).FindAllString(a.Text, -1)
	for _, f := range a.Figures {
		used = append(used, f.Source)
	}
	var lines, titles []string
	places := map[string][]string{}
	for _, s := range a.Sources {
		if slices.Contains(used, s.ID) {
			lines = append(lines, s.Line())
			continue
		}
		if places[s.Title] == nil {
			titles = append(titles, s.Title)
		}
		if !slices.Contains(places[s.Title], s.Location) {
			places[s.Title] = append(places[s.Title], s.Location)
		}
	}
	for _, title := range titles {
		lines = append(lines, untrusted.Line("Also read: "+commas(title, commas(places[title]...)), 120))
	}
	if len(lines) > 0 {
		c.say("\nSources\n  %s", strings.Join(lines, "\n  "))
	}
}

// commas joins the parts that are not empty.
func commas(parts ...string) string {
	return strings.Join(slices.DeleteFunc(slices.Clone(parts), func(part string) bool { return part == "" }), ", ")
}
