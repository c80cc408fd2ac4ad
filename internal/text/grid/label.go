package grid

import (
	"regexp"
	"strings"

	"github.com/cabinet/cabinet/internal/text/extract"
	"github.com/cabinet/cabinet/internal/text/quantity"
)

// This file has what the words of a label or a heading say about its figures.

const (
	maxLabelBytes = 120
	totalWords    = `(grand |sub[- ]?|overall )?totals?|sum|summe|gesamt(summe|betrag|ergebnis)?|zwischensumme|` +
		`insgesamt|totaal|totale|totalt|sous-total|total général|итого|合計|合计|总计|小計|小计`
)

var (
	totalLabel  = regexp.MustCompile(`(?i)^(` + totalWords + `)([ :(,-].*)?$|[ -](sub)?total:?$`)
	plainTotal  = regexp.MustCompile(`(?i)^(` + totalWords + `) ?(\(.*\))?:?$`)
	totalAffix  = regexp.MustCompile(`(?i)^(` + totalWords + `)[ :,-]+(for |of )?|[ -]+(sub)?total:?$`)
	signingWord = regexp.MustCompile(`(?i)^(less|plus|add):? `)

	// A result is worked out from the sections above it. The patterns are of a label's Name, without its brackets.
	resultName = regexp.MustCompile(`^(gross_(profit|margin|loss|income)|net_assets|(adjusted_)?ebit(da)?|` +
		`net_((operating|ordinary|other)_)?(income|profit|loss|earnings|result|surplus)|nett_(profit|loss)|` +
		`operating_(income|profit|loss|result|earnings)|(income|loss|profit)_from_operations|` +
		`(net_)?(profit|loss|income|earnings)_(before|after)_\w*tax\w*|(profit|loss)_for_the_(financial_)?(year|period)|` +
		`net_cash_(provided|used|from|generated|increase|decrease)\w*|net_(increase|decrease|change)_in_cash\w*|` +
		`rohertrag|betriebsergebnis|jahresüberschuss|vorläufiges_ergebnis|ergebnis_vor_steuern)(_(or_)?loss)?$`)
	// A position is a measure of the whole business, which belongs to no section.
	positionName = regexp.MustCompile(`^(net_(burn|cash|change)|gross_burn|runway|cash_(balance|at|on_hand|end)|` +
		`(opening|closing|beginning|ending|starting)_(cash|balance)($|_(at|as|of|on|balance)))`)
	// A balance stands among a bank's transactions without being one.
	balanceLabel = regexp.MustCompile(`(?i)^((opening|closing|beginning|ending|starting|previous|final) ` +
		`(ledger |available )?balance|balance (brought |carried )?(forward|[bc]/[fd]|[bc]/?fwd)|` +
		`(brought|carried) forward|(anfangs|end|schluss)(saldo|bestand)|saldovortrag|(alter|neuer) saldo|` +
		`(alter |neuer |letzter )?kontostand)` +
		`($|:| (as|at|on|of|am) | ?[\d(])`)
	// Only a label with one of these words is taken for a total because its figures happen to add up.
	accountWords = regexp.MustCompile(`(?i)\b(net|gross|before|after|income|profit|earnings|loss|ebit\w*|adjusted|` +
		`revenues?|sales|expenses?|opex|costs?|cogs|assets|liabilities|equity|balance|ending|closing|end of|cash|` +
		`debt|payroll|spend|burn|[am]rr|headcount|customers|obligations|payments|tax(es)?|compensation|fees)\b`)
	memoLabel = regexp.MustCompile(`(?i)^[-– ]*(of which|thereof|davon|dont)\b`)
	columnSum = regexp.MustCompile(`^\+?(?:SUM\(|SUBTOTAL\(\d+,)\$?([A-Z]+)\$?\d+:\$?([A-Z]+)\$?\d+\)$`)

	// Rates and averages do not add up, and a table's scale is not theirs.
	rateWords = regexp.MustCompile(`(?i)%|\b(per (\w+ ){0,3}(share|unit|day|user|customer|employee|head)|eps|rates?|` +
		`ratio|price|average (\w+ ){0,3}(price|value|life|term)|avg|arpu|percent(age)?|pct|yield|kurs)\b`)
	countWords = regexp.MustCompile(`(?i)#|\b(qty|quantity|count|number|seats|shares|units|headcount|heads|ftes?|` +
		`employees|staff|stores|runway|days|months|years|hours|menge|anzahl)\b|` +
		`^((new|total|active|churned|paying|lost|opening|closing|ending) )*(customers|users|subscribers|orders|hires)$`)
	moneyWords = regexp.MustCompile(`(?i)\b(amount|value|costs?|price|fees?|expenses?|revenues?|sales|income|salar\w+|` +
		`rent|payroll|wages|per share|dividends?|payments?|proceeds|repurchases?|benefits|training|welfare|due)\b`)
	identifierName = regexp.MustCompile(`^(id|no|nr|notes?|ref|code|num|zip|konto|account|gegenkonto.*|.*schlüssel|` +
		`\w+_(id|no|nr|number|code|ref))$`)
)

