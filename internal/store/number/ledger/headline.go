package ledger

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/store/number/book"
	"github.com/cabinet/cabinet/internal/text/phrase"
)

// An Omission is an entity or a currency that the headline numbers leave out, for want of a rate.
type Omission struct {
	Entity   string // empty for the company itself
	Currency string
	Label    access.Label
}

// String words it: "Acme UK Ltd (GBP)" or "amounts in EUR".
func (o Omission) String() string {
	if o.Entity == "" {
		return "amounts in " + o.Currency
	}
	return fmt.Sprintf("%s (%s)", o.Entity, o.Currency)
}

// Title is String for the start of a line.
func (o Omission) Title() string {
	if o.Entity == "" {
		return phrase.Capital(o.String())
	}
	return o.String()
}

// rateFor returns the rate that brings a holder into a month's headline: the latest that has begun by then.
func (b *builder) rateFor(h holder, month book.Month) (best Rate, found bool) {
	for _, r := range b.Rates {
		applies := r.Entity == "" && r.Currency != b.Currency || r.Entity != "" && book.SameEntity(r.Entity, h.entity)
		if applies && r.Currency == h.currency && r.Into == b.Currency && r.From <= month && r.From >= best.From {
			best, found = r, true
		}
	}
	return best, found
}

// homeOf returns the holder in whose terms a number's headline is. That is the company in the
// workspace's currency, unless the company has the number only in one other, with no rate.
func (b *builder) homeOf(parts []Value, scenario book.Scenario) holder {
	home := holder{b.Entity, b.Currency}
	var others []holder
	for _, v := range parts {
		if v.Scenario != scenario || v.Entity != b.Entity {
			continue
		}
		if _, rated := b.rateFor(v.holder(), v.Month); rated || v.holder() == home {
			return home
		}
		others = append(others, v.holder())
	}
	return append(others, home)[0]
}

// addUpParts makes each built-in number's headline values.
func (b *builder) addUpParts() {
	for _, n := range b.Numbers {
		parts := b.parts[n.ID]
		slices.SortStableFunc(parts, inOrder)
		homes := map[book.Scenario]holder{
			book.Actual: b.homeOf(parts, book.Actual),
			book.Budget: b.homeOf(parts, book.Budget),
		}
		latest := latestOfOthers(parts, b.Entity)
		for start, end := 0, 0; start < len(parts); start = end {
			for end < len(parts) && inOrder(parts[start], parts[end]) == 0 {
				end++
			}
			if v, ok := b.addUp(n, homes[parts[start].Scenario], parts[start:end]); ok {
				v.note(b.fallenBehind(v, latest)...)
				n.Values = append(n.Values, v)
			}
		}
		if slices.ContainsFunc(parts, func(v Value) bool { return v.holder() != homes[v.Scenario] }) {
			for _, v := range parts {
				v.Amount = n.round(v.Amount)
				n.Parts = append(n.Parts, v)
			}
		}
	}
	clear(b.partAt) // the parts have moved
}

// latestOfOthers returns the last actual part of each entity but the company.
func latestOfOthers(parts []Value, company string) (latest []Value) {
	for _, part := range slices.Backward(parts) {
		isListed := slices.ContainsFunc(latest, func(v Value) bool { return v.Entity == part.Entity })
		if part.Scenario == book.Actual && part.Entity != company && !isListed {
			latest = append(latest, part)
		}
	}
	return latest
}

// fallenBehind returns a note for each entity whose books end before a headline's month. After a year it counts as closed.
func (b *builder) fallenBehind(v Value, latest []Value) (notes []Note) {
	for _, part := range latest {
		if v.Scenario == book.Actual && part.Amount != 0 && part.Month < v.Month && v.Month <= part.Month+12 {
			notes = append(notes, b.omissionOf(part).note("whose books end with "+part.Month.Name()))
		}
	}
	return notes
}

// factor returns what a part is multiplied by in a headline, and whether it counts at all.
func (b *builder) factor(n *Number, home holder, part Value) (Rate, bool) {
	if part.holder() == home || n.Unit == Count && part.Entity == home.entity {
		return Rate{Rate: 1}, true
	}
	rate, found := b.rateFor(part.holder(), part.Month)
	if n.Unit == Count {
		rate.Rate = 1
	}
	return rate, found && home.currency == b.Currency
}

