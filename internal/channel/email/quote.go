package email

import (
	"regexp"
	"slices"
	"strings"
)

var (
	// attribution is the line with which a mail program introduces a quotation.
	attribution = regexp.MustCompile(`(?i)^(on|am|le|el|il|op|em) .*\d.*(wrote|schrieb.*|a écrit|escribió|ha scritto|schreef.*|escreveu)[\s\p{Zs}]*:$`)
	// divider begins a signature, or a whole mail that is forwarded or quoted without marks.
	divider = regexp.MustCompile(`(?i)^(--|-{2,} ?(original message|forwarded message) ?-{2,}|begin forwarded message:|sent from my \w+( \w+)?|get outlook for .*)$`)
)

// split separates what the sender wrote from what they quoted, forwarded or signed with.
func split(body string) (written, rest string) {
	lines := strings.Split(strings.ReplaceAll(body, "\r\n", "\n"), "\n")
	at := func(i int) string {
		if i >= len(lines) {
			return ""
		}
		return strings.TrimSpace(lines[i])
	}
	var own, others []string
	for i := 0; i < len(lines); i++ {
		intro := 0 // the lines of an attribution, which may be wrapped
		if attribution.MatchString(at(i)) {
			intro = 1
		} else if !attribution.MatchString(at(i+1)) && attribution.MatchString(at(i)+" "+at(i+1)) {
			intro = 2
		}
		marked := strings.HasPrefix(at(i+intro)+at(i+intro+1), ">")
		headers := func(i int) bool {
			return strings.HasPrefix(at(i), "From: ") && slices.ContainsFunc([]string{"Sent: ", "Date: "}, func(name string) bool { return strings.HasPrefix(at(i+1), name) })
		}
		switch {
		case intro > 0 && marked:
			others = append(others, lines[i:i+intro]...)
			i += intro - 1
		case intro > 0, divider.MatchString(at(i)), headers(i), strings.HasPrefix(at(i), "_____") && headers(i+1):
			others, i = append(others, lines[i:]...), len(lines)
		case strings.HasPrefix(lines[i], ">"):
			others = append(others, lines[i])
		default:
			own = append(own, lines[i])
		}
	}
	return strings.TrimSpace(strings.Join(own, "\n")), strings.TrimSpace(strings.Join(others, "\n"))
}