func isTotalLabel(text string) bool {
	if text == "" || len(text) > maxLabelBytes || text[0] < 0x80 && !strings.ContainsAny(text, "tTmM") {
		return false
	}
	// Most cells are ruled out without the pattern, which matters over a million rows.
	likely := text[0] >= 0x80 ||
		containsFolded(text, "tota") || containsFolded(text, "sum") || containsFolded(text, "gesamt")
	return likely && totalLabel.MatchString(quantity.CutFootnote(text))
}

// containsFolded looks for a lower-case word in any letter case, without making a copy.
func containsFolded(text, word string) bool {
	for i := 0; i+len(word) <= len(text); i++ {
		if text[i]|0x20 == word[0] && strings.EqualFold(text[i:i+len(word)], word) {
			return true
		}
	}
	return false
}

// labelOf returns the first text of a row that names a total, or else its first text.
func labelOf(row []extract.Cell) string {
	first := ""
	for _, cell := range row {
		if isTotalLabel(cell.Text) {
			return cell.Text
		}
		if first == "" && cell.Text != "" && !isNumber(cell) && !isBlank(cell.Text) {
			first = cell.Text
		}
	}
	return first
}

// sectionKey returns the name by which a section and its total are matched. Xero heads one "Less Cost of Sales".
func sectionKey(label string) string {
	return Name(signingWord.ReplaceAllString(quantity.CutFootnote(clip(label)), ""))
}

// totalOf returns the key of the section that a total is named after: "Total for Rent" and "Rent Total" give rent.
func totalOf(label string) string {
	if !totalAffix.MatchString(label) {
		return ""
	}
	return sectionKey(totalAffix.ReplaceAllString(label, ""))
}

// plainName is a label's Name without what it has in brackets, as in "Net income (loss)".
func plainName(label string) string {
	if len(label) > maxLabelBytes {
		return ""
	}
	return Name(brackets.ReplaceAllString(quantity.CutFootnote(label), " "))
}

// hasBalance reports whether a row of a list gives an opening or closing balance.
func hasBalance(row []extract.Cell) bool {
	for _, cell := range row {
		text := cell.Text
		if len(text) < len("Endsaldo") || len(text) > maxLabelBytes {
			continue
		}
		for _, word := range [...]string{"balance", "forward", "saldo", "stand"} {
			if containsFolded(text, word) && balanceLabel.MatchString(text) {
				return true
			}
		}
	}
	return false
}

// sumsColumn reports whether a row's first formula sums cells of its own column.
func sumsColumn(row []extract.Cell) bool {
	for c, cell := range row {
		if cell.Formula != "" {
			m := columnSum.FindStringSubmatch(cell.Formula)
			return m != nil && m[1] == m[2] && m[1] == extract.ColumnName(c)
		}
	}
	return false
}

// isCount reports whether a label or a heading names something that is counted, and is not money.
func isCount(text string) bool {
	text = strings.ReplaceAll(text, "_", " ")
	if strings.Contains(strings.ToLower(text), "months of") {
		return true
	}
	return countWords.MatchString(text) && !moneyWords.MatchString(text)
}
