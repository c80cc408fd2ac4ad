package people

import (
	"slices"
	"strconv"
	"strings"
)

// Named returns those whom a name, an address or an id means. A first name counts only if nothing else fits.
// The function also, if there is one, gives more words that mean a person.
func Named(roster []Person, words string, also func(Person) []string) []Person {
	matches := func(name string) bool { return name != "" && strings.EqualFold(name, words) }
	var exact, near []Person
	for _, p := range roster {
		known := append([]string{p.Name, p.Email, strconv.FormatInt(p.ID, 10)}, p.EmailAliases...)
		if also != nil {
			known = append(known, also(p)...)
		}
		first, _, _ := strings.Cut(p.Name, " ")
		if slices.ContainsFunc(known, matches) {
			exact = append(exact, p)
		} else if matches(first) {
			near = append(near, p)
		}
	}
	if len(exact) == 0 {
		return near
	}
	return exact
}