// addUp joins the parts of one month. There is no headline without a part of the company's own.
func (b *builder) addUp(n *Number, home holder, parts []Value) (Value, bool) {
	v := home.value(parts[0].Month, parts[0].Scenario, parts[0].kind)
	v.Formula = "the sum of its parts, each at its rate"
	var omissions []Note
	hasOwn, converted := false, false
	for _, part := range parts {
		rate, counts := b.factor(n, home, part)
		if !counts {
			omissions = append(omissions, b.omit(n, part))
			continue
		}
		hasOwn = hasOwn || part.Entity == home.entity
		v.Amount += part.Amount * rate.Rate
		v.uses(n, part)
		v.note(part.Notes...)
		if n.Unit == Count && len(parts) > 1 { // nothing else would tell one count from the next
			v.Formula = "the sum of its parts"
			v.Inputs[len(v.Inputs)-1].Name += strings.TrimSuffix(" in "+part.Currency, " in ")
		}
		if rate.Source != "" && n.Unit != Count {
			converted = true
			v.join(rate.Label)
			v.note(
				said(
					"Includes %s at a rate of %s (%s).",
					b.omissionOf(part),
					strconv.FormatFloat(rate.Rate, 'f', -1, 64),
					rate.Source,
				),
			)
		}
	}
	if len(v.Inputs) == 1 && !converted {
		v = v.Inputs[0].Value
	}
	if home.currency != b.Currency && n.Unit == Money {
		b.omit(n, v)
		v.note(said("It is in %s, since there is no rate into the workspace's %s.", home.currency, b.Currency))
	}
	v.note(omissions...)
	v.Amount = n.round(v.Amount)
	if n.Unit != Money {
		v.Currency = ""
	}
	return v, hasOwn
}

func (b *builder) omissionOf(part Value) Omission {
	o := Omission{Entity: part.Entity, Currency: part.Currency, Label: labelOf(part.Files...)}
	if o.Entity == b.Entity {
		o.Entity = ""
	}
	return o
}

// omit records that a part is left out, and returns the note that says so.
func (b *builder) omit(n *Number, part Value) Note {
	o := b.omissionOf(part)
	if !slices.ContainsFunc(b.LeftOut, func(known Omission) bool { return known.String() == o.String() }) {
		b.LeftOut = append(b.LeftOut, o)
	}
	if part.Amount == 0 && n.Unit != Percent {
		return Note{}
	}
	return o.note("for which there is no rate")
}

func (o Omission) note(why string) Note {
	return Note{
		Text:  fmt.Sprintf("Leaves out %s, %s.", o, why),
		Label: o.Label,
		Plain: "Leaves out another entity or currency.",
		Omits: true,
	}
}

var retentionIDs = []string{
	book.NetRetention,
	book.GrossRetention,
	book.MonthlyNetRetention,
	book.MonthlyGrossRetention,
}

// derived are the numbers that are worked out from the headlines of others.
var derived = append([]string{book.GrossMargin, book.Runway, book.ARR}, retentionIDs...)

func (b *builder) derive() {
	keep := func(id string, v Value) {
		v.Amount = b.Get(id).round(v.Amount)
		b.Get(id).set(v)
	}
	for _, revenue := range b.Get(book.Revenue).Values {
		profit, _ := b.Get(book.GrossProfit).At(revenue.Month, revenue.Scenario)
		if v, ok := b.margin(profit, revenue); ok {
			keep(book.GrossMargin, v)
		}
	}
	for _, cash := range b.Get(book.Cash).Values {
		if v, ok := b.runway(cash); ok {
			keep(book.Runway, v)
		}
	}
	for _, monthly := range b.Get(book.MRR).Values {
		v := Value{Month: monthly.Month, Scenario: monthly.Scenario, Currency: monthly.Currency, Notes: monthly.Notes}
		v.Amount, v.Formula = 12*monthly.Amount, "12 * MRR"
		v.uses(b.Get(book.MRR), monthly)
		keep(book.ARR, v)
		for id, v := range b.retention(monthly) {
			keep(id, v)
		}
	}
}

func (b *builder) margin(profit, revenue Value) (Value, bool) {
	if profit.Month == 0 || revenue.Amount <= 0 || profit.Currency != revenue.Currency {
		return Value{}, false
	}
	v := Value{
		Month:    revenue.Month,
		Scenario: revenue.Scenario,
		Notes:    revenue.Notes,
		Formula:  "gross profit / revenue",
	}
	v.Amount = 100 * profit.Amount / revenue.Amount
	v.uses(b.Get(book.GrossProfit), profit)
	v.uses(b.Get(book.Revenue), revenue)
	return v, true
}

