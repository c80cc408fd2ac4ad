package figure

import "strings"

const (
	months = " january february march april june july august september october november december jan feb mar apr jun jul aug sep sept oct nov dec may "
	// Words after which a number is a name, a place in a text or a point in a plan.
	naming = " page pages p pp slide slides section sections clause clauses article paragraph item step phase stage option scenario tier level " +
		"version chapter appendix exhibit schedule table figure fig note row rows line column cell rule form part no number " +
		"week day month quarter year sprint round series fy fiscal soc iso iec asc ifrs topic rfc top fortune priority room suite "
	units = " month months mo mos customers employees people users seats units engineers hires accounts shares deals "
)

// among reports whether a word is in a list written with a space around each entry.
func among(word, list string) bool { return word != "" && strings.Contains(list, " "+word+" ") }

// isLabel reports whether a number names or dates something rather than measuring it.
func isLabel(text string, n number) bool {
	if n.glued {
		return true
	}
	if !n.bare() {
		return n.digits == "401" && n.scale == 1e3 && n.currency == "" // the pension plan
	}
	before, after := text[:n.start], text[n.end:]
	previous, next := wordBefore(text, n.start), wordAfter(text, n.end)
	whole := n.step == 1 && n.value < 1000
	switch {
	case isYear(n):
		return !among(next, units)
	case isListNumber(before, after), joinsCode(text, n):
		return true
	case whole && n.value <= 31 && (among(previous, months) && !among(next, units) || among(next, months) && isCapital(after) || startsDate(after)):
		return true
	case whole && n.value <= 12 && among(next, " am pm "):
		return true
	case strings.HasSuffix(before, "#"), strings.HasSuffix(before, "§"), strings.HasSuffix(before, "§ "), strings.HasSuffix(before, "'"), strings.HasSuffix(before, "’"):
		return n.step == 1 || !strings.HasSuffix(before, "'")
	case among(previous, " week day month quarter year round line number top figure "):
		// "Month 3" is a label; "this month 340 signed up" is not.
		return (whole || previous == "figure") && n.value <= 100 && !among(next, units)
	}
	return among(previous, naming) && !strings.Contains(n.digits, ",") && !among(next, units)
}

// startsDate reports whether a month in another language and a year follow a day, as in "15 mars 2026".
func startsDate(after string) bool {
	words := strings.Fields(strings.TrimPrefix(after[:min(len(after), 24)], "."))
	if len(words) < 2 || yearsIn(words[1]) == 0 {
		return false
	}
	month := []rune(strings.ToLower(words[0]))
	return among(string(month[:min(3, len(month))]), " jan fév feb mar mär avr apr mai mei jui jun jul aoû aug sep oct okt nov déc dez dec ")
}

func isYear(n number) bool {
	return n.bare() && len(n.digits) == 4 && n.step == 1 && n.value >= 1900 && n.value <= 2100
}

func isListNumber(before, after string) bool {
	if strings.HasSuffix(before, "[") && strings.HasPrefix(after, "]") {
		return true
	}
	lead := strings.TrimRight(before, " \t#*>-(")
	if lead != "" && !strings.HasSuffix(lead, "\n") {
		return false
	}
	heading := strings.Contains(before[len(lead):], "#") && isCapital(after)
	return heading || strings.HasPrefix(after, ". ") || strings.HasPrefix(after, ".*") || strings.HasPrefix(after, ") ")
}

// joinsCode reports whether a number is part of a date, a time, a telephone number or a code such as "10-K".
func joinsCode(text string, n number) bool {
	inToken := func(i int) bool {
		return isDigit(text, i) || isLetter(text, i) || (i >= 0 && i < len(text) && strings.IndexByte("-/:+@", text[i]) >= 0)
	}
	from, to := n.start, n.end
	for inToken(from-1) && from > n.start-40 {
		from--
	}
	for inToken(to) && to < n.end+40 {
		to++
	}
	head, tail := text[from:n.start], strings.TrimRight(text[n.end:to], ":-/")
	token := head + n.digits + tail
	switch {
	case len(n.digits) > 1 && n.digits[0] == '0' && n.step == 1: // "007"
		return true
	case n.step < 1 || strings.Contains(n.digits, ","):
		return isLetter(head, len(head)-2) && strings.HasSuffix(head, "-")
	case strings.Contains(token, "@"), token == "24/7", strings.HasPrefix(text[n.end:], "(") && isLetter(text, n.end+1) && !isLetter(text, n.end+2):
		return true
	case strings.HasPrefix(tail, ":") && isDigit(tail, 1), strings.HasSuffix(head, ":") && isDigit(head, len(head)-2):
		return true
	case strings.HasSuffix(head, "-") && isLetter(head, len(head)-2): // "COVID-19"
		return true
	case strings.HasPrefix(tail, "-") && isCapital(tail[1:]) && len(tail) <= 4:
		return true
	}
	parts := strings.FieldsFunc(token, func(r rune) bool { return r == '-' || r == '/' })
	numeric := 0
	for _, part := range parts {
		if isDigit(part, len(part)-1) {
			numeric++
		}
		if len(parts) > 1 && len(part) == 4 && n.value < 100 && (strings.HasPrefix(part, "20") || strings.HasPrefix(part, "FY")) {
			return true // "2025-26"
		}
	}
	return numeric > 2
}

// isSmallCount reports whether a number is one that prose uses without a source, as in "3 options".
func isSmallCount(text string, n number) bool {
	if !n.bare() {
		return false
	}
	measured := among(wordAfter(text, n.end), " month months mo mos ")
	if n.spelled {
		return n.value <= 12 || !measured
	}
	return n.step == 1 && n.value <= 10 && !measured
}

func isCapital(text string) bool {
	text = strings.TrimLeft(text, " ")
	return text != "" && text[0]-'A' < 26
}

// wordBefore returns, in lower case, the word that ends one space before i.
func wordBefore(text string, i int) string {
	head := strings.TrimSuffix(text[:i], " ")
	if strings.HasSuffix(head, "p.") || strings.HasSuffix(head, "No.") {
		head = head[:len(head)-1]
	}
	start := len(head)
	for isLetter(head, start-1) {
		start--
	}
	return strings.ToLower(head[start:])
}

// wordAfter returns, in lower case, the word that follows i.
func wordAfter(text string, i int) string {
	return strings.ToLower(letters(strings.TrimLeft(text[i:], " \u00a0-*"), 0))
}
