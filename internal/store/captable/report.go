package captable

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/cabinet/cabinet/internal/platform/source"
	"github.com/cabinet/cabinet/internal/store/document"
	"github.com/cabinet/cabinet/internal/text/quantity"
	"github.com/cabinet/cabinet/internal/tool/round"
)

// A report is a round with all that went into it.
type report struct {
	capTable
	round.Terms
	file    document.Document
	typed   []typedInput // what a model gave besides the terms
	said    quantity.Said
	outcome round.Outcome
	stakes  []stake
}

type typedInput struct {
	name  string
	value float64
}

// A stake is one owner's shares before and after.
type stake struct {
	name          string
	before, after float64
	place         string
}

func (r *report) workOut() (err error) {
	var holders []round.Holder
	var instruments []round.Instrument
	for _, h := range r.holders {
		holders = append(holders, h.Holder)
		r.stakes = append(r.stakes, stake{h.Name, h.Shares, h.Shares, h.place})
	}
	for _, in := range r.instruments {
		instruments = append(instruments, in.Instrument)
	}
	r.outcome, err = round.Convert(holders, instruments, r.Terms)
	if err != nil {
		return err
	}
	if pool := slices.IndexFunc(r.holders, func(h holder) bool { return h.Pool }); pool >= 0 {
		r.stakes[pool].after += r.outcome.PoolIncrease
	} else if r.outcome.PoolIncrease > 0 {
		r.stakes = append(r.stakes, stake{name: "Pool available", after: r.outcome.PoolIncrease})
	}
	for _, c := range r.outcome.Conversions {
		r.stakes = append(r.stakes, stake{name: c.Name, after: c.Shares})
	}
	r.stakes = append(r.stakes, stake{name: "New investors", after: r.outcome.NewShares},
		stake{name: "Total", before: r.outcome.Before, after: r.outcome.Total})
	return nil
}

func plain(number float64, decimals int) string {
	scale := math.Pow10(decimals)
	return strconv.FormatFloat(math.Round(number*scale)/scale, 'f', -1, 64)
}

func (r *report) text() string {
	o := r.outcome
	var lines []string
	add := func(format string, arguments ...any) { lines = append(lines, fmt.Sprintf(format, arguments...)) }
	add("%s of new money at a pre-money valuation of %s: the price is %s a share, and the post-money valuation %s.",
		plain(r.NewMoney, 2), plain(r.PreMoney, 2), plain(o.Price, 6), plain(r.postMoney(), 0))
	add("The pool grows by %s options.", plain(o.PoolIncrease, 0))
	for _, input := range r.inputs() {
		if input.Assumed {
			add("Assumption: %s is %s%s.", input.Name(), input.Value, input.Unit)
		}
	}
	add("\nHolder | Shares before | Ownership before | Shares after | Ownership after")
	for _, s := range r.stakes {
		add(
			"%s | %s | %.2f%% | %s | %.2f%%",
			s.name,
			plain(s.before, 0),
			s.before/o.Before*100,
			plain(s.after, 0),
			s.after/o.Total*100,
		)
	}
	if len(o.Conversions) > 0 {
		add("\nInstrument | Converts | Cap | Discount | Converts at | Price | Shares")
	}
	for _, c := range o.Conversions {
		at := c.At
		if c.TermsOf != "" {
			at += ", on the terms of " + c.TermsOf + " (MFN)"
		}
		add(
			"%s | %s | %s | %s%% | %s | %s | %s",
			c.Name,
			plain(c.Converts, 2),
			plain(c.Cap, 0),
			plain(c.Discount*100, 2),
			at,
			plain(c.Price, 6),
			plain(c.Shares, 0),
		)
	}
	add("\nConventions")
	for _, convention := range slices.Concat(r.conventions(), r.notes) {
		add("- %s", convention)
	}
	return strings.Join(lines, "\n")
}

// postMoney is the agreed valuation where the method fixes one, since the rounded price would miss it slightly.
func (r *report) postMoney() float64 {
	if r.Method == round.Percentage {
		return r.PreMoney + r.NewMoney
	}
	return r.outcome.Price * r.outcome.Total
}

var capDivisors = map[round.Basis]string{
	round.PostMoney: "A post-money cap is divided by the existing shares and all that convert, without " +
		"the pool's increase",
	round.PreMoney: "A pre-money cap is divided by the existing shares and the pool's increase, without " +
		"any that convert",
	round.AsRound:  "A note's cap is divided by the same shares as the round's valuation; check that against the note",
	round.Existing: "The cap is divided by the existing shares alone",
}

