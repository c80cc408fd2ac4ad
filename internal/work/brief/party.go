package brief

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/net/publicsuffix"

	"github.com/cabinet/cabinet/internal/text/ical"
)

// mailProviders are the domains that say nothing of a guest's company.
var mailProviders = strings.Fields(`gmail googlemail outlook hotmail live msn yahoo icloud me mac aol proton protonmail pm
	fastmail gmx web mail hey zoho yandex qq orange calendly zoom`)

// meetingWords are common in the titles of meetings, and name nobody.
var meetingWords = strings.Fields(`a about account agenda agreement all an and annual at block board booked breakfast budget
	business busy call catch catchup chat check checkin coffee company contract customer daily deal debrief deep demo dinner
	discovery discuss discussion do draft eng engineering external final finance first focus follow followup for friday from
	fw fwd gmbh google group hands hiring hold home in inc interview intro invitation invoice kick kickoff launch llc ltd
	lunch marketing meet meeting monday monthly msa new next not notice off office offsite on onboarding one order out payment
	plan planning prep price pricing private product project proposal qbr quarterly re renewal report retro review roadmap
	sales saturday send service services session sprint stand standup status steps strategy sunday support sync team teams
	tentative terms the thursday time to touch tuesday up update updates wednesday weekly with work working workshop zoom
	january february march april may june july august september october november december`)

// A party is whom a meeting is with, as far as that can be recognised in other records.
type party struct {
	addresses []string // of the guests from outside
	people    []string // their full names, as words with a space on either side
	companies []string // what their addresses have before ".com"
	// titleNames are the names in the title. They serve where the guests tell of no company.
	titleNames []string
}

func wordsOf(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
}

func spaced(words []string) string { return " " + strings.ToLower(strings.Join(words, " ")) + " " }

func isCapitalised(word string) bool {
	first, _ := utf8.DecodeRuneInString(word)
	return unicode.IsUpper(first)
}

// companyOf returns "northwind" for dana@eu.northwind.co.uk, and nothing for an address at a mail provider.
func companyOf(address string) string {
	_, host, _ := strings.Cut(strings.ToLower(address), "@")
	domain, err := publicsuffix.EffectiveTLDPlusOne(host)
	name, _, _ := strings.Cut(domain, ".")
	if err != nil || slices.Contains(mailProviders, name) {
		return ""
	}
	return strings.ReplaceAll(name, "-", "")
}

// partyOf finds the party of a meeting. Our own company's and people's names are in most records, so they are left out.
func partyOf(title string, outsiders []ical.Guest, ownNames []string) party {
	var p party
	for _, guest := range outsiders {
		if guest.Email != "" {
			p.addresses = append(p.addresses, guest.Email)
		}
		family, given, _ := strings.Cut(guest.Name, ",") // "Reyes, Dana"
		if name := wordsOf(given + " " + family); len(name) > 1 {
			p.people = append(p.people, spaced(name))
		}
		if company := companyOf(guest.Email); company != "" {
			p.companies = append(p.companies, company)
		}
	}
	if len(p.companies) > 0 {
		return p
	}
	for _, word := range wordsOf(title) {
		name := strings.ToLower(word)
		isCommon := slices.Contains(meetingWords, name) || slices.Contains(ownNames, name)
		if isCapitalised(word) && utf8.RuneCountInString(word) > 2 && !isCommon {
			p.titleNames = append(p.titleNames, name)
		}
	}
	return p
}

// A mention is a record's text, prepared for many parties to look at.
type mention struct {
	words     string   // as spaced gives them
	addresses []string // in lower case
	// names are what may name a company, in lower case: a capitalised word, alone and run together with the next two.
	names []string
}

// mentionOf reads a record. In its labels, such as a file's name or a sender, any word may be a name.
func mentionOf(prose string, labels ...string) mention {
	whole := prose + " " + strings.Join(labels, " ")
	words := wordsOf(whole)
	m := mention{words: spaced(words)}
	firstLabel := len(wordsOf(prose))
	for i, word := range words {
		if i < firstLabel && !isCapitalised(word) {
			continue
		}
		for end := i + 1; end <= min(i+3, len(words)); end++ {
			m.names = append(m.names, strings.ToLower(strings.Join(words[i:end], "")))
		}
	}
	for field := range strings.FieldsSeq(strings.ToLower(whole)) {
		if strings.Contains(field, "@") {
			m.addresses = append(m.addresses, strings.Trim(field, "<>(),.;:"))
		}
	}
	return m
}

// isIn reports whether a record speaks of the party.
func (p party) isIn(m mention) bool {
	return slices.ContainsFunc(p.addresses, func(address string) bool { return slices.Contains(m.addresses, address) }) ||
		slices.ContainsFunc(p.people, func(name string) bool { return strings.Contains(m.words, name) }) ||
		slices.ContainsFunc(m.names, p.isCalled)
}

// isCalled reports whether a name is the party's. "Brightwater" is that of brightwaterlogistics.com.
func (p party) isCalled(name string) bool {
	const shortestPrefix = 6
	return slices.Contains(p.titleNames, name) || slices.ContainsFunc(p.companies, func(company string) bool {
		isPrefix := len(name) >= shortestPrefix && strings.HasPrefix(company, name) && !slices.Contains(meetingWords, name)
		return name == company || isPrefix
	})
}
