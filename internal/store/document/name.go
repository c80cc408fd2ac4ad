package document

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/text/search"
)

// Domains returns the domains that a document can be filed under. The first reaches every specialist.
func Domains() []string {
	return []string{search.General, "strategy", "finance", "hr", "legal", "operations", "marketing", "product", "sales", "board"}
}

func parseDomain(domain string) (string, error) {
	parsed := strings.ToLower(strings.TrimSpace(domain))
	if parsed != "" && !slices.Contains(Domains(), parsed) {
		return "", fault.Invalid("%q is not a domain. Use one of: %s.", domain, strings.Join(Domains(), ", "))
	}
	return parsed, nil
}

// CleanName returns a file's name without its folders, or says why it cannot be used.
func CleanName(name string) (string, error) {
	base := norm.NFC.String(strings.TrimSpace(name[strings.LastIndexAny(name, `/\`)+1:]))
	switch {
	case base == "":
		return "", fault.Invalid("The file has no name. Give it one, such as plan.pdf.")
	case base[0] == '.':
		return "", fault.Invalid("%q starts with a dot, as hidden files do. Rename it.", base)
	case utf8.RuneCountInString(base) > 255:
		return "", fault.Invalid("The file's name is longer than 255 characters. Shorten it.")
	case !utf8.ValidString(base) || strings.ContainsFunc(base, unicode.IsControl):
		return "", fault.Invalid("%q holds characters that a name cannot have. Rename it.", base)
	}
	return base, nil
}

func keyOf(name string) string { return strings.ToLower(norm.NFC.String(strings.TrimSpace(name))) }

func stemOf(name string) string { return strings.TrimSuffix(name, path.Ext(name)) }

var versionMarks = regexp.MustCompile(`(?:\b(?:ver|version|rev|revision|draft|copy)|v)[ .-]?\d+(?:\.\d+)*[a-z]?\b|\(\d+\)|\b20\d\d[ .-]?\d\d[ .-]?\d\d\b|` +
	`\b(?:copy of|copy|final|draft|new|old|latest|updated|revised|signed|clean|redline)\b| \d{1,2}$`)

// familyOf returns what is left of a name without the marks by which people tell versions apart.
func familyOf(name string) string {
	stem := strings.ReplaceAll(stemOf(keyOf(name)), "_", " ")
	words := strings.FieldsFunc(versionMarks.ReplaceAllString(stem, " "), func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsNumber(r)
	})
	if len(words) == 0 {
		return stem
	}
	return strings.Join(words, " ")
}
