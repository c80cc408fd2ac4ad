// Package plain words things for a reader who has never seen a terminal. The rest of Cabinet
// names settings, variables, tools and commands exactly, since the terminal and the API need that.
package plain

import (
	"cmp"
	"regexp"
	"strings"
	"unicode"

	"github.com/cabinet/cabinet/internal/gateway/web/ui"
	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/text/phrase"
)

var (
	// A word is a quotation, which is somebody's own and stays as it is, or a stretch that could be a name.
	word       = regexp.MustCompile(`"[^"\n]*"|[\pL\d][\pL\d_./:@<>-]*[\pL\d]`)
	bareWord   = regexp.MustCompile(`[\w./@]*\w`)
	identifier = regexp.MustCompile(`^[A-Za-z][A-Za-z\d]*(?:_[A-Za-z\d]+)+$|^[a-z]{2,}(?:[A-Z][a-z]+)+$`)
	hump       = regexp.MustCompile(`([a-z])([A-Z])`)
	promptTag  = regexp.MustCompile(`</?([a-z]+(?:_[a-z]+)*)(?: [^<>\n]*)?>`)
	operand    = regexp.MustCompile(`"[^"]*"|\d{4}-\d\d-\d\d|[\pL_][\pL\d_]*\(?|\d[\w.]*|\*\*?|/|\s-\s`)
)

// Notice words something that Cabinet itself says: a setting gets its label, and what is for a terminal is left out.
func Notice(n fault.Notice) string {
	text := n.Words(Setting(n.Setting))
	if n.Model != "" {
		text = strings.ReplaceAll(text, n.Model, Model(n.Model))
	}
	if strings.HasPrefix(n.Cause, "{setting}") {
		return Sentence(text)
	}
	return text
}

// spelled parts the words of an identifier, and leaves anything else alone.
func spelled(name string) string {
	if !identifier.MatchString(name) {
		return name
	}
	return apart(name)
}

func apart(name string) string {
	return strings.ToLower(strings.NewReplacer("_", " ", ".", " ").Replace(hump.ReplaceAllString(name, "$1 $2")))
}

// Names parts the words of each identifier in a text.
func Names(text string) string { return word.ReplaceAllStringFunc(text, spelled) }

// Prompt returns an agent's soul or a skill for reading, with its tools and tags in words.
func Prompt(markdown string) string {
	markdown = strings.NewReplacer("![title](chart:S12)", "chart", "[S12]", "a numbered citation").Replace(markdown)
	return bareWord.ReplaceAllStringFunc(promptTag.ReplaceAllString(markdown, "$1"), func(name string) string {
		if title := tools[name]; title != "" && strings.Contains(name, "_") {
			return "“" + title + "”"
		}
		return spelled(name)
	})
}

// Formula writes a step of a calculation as on paper, with the names under which its steps are shown.
func Formula(formula string) string {
	return operand.ReplaceAllStringFunc(formula, func(part string) string {
		switch first := []rune(part)[0]; {
		case strings.HasSuffix(part, "("):
			return strings.ReplaceAll(part, "_", " ")
		case unicode.IsDigit(first) && len(part) > 4:
			return phrase.Grouped(part)
		case unicode.IsLetter(first) && len(part) > 1:
			return ui.Words(part)
		}
		return cmp.Or(map[string]string{"*": "×", "**": "^", "/": "÷", " - ": " − "}[part], part)
	})
}

// Sentence begins a phrase with a capital, unless it begins with an address.
func Sentence(text string) string {
	if opening, _, _ := strings.Cut(text, " "); strings.Contains(opening, "@") {
		return text
	}
	return phrase.Capital(text)
}
