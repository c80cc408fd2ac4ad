package email

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"github.com/emersion/go-message/mail"

	"github.com/cabinet/cabinet/internal/platform/config"
)

// A standing is what the provider says of a From line.
type standing int

const (
	unchecked standing = iota // it wrote no result
	unproven                  // nothing ties the mail to the domain
	forged
	authentic
)

// Verifies reports whether completed settings say which Authentication-Results are the provider's. Microsoft's have no name.
func Verifies(s config.Email) bool { return s.AuthServID != "" || s.OAuth.Provider == microsoft }

// verify reads the provider's own Authentication-Results. The sender can have written any below it.
func (b *bot) verify(h mail.Header, from string) standing {
	domain, exchange := domainOf(from), b.OAuth.Provider == microsoft && b.AuthServID == ""
	found := unchecked
	for _, value := range h.Values("Authentication-Results") {
		results := clauses(value)
		if exchange || b.AuthServID != "" && len(results[0]) > 0 && strings.EqualFold(results[0][0], b.AuthServID) {
			found = judge(results, domain)
			break
		}
	}
	// Exchange checks nothing inside one organisation. It says so in a header that it removes from all other mail.
	if exchange && found != forged && domain == domainOf(b.Address) && slices.Equal(h.Values("X-MS-Exchange-Organization-AuthAs"), []string{"Internal"}) {
		return authentic
	}
	return found
}

func judge(results [][]string, domain string) standing {
	found := unproven
	for _, words := range results {
		if len(words) == 0 {
			continue
		}
		property := func(name string) string {
			for _, word := range words[1:] {
				if value, ok := strings.CutPrefix(word, name+"="); ok {
					return domainOf(value)
				}
			}
			return ""
		}
		switch words[0] {
		case "dmarc=fail":
			return forged
		case "dmarc=pass":
			if aligned(property("header.from"), domain) {
				found = authentic
			}
		case "dkim=pass":
			if aligned(cmp.Or(property("header.d"), property("header.i")), domain) {
				found = authentic
			}
		}
	}
	return found
}

func aligned(proven, domain string) bool {
	return strings.Contains(proven, ".") && (proven == domain || strings.HasSuffix(domain, "."+proven))
}

// clauses splits a header at its semicolons into lower-case words. Comments are
// dropped and quoted text is kept inert, since both repeat what the sender chose.
func clauses(value string) (all [][]string) {
	var plain strings.Builder
	depth, quoted, escaped := 0, false, false
	for _, r := range strings.ToLower(value) {
		switch {
		case escaped:
			escaped = false
		case r == '\\':
			escaped = true
		case r == '"' && depth == 0:
			quoted = !quoted
		case quoted && (r == ';' || r == '=' || unicode.IsSpace(r)):
			plain.WriteByte('_')
		case r == '(' && !quoted:
			depth++
		case r == ')' && depth > 0:
			depth--
			plain.WriteByte(' ')
		case depth == 0:
			plain.WriteRune(r)
		}
	}
	for clause := range strings.SplitSeq(plain.String(), ";") {
		all = append(all, strings.Fields(clause))
	}
	return all
}

// An origin is who or what wrote a mail.
type origin int

const (
	human   origin = iota
	machine        // a list or a program: worth triage, never an answer
	echo           // a reaction to other mail, perhaps to Cabinet's own: worth nothing
)

func (b *bot) originOf(h mail.Header, from string) origin {
	field := func(name string) string {
		return strings.ToLower(strings.Join(clauses(h.Get(name))[0], ""))
	}
	local, _, _ := strings.Cut(from, "@")
	local, _, _ = strings.Cut(strings.NewReplacer("-", "", "_", "", ".", "").Replace(local), "+")
	submitted, precedence := field("Auto-Submitted"), field("Precedence")
	switch {
	case from == b.Address, slices.Contains([]string{"noreply", "donotreply", "mailerdaemon", "postmaster"}, local),
		field("Return-Path") == "<>", field("Content-Type") == "multipart/report", strings.HasPrefix(field("Message-Id"), "<"+idPrefix),
		submitted == "auto-replied", precedence == "auto_reply", h.Has("X-Autoreply"), h.Has("X-Autorespond"):
		return echo
	case (submitted == "" || submitted == "no") && !h.Has("List-Id") && !slices.Contains([]string{"bulk", "list", "junk"}, precedence):
		return human
	case strings.Contains(h.Get("In-Reply-To")+h.Get("References"), "<"+idPrefix):
		return echo
	}
	return machine
}
