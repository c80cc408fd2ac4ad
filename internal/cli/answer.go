package cli

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/cabinet/cabinet/internal/engine/figure"
	"github.com/cabinet/cabinet/internal/platform/collect"
	"github.com/cabinet/cabinet/internal/text/phrase"
	"github.com/cabinet/cabinet/internal/text/untrusted"
)

// report prints what follows an answer's text, and the text itself unless that was shown live.
func (c *console) report(a answer, live, withSources bool) {
	if !live && a.Text != "" {
		c.say("%s", strings.TrimRight(figure.MarkFigures(a.Text, a.Figures), "\n"))
	}
	c.listMarked(a)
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

// listMarked gives each marked figure a line with its status and its reason, and then prints the other notes.
func (c *console) listMarked(a answer) {
	var lines []string
	for _, f := range a.Figures {
		line := fmt.Sprintf("%s (%s): %s", f.Text, f.Status, f.Reason)
		if !f.Traced && !slices.Contains(lines, line) {
			lines = append(lines, line)
		}
	}
	if len(lines) > 0 {
		c.say("\nFigures to check\n  %s", strings.Join(lines, "\n  "))
	}
	listed := figure.Report{Figures: a.Figures}.Disagreements()
	for _, note := range a.Notes {
		if !slices.Contains(listed, note) {
			c.say("\n%s", note)
		}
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
		places[s.Title] = collect.Distinct(places[s.Title], s.Location)
	}
	for _, title := range titles {
		lines = append(lines, untrusted.Line("Also read: "+phrase.Join(", ", title, phrase.Join(", ", places[title]...)), 120))
	}
	if len(lines) > 0 {
		c.say("\nSources\n  %s", strings.Join(lines, "\n  "))
	}
}
