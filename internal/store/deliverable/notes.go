package deliverable

import (
	"regexp"
	"strings"
)

// NotesHeading is the heading under which a writer puts what is for the author alone.
const NotesHeading = "## Notes for the author"

var (
	heading = regexp.MustCompile(`^ {0,3}(#{1,6})\s+(.*)`)
	// boldLead is a line that opens in bold, as writers often set a heading.
	boldLead = regexp.MustCompile(`^\s*(?:\*\*|__)(.+?)(?:\*\*|__):?(.*)`)
	// forAuthor matches the words of a heading whose section must not be sent.
	forAuthor = regexp.MustCompile(`(?i)\bnotes? (?:for|to) the author\b|\bauthor['’]?s? notes?\b|` +
		`\b(?:remove|delete|cut)(?: this)?(?: section)? before (?:sending|sharing|circulating|forwarding)\b`)
)

// SplitNotes moves the sections that are headed as notes for the author out of a text, and adds them to the notes.
func SplitNotes(text, notes string) (rest, allNotes string) {
	const belowEveryHeading = 7
	var kept, moved []string
	notesLevel := 0 // of the heading whose section is being moved
	for line := range strings.SplitSeq(text, "\n") {
		level, words, after := 0, "", ""
		if found := heading.FindStringSubmatch(line); found != nil {
			level, words = len(found[1]), found[2]
		} else if found := boldLead.FindStringSubmatch(line); found != nil && notesLevel == 0 {
			level, words, after = belowEveryHeading, found[1], found[2]
		}
		if level != 0 && level <= notesLevel {
			notesLevel = 0
		}
		switch {
		case notesLevel != 0:
			moved = append(moved, line)
		case forAuthor.MatchString(words):
			notesLevel = level
			moved = append(moved, strings.TrimSpace(after))
		default:
			kept = append(kept, line)
		}
	}
	if moved == nil {
		return text, notes
	}
	rest = strings.TrimSuffix(strings.TrimSpace(strings.Join(kept, "\n")), "\n---") // the rule that set the notes apart
	allNotes = notes + "\n\n" + strings.TrimSpace(strings.Join(moved, "\n"))
	return strings.TrimSpace(rest), strings.TrimSpace(allNotes)
}