func (r *report) conventions() []string {
	all := []string{
		"Ownership is fully diluted: it counts granted, promised and unissued options. Ownership before " +
			"leaves out what converts.",
		map[round.Method]string{
			round.Percentage: "The pre-money valuation includes the converting shares and the pool's " +
				"increase, so neither dilutes the new investors.",
			round.Excluded: "The pre-money valuation includes the pool's increase but not the " +
				"converting shares, which dilute the new investors too.",
			round.Dollars: "The converting amounts are added to the pre-money valuation, which then " +
				"includes their shares and the pool's increase.",
		}[r.Method],
	}
	if r.PoolTarget > 0 {
		all = append(all, "The pool's target counts only unissued options, as a share of all shares after the round.")
	}
	if r.PoolTarget > 0 && !slices.ContainsFunc(r.holders, func(h holder) bool { return h.Pool }) {
		all = append(all, "No row was recognised as unissued options, so the whole pool is new.")
	}
	if len(r.instruments) == 0 {
		all = append(all, "No SAFE or note was found or given, so none converts.")
	} else {
		all = append(
			all,
			"Each instrument converts at the lowest of its cap's price, its discounted price and the round's price.",
		)
	}
	byBasis := map[round.Basis][]string{}
	for _, c := range r.outcome.Conversions {
		if c.Cap > 0 {
			byBasis[c.Basis] = append(byBasis[c.Basis], c.Name)
		}
		if c.Interest > 0 {
			all = append(
				all,
				fmt.Sprintf(
					"%s converts with simple interest, by days over 365, to a closing on %s.",
					c.Name,
					r.Closing.Format(time.DateOnly),
				),
			)
		}
		if c.MFN {
			all = append(all, c.Name+" may take the terms of any one later instrument.")
		}
		if c.ProRata {
			all = append(
				all,
				fmt.Sprintf("%s may buy %s of the new investors' shares, pro rata.", c.Name, plain(c.ProRataShares, 0)),
			)
		}
	}
	for _, basis := range []round.Basis{round.PostMoney, round.PreMoney, round.AsRound, round.Existing} {
		if names := byBasis[basis]; names != nil {
			all = append(all, capDivisors[basis]+": "+strings.Join(names, ", ")+".")
		}
	}
	if r.Exact {
		return append(all, "Prices are not rounded, and shares are rounded to the nearest.")
	}
	return append(all, "Prices have four decimals, converted shares are rounded down, and new shares to the nearest.")
}

// inputs returns the numbers that a model typed, as assumptions where the user did not give them.
func (r *report) inputs() []source.Fact {
	terms := []typedInput{
		{"Pre-money valuation", r.PreMoney}, {"New money", r.NewMoney},
		{"Option pool after the round", r.PoolTarget}, {"Pool increase", r.PoolIncrease},
	}
	var facts []source.Fact
	for i, input := range slices.Concat(terms, r.typed) {
		fact := source.Fact{
			Subject: []string{input.name},
			Value:   plain(input.value, 6),
			Assumed: !r.said.HasNumber(input.value),
		}
		if i == 0 && r.said.HasNumber(r.PreMoney+r.NewMoney) {
			fact.Assumed = false // they gave the post-money valuation
		}
		if input.value < 1 {
			fact.Value, fact.Unit = plain(input.value*100, 6), "%"
		}
		if input.value != 0 {
			facts = append(facts, fact)
		}
	}
	return facts
}

func (r *report) facts() []source.Fact {
	o, inputs, money := r.outcome, r.inputs(), string(r.currency)
	facts := slices.Clone(inputs)
	add := func(subject, column string, value float64, unit, place string, isComputed bool) {
		fact := source.Fact{Subject: []string{subject}, Column: column, Value: plain(value, 8), Place: place}
		if unit == "%" {
			fact.Unit = unit
		} else {
			fact.Currency = unit
		}
		if r.file.ID != 0 {
			fact.Document, fact.Origin, fact.Version = r.file.Name, r.file.Origin(), r.file.Version
		}
		if isComputed || r.file.ID == 0 {
			fact.Formula, fact.Inputs = "the priced round on "+cmp.Or(r.file.Name, "the holders given"), inputs
		}
		facts = append(facts, fact)
	}
	add("Price per share", "", o.Price, money, "", true)
	add("Post-money valuation", "", r.postMoney(), money, "", true)
	add("Option pool increase", "Shares", o.PoolIncrease, "", "", true)
	for _, s := range r.stakes {
		add(s.name, "Shares before", s.before, "", s.place, s.place == "")
		add(s.name, "Ownership before", s.before/o.Before*100, "%", s.place, s.place == "")
		add(s.name, "Shares after", s.after, "", "", true)
		add(s.name, "Ownership after", s.after/o.Total*100, "%", "", true)
	}
	converted := 0.0
	for i, c := range o.Conversions {
		place := r.instruments[i].place
		add(c.Name, "Amount", c.Converts, money, place, place == "" || c.Interest > 0)
		add(c.Name, "Valuation cap", c.Cap, money, "", place == "")
		add(c.Name, "Discount", c.Discount*100, "%", "", place == "")
		add(c.Name, "Conversion price", c.Price, money, "", true)
		if c.ProRata {
			add(c.Name, "Pro rata shares", c.ProRataShares, "", "", true)
		}
		converted += c.Shares
	}
	add("SAFEs and notes", "Shares after", converted, "", "", true)
	add("SAFEs and notes", "Ownership after", converted/o.Total*100, "%", "", true)
	return facts
}
