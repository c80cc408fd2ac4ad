package remember

import (
	"regexp"
	"strings"
	"unicode"

	"github.com/cabinet/cabinet/internal/platform/access"
)

var (
	sentenceEnd = regexp.MustCompile(`[.!?]+["'”’)]*(?:\s+|$)|[。！？\n]`)
	pasted      = regexp.MustCompile("(?s)```.*?```|(?m:^\\s*>[^\\n]*)")
)

// plain keeps a text's words alone, in lower case and between spaces.
func plain(text string) string {
	words := strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	return " " + strings.Join(words, " ") + " "
}

// within reports whether a message holds the words in that order, whatever their case and punctuation.
func within(message, words string) bool {
	words = plain(words)
	if strings.ContainsFunc(words, func(r rune) bool { return unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai) }) {
		words = strings.TrimSpace(words) // these scripts put no spaces between words
	}
	return strings.TrimSpace(words) != "" && strings.Contains(plain(message), words)
}

// stated reports whether a message states the quote: not in a question, and not in something pasted.
func stated(message, quote string) bool {
	message = pasted.ReplaceAllString(message, "?\n")
	start, from := 0, 0
	for _, end := range sentenceEnd.FindAllStringIndex(message, -1) {
		if strings.ContainsAny(message[end[0]:end[1]], "?？") {
			if within(message[start:from], quote) {
				return true
			}
			start = end[1]
		}
		from = end[1]
	}
	return within(message[start:], quote)
}

var shareRequest = regexp.MustCompile(`(?i)(?:^|[.!]\s+|\n)\s*(?:(?:ok|okay|yes|good|great|thanks|and|now|please)[,\s]+)*share (?:this|that|it)` +
	`(?: (?:decision|initiative|commitment|note|memory))? with (?:the )?(leadership(?: team)?|(?:whole )?team|everyone)(?:,? please)?\s*(?:[.!]+(?:\s|$)|\n|$)`)

// sharing reads the plainest way to ask for it, and reports whether the message says nothing else.
// For the other ways the model has share_memory.
func sharing(message string) (with access.Visibility, alone bool) {
	message = strings.TrimSpace(pasted.ReplaceAllString(message, ""))
	m := shareRequest.FindStringSubmatch(message)
	switch {
	case m == nil:
		return "", false
	case strings.HasPrefix(strings.ToLower(m[1]), "leadership"):
		return access.Leadership, m[0] == message
	default:
		return access.Team, m[0] == message
	}
}