// runway divides a month's cash by the average burn of the complete months up to it. There is none unless cash is falling.
func (b *builder) runway(cash Value) (Value, bool) {
	const averaged = 3
	v := Value{Month: cash.Month, Scenario: cash.Scenario, Notes: cash.Notes}
	v.uses(b.Get(book.Cash), cash)
	month := cash.Month
	if own, known := b.Get(book.NetBurn).At(month, v.Scenario); !known || own.Partial {
		month--
	}
	sum, months := 0.0, 0
	for ; months < averaged; months++ {
		burn, known := b.Get(book.NetBurn).At(month-book.Month(months), v.Scenario)
		if !known || burn.Partial || burn.Currency != cash.Currency {
			break
		}
		sum += burn.Amount
		v.uses(b.Get(book.NetBurn), burn)
	}
	if sum <= 0 {
		return v, false
	}
	average := sum / float64(months)
	v.Amount, v.Formula = max(0, cash.Amount/average), "cash / average net burn"
	span := book.Span(month-book.Month(months-1), month)
	v.note(saidOf("Average net burn", average, cash.Currency, "At an average net burn of %s a month ("+span+")."))
	return v, true
}

// retention returns a month's four measures of retention, over the currencies that its MRR counts.
func (b *builder) retention(monthly Value) map[string]Value {
	v := Value{Month: monthly.Month, Scenario: book.Actual, Entity: monthly.Entity, Partial: monthly.Partial}
	var start, end [4]float64
	for _, r := range b.retentions[monthly.Month] {
		rate, counts := b.factor(b.Get(book.MRR), monthly.holder(), r.Value)
		if !counts || monthly.Scenario != book.Actual {
			continue
		}
		year, month := r.bridge.SinceLastYear, r.bridge.SinceLastMonth
		for i, pair := range [4][2]float64{{year.Start, year.Now}, {year.Start, year.Kept}, {month.Start, month.Now}, {month.Start, month.Kept}} {
			start[i] += pair[0] * rate.Rate
			end[i] += pair[1] * rate.Rate
		}
		v.restsOn(r.Files...)
		v.join(rate.Label)
		v.note(slices.Concat(r.Notes, monthly.Notes)...)
		v.Cells = slices.Concat(
			v.Cells,
			slices.DeleteFunc(slices.Clone(r.Cells), func(c Cell) bool { return slices.Contains(v.Cells, c) }),
		)
	}
	values := map[string]Value{}
	for i, id := range retentionIDs {
		if start[i] > 0 {
			v.Amount = 100 * end[i] / start[i]
			v.Formula = Format(
				end[i],
				Money,
				monthly.Currency,
			) + " kept of " + Format(
				start[i],
				Money,
				monthly.Currency,
			)
			values[id] = v
		}
	}
	return values
}

// applyTyped puts people's values in, for the numbers that pass a test.
func (b *builder) applyTyped(wanted func(id string) bool) {
	for _, t := range b.Typed {
		if !wanted(t.Number) {
			continue
		}
		n := b.Get(t.Number)
		if n == nil {
			n = b.add(
				Number{
					ID:         t.Number,
					Name:       t.Name,
					Unit:       t.Unit,
					Group:      Own,
					Label:      t.Label,
					Definition: "Its values are typed in.",
				},
			)
		}
		v := Value{
			Month:    t.Month,
			Scenario: t.Scenario,
			Amount:   t.Amount,
			Entity:   b.Entity,
			TypedBy:  cmp.Or(t.By, "a colleague"),
		}
		v.join(t.Label)
		v.note(Note{Text: t.Reason, Label: t.Label})
		if n.Unit == Money {
			v.Currency = t.Currency
		}
		given, isGiven := n.At(t.Month, t.Scenario)
		later := slices.IndexFunc(given.Files, func(f *File) bool { return f.Arrived.After(t.At) })
		if later >= 0 && !given.Partial {
			b.restate(n, v, given, given.Files[later].Arrived)
			continue
		}
		if isGiven {
			b.restate(n, given, v, t.At)
		}
		n.set(v)
	}
}
