// Package plain words things for a reader who has never seen a terminal. The rest of Cabinet
// names settings, variables, tools and commands exactly, since the terminal and the API need that.
package plain

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"github.com/cabinet/cabinet/internal/gateway/web/ui"
	"github.com/cabinet/cabinet/internal/platform/config"
)

func pattern(expression string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expression) })
}

var (
	// A word is a quotation, which is somebody's own and stays as it is, or a stretch that could be a name.
	word       = pattern(`"[^"\n]*"|[\pL\d][\pL\d_./:@<>-]*[\pL\d]`)
	bareWord   = pattern(`[\w./@]*\w`)
	identifier = pattern(`^[A-Za-z][A-Za-z\d]*(?:_[A-Za-z\d]+)+$|^[a-z]{2,}(?:[A-Z][a-z]+)+$`)
	hump       = pattern(`([a-z])([A-Z])`)
	promptTag  = pattern(`</?([a-z]+(?:_[a-z]+)*)(?: [^<>\n]*)?>`)
	operand    = pattern(`"[^"]*"|\d{4}-\d\d-\d\d|[\pL_][\pL\d_]*\(?|\d[\w.]*|\*\*?|/|\s-\s`)
)

// detours are the remedies that lead through a terminal or a file, each with the way through these pages.
var detours = sync.OnceValue(func() (all []detour) {
	for _, d := range [][2]string{
		{`No model is connected: (\S+) needs .*? such as ollama/qwen3\.`, "No model is connected: $1 needs a key or an address."},
		{` You can also connect one on Cabinet's first page, which .cabinet open. shows\. Until then`, " Until one is,"},
		{`Set \S+( \(or \S+\))? to a current key`, "Enter a current key"},
		{`[A-Z_]+ \(or (\S+)\)`, "$1"},
		{`name another model in defaultFallback`, "choose a model to fall back on"},
		{`the address in (providers\.\S+)`, "$1"},
		{`start again with /new`, "start a new conversation"},
		{`Send /resume to let it go on`, "Resume it in the settings"},
		{`(?i)set (\S+_BOT_TOKEN) or the agent's binding`, "enter it as $1"},
		{`Set EMAIL_PASSWORD to an app password`, "Enter an app password"},
		{`, or run: gcloud .*`, "."},
		{`(?:: see|, as) docs/\S+\.md(?: shows)?`, ", as the manual describes"},
		{`docs/\S+\.md`, "the manual"},
		{"with `cabinet workflow resume \\w+`, or at", "at"},
		{"with `cabinet workflow resume \\w+`", "on its page"},
		{",? or with `cabinet [^`]*`", ""},
		{"Run `cabinet onboard`.*", "Describe the company first."},
		{`where read_document reads every page`, "where every page can be read"},
		{`where read_document gives them`, "where they can be read"},
		{`Set SLACK_APP_TOKEN or .*`, "Enter its app-level token."},
		{`^Message \d+ (to|may)`, "A message $1"},
		{`Triage (may use|is switched)`, "Alert screening $1"},
		{`be triaged`, "be judged"},
		{`(this run) \(\w+\)`, "$1"},
		{`budget for one turn`, "budget for one answer"},
		{`an IANA (?:name|time zone)`, "a region and city"},
	} {
		all = append(all, detour{regexp.MustCompile(d[0]), d[1]})
	}
	return all
})

type detour struct {
	from *regexp.Regexp
	to   string
}

// Message rewords something that Cabinet itself says, such as an error. It is not for what a person or a model wrote.
func Message(text string) string {
	if text == "" {
		return ""
	}
	said := strings.ReplaceAll(text, `\_`, "_") // as a message in Markdown has it
	for _, d := range detours() {
		said = d.from.ReplaceAllString(said, d.to)
	}
	said = word().ReplaceAllStringFunc(said, func(name string) string {
		if key := settingOf(name); key != "" {
			return Setting(key)
		} else if maker, _, ok := strings.Cut(name, "/"); ok && isProvider(maker) {
			return Model(name)
		} else if isProvider(name) {
			return Provider(name)
		}
		return spelled(name)
	})
	if first, _, _ := strings.Cut(text, " "); !strings.HasPrefix(said, first) {
		return Sentence(said)
	}
	return said
}

func isProvider(name string) bool {
	return slices.ContainsFunc(config.KnownProviders(), func(known config.KnownProvider) bool { return known.Name == name })
}

// spelled parts the words of an identifier, and leaves anything else alone.
func spelled(name string) string {
	if !identifier().MatchString(name) {
		return name
	}
	return apart(name)
}

func apart(name string) string {
	return strings.ToLower(strings.NewReplacer("_", " ", ".", " ").Replace(hump().ReplaceAllString(name, "$1 $2")))
}

// Names parts the words of each identifier in a text.
func Names(text string) string { return word().ReplaceAllStringFunc(text, spelled) }

// Prompt returns an agent's soul or a skill for reading, with its tools and tags in words.
func Prompt(markdown string) string {
	markdown = strings.NewReplacer("![title](chart:S12)", "chart", "[S12]", "a numbered citation").Replace(markdown)
	return bareWord().ReplaceAllStringFunc(promptTag().ReplaceAllString(markdown, "$1"), func(name string) string {
		if title := tools[name]; title != "" && strings.Contains(name, "_") {
			return "“" + title + "”"
		}
		return spelled(name)
	})
}

// Formula writes a step of a calculation as on paper, with the names under which its steps are shown.
func Formula(formula string) string {
	return operand().ReplaceAllStringFunc(formula, func(part string) string {
		switch first := []rune(part)[0]; {
		case strings.HasSuffix(part, "("):
			return strings.ReplaceAll(part, "_", " ")
		case unicode.IsDigit(first) && len(part) > 4:
			return ui.Grouped(part)
		case unicode.IsLetter(first) && len(part) > 1:
			return ui.Words(part)
		}
		return cmp.Or(map[string]string{"*": "×", "**": "^", "/": "÷", " - ": " − "}[part], part)
	})
}

// Sentence begins a phrase with a capital, unless it begins with an address.
func Sentence(phrase string) string {
	opening, _, _ := strings.Cut(phrase, " ")
	first, size := utf8.DecodeRuneInString(opening)
	if size == 0 || strings.Contains(opening, "@") {
		return phrase
	}
	return string(unicode.ToUpper(first)) + phrase[size:]
}
