package onboard

import (
	"net/mail"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/cabinet/cabinet/internal/store/company"
)

// This file reads the form's answers that are words.

func trim(text string) string { return strings.Trim(text, " \t\n,;:.-–—/|") }

// cut splits text round the first match of a pattern.
func cut(text, pattern string) (before, after string) {
	if at := re(pattern).FindStringIndex(text); at != nil {
		return text[:at[0]], text[at[1]:]
	}
	return text, ""
}

// list sets a field to the items of text, without numbering or a last "and".
func (f *form) list(field, text string) {
	items, marker := company.SplitList(strings.TrimRight(text, " \n,;.")), re(`^(\d+[.)] |and |& )`)
	for i, item := range items {
		items[i] = trim(marker.ReplaceAllString(item, ""))
	}
	if items = slices.DeleteFunc(items, func(item string) bool { return item == "" }); len(items) > 0 {
		f.Fields[field] = items
	}
}

func readName(f *form, answer string) string {
	if utf8.RuneCountInString(answer) > 200 {
		return "That is long for a name. What is the company called, in at most 200 characters?"
	}
	f.Fields["name"] = re(`^(we are|we['’]re|it is|it['’]s|the company is) called `).ReplaceAllString(answer, "")
	return ""
}

func readIndustry(f *form, answer string) string {
	const stages = `pre[- ]?seed|seed|series [a-h]|bootstrapp(?:ed|ing)|self[- ]funded|pre[- ]revenue|pre[- ]ipo|publicly traded|(?:idea|early|growth|late)[- ]stage`
	// "Seed distribution, series A" and "Public transport, growth" name the stage last.
	found := re(`(?:\bat (?:the )?|\bstage: ?)?\b(`+stages+`|(?:growth|public|mature|idea|profitable|established)\.?$)(?:\b|$)(?: stage| round)?`).FindAllStringSubmatchIndex(answer, -1)
	if len(found) > 0 {
		at := found[len(found)-1]
		f.Fields["stage"] = trim(answer[at[2]:at[3]])
		answer = trim(answer[:at[0]]) + " " + trim(answer[at[1]:])
	}
	f.Fields["industry"] = trim(re(`^\s*(industry:|we(['’]re| are)( in| an?)?\b)|\(\s*\)`).ReplaceAllString(answer, ""))
	return ""
}

func readCompetition(f *form, answer string) string {
	rivals, advantages := cut(answer, `\b((our |the )?(main |key |competitive )?(advantages?|edge|moat|differentiators?)\s*(:|\bis\b|\bare\b)|we win (on|with|by|because)\b)`)
	if advantages == "" {
		rivals, advantages = cut(answer, `[.;]\s+(we are|we['’]re|we have|we)\b`)
	}
	rivals = re(`^((our |the )?(main )?competitors?\s*(:|are\b|is\b)|we compete (with|against)\b)`).ReplaceAllString(rivals, "")
	f.list("primary_competitors", re(`,? and `).ReplaceAllString(rivals, ", "))
	f.list("competitive_advantages", advantages)
	return ""
}

func readPriorities(f *form, answer string) string {
	priorities, metric := cut(answer, `\b(our |the )?(north[- ]?star( metric)?|nsm)\b( is\b)?`)
	f.list("current_year", re(`^(our )?priorities\s*(:|are\b)`).ReplaceAllString(priorities, ""))
	f.Fields["north_star_metric"] = trim(metric)
	return ""
}

func readValues(f *form, answer string) string {
	values, principles := cut(answer, `\b(operating )?principles\s*:`)
	f.list("values", re(`^(our )?values\s*(:|are\b)`).ReplaceAllString(values, ""))
	f.list("operating_principles", principles)
	return ""
}

func readMission(f *form, answer string) string {
	const missionLabel = `\b(our )?mission\s*(:|is\b)`
	mission, vision := cut(answer, `\b(our )?vision\s*(:|is\b)`)
	vision, later := cut(vision, missionLabel)
	f.Fields["mission"], f.Fields["vision"] = trim(re(missionLabel).ReplaceAllString(mission, "")+later), trim(vision)
	return ""
}

// person reads "Ben Ito, CTO, ben@example.com, leadership" or "Ben Ito (CTO)".
func person(text string) (p Person, ok bool) {
	address := re(`[^\s<>(),;]+@[^\s<>(),;]+`)
	if p.Email = trim(address.FindString(text)); p.Email != "" {
		if _, err := mail.ParseAddress(p.Email); err != nil {
			return p, false
		}
	}
	var parts []string
	for _, part := range re(`[,()<>:|\n]| [-–—] | is (our|the|my) `).Split(address.ReplaceAllString(text, ""), -1) {
		switch part = trim(part); {
		case strings.EqualFold(part, "not leadership"):
			p.Leadership = new(false)
		case strings.EqualFold(part, "leadership"):
			p.Leadership = new(true)
		case part != "":
			parts = append(parts, part)
		}
	}
	if len(parts) == 0 {
		return p, false
	}
	p.Name, p.Title = parts[0], strings.Join(parts[1:], ", ")
	return p, utf8.RuneCountInString(p.Name) <= 200 && utf8.RuneCountInString(p.Title) <= 200
}

func readIdentity(f *form, answer string) string {
	p, ok := person(re(`^(i am|i['’]m|my name is) `).ReplaceAllString(answer, ""))
	if !ok {
		return `Give your name first, then your role and email address, as in "Ana Ruiz, CEO, ana@example.com".`
	}
	p.Principal = true
	f.People = append(f.People, p)
	return ""
}

func readTeam(f *form, answer string) string { return f.colleagues(answer, "") }

func readFractional(f *form, answer string) string { return f.colleagues(answer, "Fractional") }

func (f *form) colleagues(answer, kind string) string {
	const again = `Put a semicolon between people, and commas between a name, a role and "leadership", as in "Ben Ito, CTO, leadership; Cy Park, designer".`
	if re(`^(just|only) me\b`).MatchString(answer) {
		return ""
	}
	entries := re(`[;\n]`).Split(answer, -1)
	if len(entries) == 1 && (strings.Count(answer, "(") > 1 || strings.Count(answer, " - ") > 1) {
		entries = company.SplitList(strings.ReplaceAll(answer, ") and ", "), "))
	}
	var found []Person
	for _, entry := range entries {
		if entry = strings.TrimLeft(trim(entry), "*• "); entry == "" {
			continue
		}
		p, ok := person(entry)
		// "Ben Ito, CTO, Cy Park, designer" is not one person with three roles.
		if !ok || strings.Count(entry, "@") > 1 || strings.Count(p.Title, ",") > 1 {
			return again
		}
		if stored, _ := f.known.colleague(p); stored.Archived {
			return stored.Name + " is archived, and only restoring them under Company, People brings them back. Who else is there?"
		}
		if !strings.Contains(strings.ToLower(p.Title), strings.ToLower(kind)) {
			p.Title = strings.TrimSpace(kind + " " + p.Title)
		}
		if !slices.ContainsFunc(f.People, func(known Person) bool { return known.Principal && sameName(known.Name, p.Name) }) {
			found = append(found, p)
		}
	}
	f.People = append(f.People, found...)
	return ""
}
