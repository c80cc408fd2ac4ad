package ledger

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/store/number/book"
	"github.com/cabinet/cabinet/internal/store/number/mrr"
)

// longestHistory bounds the months of billing that are worked out.
const longestHistory = 240

// Cohorts are the customers of one currency, by the month in which they first paid.
type Cohorts struct {
	Rows     []mrr.Cohort
	Currency string
	Files    []*File
	Label    access.Label
	Missing  string // what the files cannot show
}

// A billing is one list of charges, in its file.
type billing struct {
	*book.Billing
	file *File
}

// A retention is one currency's part in a month's retention.
type retention struct {
	Value
	bridge mrr.Bridge
}

// A history is the lists of one entity and kind, put together.
type history struct {
	entity      string
	lists       []billing
	first, last book.Month
	// from has, for each month, the lists that its charges are taken from.
	from  map[book.Month][]billing
	spans map[string][]mrr.Span // by currency
}

// The kinds of billing, the most exact last. Their customers' names differ, so only one is used for an entity.
var billingKinds = []book.Kind{book.Invoices, book.Subscriptions, book.CustomerRevenue}

func (b *builder) readBilling() {
	lists := map[string][]billing{}
	for _, f := range b.Files {
		for i := range f.Content.Billing {
			list := &f.Content.Billing[i]
			if f.Role == book.Actual {
				entity := b.holderOf(f, list.Entity, "").entity
				lists[entity] = append(lists[entity], billing{list, f})
			}
		}
	}
	for _, entity := range b.entities {
		if len(lists[entity]) == 0 {
			continue
		}
		best := slices.MaxFunc(lists[entity], func(x, y billing) int {
			return cmp.Or(
				cmp.Compare(x.Last, y.Last),
				slices.Index(billingKinds, x.Kind)-slices.Index(billingKinds, y.Kind),
			)
		})
		h := &history{entity: entity, first: best.First, last: best.Last, from: map[book.Month][]billing{}}
		for _, list := range lists[entity] {
			if list.Kind == best.Kind {
				h.lists, h.first = append(h.lists, list), min(h.first, list.First)
			}
		}
		h.first = max(h.first, h.last-longestHistory)
		b.gatherSpans(h)
		for _, currency := range slices.Sorted(maps.Keys(h.spans)) {
			b.addHistory(h, currency, len(h.lists) < len(lists[entity]))
		}
	}
}

// gatherSpans takes each month from one list, or each invoice from the latest list that has it.
func (b *builder) gatherSpans(h *history) {
	h.spans = map[string][]mrr.Span{}
	byInvoice := h.lists[0].Kind == book.Invoices
	if !byInvoice {
		b.chooseLists(h)
	} else if len(h.lists) > 1 {
		b.restateInvoices(h)
	}
	customers, latest := map[string]int32{}, map[uint64]int{}
	for i, list := range slices.Backward(h.lists) {
		ids := customerIDs(list, customers)
		currencies := b.currenciesOf(list)
		used := make([]bool, h.last-h.first+1)
		runs := h.monthsOf(list)
		for _, c := range list.Charges {
			if byInvoice {
				if owner, seen := latest[c.Invoice]; seen && owner != i {
					continue
				}
				latest[c.Invoice] = i
			}
			for _, run := range runs {
				span := mrr.Span{
					Customer: ids[c.Customer],
					From:     max(c.From, run[0]),
					To:       min(c.To, run[1]),
					Monthly:  c.Monthly,
				}
				if span.From > span.To {
					continue
				}
				h.spans[currencies[c.Currency]] = append(h.spans[currencies[c.Currency]], span)
				for month := span.From; byInvoice && month <= span.To; month++ {
					used[month-h.first] = true
				}
			}
		}
		for at, isUsed := range used {
			month := h.first + book.Month(at)
			if isUsed {
				h.from[month] = append(h.from[month], list)
			}
		}
	}
}

func customerIDs(list billing, known map[string]int32) []int32 {
	ids := make([]int32, len(list.Customers))
	for i, name := range list.Customers {
		id, seen := known[name]
		if !seen {
			id = int32(len(known))
			known[name] = id
		}
		ids[i] = id
	}
	return ids
}

func (b *builder) currenciesOf(list billing) []string {
	codes := make([]string, len(list.Currencies))
	for i, currency := range list.Currencies {
		codes[i] = b.holderOf(list.file, list.Entity, currency).currency
	}
	return codes
}

// monthsOf returns the runs of months that a list is used for, each as its first and last.
func (h *history) monthsOf(list billing) (runs [][2]book.Month) {
	if list.Kind == book.Invoices {
		return [][2]book.Month{{h.first, h.last}}
	}
	for month := h.first; month <= h.last; month++ {
		switch n := len(runs); {
		case !slices.Contains(h.from[month], list):
		case n > 0 && runs[n-1][1] == month-1:
			runs[n-1][1] = month
		default:
			runs = append(runs, [2]book.Month{month, month})
		}
	}
	return runs
}

// chooseLists picks the list for each month. A snapshot of subscriptions has only the prices of its
// own day, so a month is read from the first that was taken after it. Of other lists the latest wins.
func (b *builder) chooseLists(h *history) {
	totals := map[billing]map[book.Month]float64{}
	for month := h.first; month <= h.last; month++ {
		covering := slices.DeleteFunc(
			slices.Clone(h.lists),
			func(list billing) bool { return month < list.First || month > list.Last },
		)
		if len(covering) == 0 {
			continue
		}
		slices.SortStableFunc(covering, func(x, y billing) int {
			nearness := cmp.Compare(x.Last, y.Last)
			if x.Kind == book.Subscriptions {
				nearness = -nearness
			}
			return cmp.Or(cmp.Compare(flag(x.hasWhole(month)), flag(y.hasWhole(month))), nearness)
		})
		h.from[month] = covering[len(covering)-1:]
		for i := 1; i < len(covering); i++ {
			old, now := covering[i-1], covering[i]
			if old.file != now.file && (old.Kind != book.Subscriptions || old.Last == now.Last) {
				b.restate(
					b.Get(book.MRR),
					b.listTotal(old, month, totals),
					b.listTotal(now, month, totals),
					maxTime(old.file, now.file),
				)
			}
		}
	}
}

// restateInvoices records what each list did to MRR by voiding or changing the invoices of earlier ones.
func (b *builder) restateInvoices(h *history) {
	home := b.holderOf(h.lists[0].file, h.entity, "")
	standing := map[uint64][]book.Charge{}
	totals := map[book.Month]float64{}
	count := func(charges []book.Charge, sign float64, into map[book.Month]float64) {
		for _, c := range charges {
			for month := c.From; month <= min(c.To, h.last); month++ {
				into[month] += sign * c.Monthly
			}
		}
	}
	for i, list := range h.lists {
		own, currencies := map[uint64][]book.Charge{}, b.currenciesOf(list)
		for _, c := range list.Charges {
			if currencies[c.Currency] == home.currency {
				own[c.Invoice] = append(own[c.Invoice], c)
			}
		}
		changed, added := map[book.Month]float64{}, map[book.Month]float64{}
		for key, charges := range own {
			if earlier, known := standing[key]; known {
				count(earlier, -1, changed)
				count(charges, 1, changed)
			} else {
				count(charges, 1, added)
			}
			standing[key] = charges
		}
		for month := h.first; month <= h.last; month++ {
			before := totals[month]
			totals[month] += changed[month] + added[month]
			if book.Cents(changed[month]) != 0 && month <= h.lists[i-1].Last {
				old, now := h.lists[i-1].valueOf(home, month, before), list.valueOf(home, month, totals[month])
				b.restate(b.Get(book.MRR), old, now, list.file.Arrived)
			}
		}
	}
}

// valueOf returns a month's MRR as resting on the list alone.
func (list billing) valueOf(h holder, month book.Month, amount float64) Value {
	v := h.value(month, book.Actual, list.Kind)
	v.Amount, v.Cells = amount, []Cell{list.cell()}
	v.restsOn(list.file)
	list.markPartial(&v)
	return v
}

func (list billing) hasWhole(month book.Month) bool {
	v := Value{Month: month, Scenario: book.Actual}
	list.markPartial(&v)
	return !v.Partial
}

func (list billing) markPartial(v *Value) {
	if v.Month == list.Last {
		v.markPartial(list.Through, list.file)
	}
}

func (list billing) cell() Cell {
	return Cell{
		File:  list.file,
		Place: list.Cells(),
		What:  fmt.Sprintf("%d rows of a %s", list.Bottom-list.Top+1, list.Kind.Name()),
	}
}

// listTotal returns a month's MRR in the entity's own currency, as one list alone has it.
func (b *builder) listTotal(list billing, month book.Month, memo map[billing]map[book.Month]float64) Value {
	h := b.holderOf(list.file, list.Entity, "")
	if memo[list] == nil {
		memo[list] = map[book.Month]float64{}
		currencies := b.currenciesOf(list)
		for _, c := range list.Charges {
			for m := c.From; m <= min(c.To, list.Last) && currencies[c.Currency] == h.currency; m++ {
				memo[list][m] += c.Monthly
			}
		}
	}
	return list.valueOf(h, month, memo[list][month])
}

// What a snapshot of subscriptions cannot show.
const (
	noPriceChanges = "One snapshot of subscriptions shows no expansion or contraction, since it has only today's prices. " +
		"Add an export each month, or an export of invoices."
	noChurn = "The export lists no cancelled subscription, so it shows no churn. Export subscriptions of every status."
)

// addHistory works out one currency's bridges, and keeps their parts.
func (b *builder) addHistory(h *history, currency string, hasOtherKinds bool) {
	worked := mrr.Of(h.spans[currency], h.first, h.last)
	own := holder{h.entity, currency}
	var files []*File
	for _, bridge := range worked.Bridges {
		lists := h.from[bridge.Month]
		if len(lists) == 0 {
			continue
		}
		v := own.value(bridge.Month, book.Actual, lists[0].Kind)
		v.addLists(lists)
		v.note(said("%s", lists[0].Note))
		if method := lists[0].Method; method != "" {
			v.note(
				Note{
					Text:  method,
					Label: lists[0].file.Label,
					Plain: "Its file's Method sheet says how it is counted.",
				},
			)
		}
		if hasOtherKinds {
			v.note(
				said(
					"Read from the %s alone. The books' other billing files are not added to it.",
					lists[0].Kind.Name(),
				),
			)
		}
		newest := slices.MaxFunc(h.lists, func(x, y billing) int {
			return cmp.Or(cmp.Compare(x.Last, y.Last), cmp.Compare(flag(x.hasWhole(x.Last)), flag(y.hasWhole(y.Last))))
		})
		if lists[0].Kind != book.Invoices {
			newest = lists[0]
		}
		newest.markPartial(&v)
		files = append(files, v.Files...)
		b.cover(lists[0].Kind, h.entity, "", v.Month, lists[0].file, v.Partial)
		b.addBridge(h, v, bridge)
	}
	if h.entity == b.Entity && (b.Cohorts.Currency == "" || currency == b.Currency) {
		var all Value
		all.restsOn(files...)
		b.Cohorts = Cohorts{Rows: worked.Cohorts, Currency: currency, Files: all.Files, Label: all.Label}
		if only := h.lists[0]; len(h.lists) == 1 && only.OnlyCurrent {
			b.Cohorts.Rows, b.Cohorts.Missing = nil, noChurn
		}
	}
}

func (v *Value) addLists(lists []billing) {
	for _, list := range lists {
		if cell := list.cell(); !slices.Contains(v.Cells, cell) {
			v.Cells = append(slices.Clip(v.Cells), cell)
			v.restsOn(list.file)
		}
	}
}

func (b *builder) addBridge(h *history, v Value, bridge mrr.Bridge) {
	set := func(id string, amount float64) {
		part := v
		part.Amount, part.Formula = amount, "summed for each customer at the month's end"
		b.setPart(id, part)
	}
	list, before := h.from[v.Month][0], h.from[v.Month-1]
	if list.OnlyCurrent && v.Month < list.Last {
		v.note(said("It counts only the subscriptions that are still running."))
	}
	set(book.MRR, bridge.Closing)
	set(book.Customers, float64(bridge.Customers))
	if _, stated := b.part(book.Revenue, v.holder(), v.Month, book.Actual); list.IsRevenue && !stated {
		set(book.Revenue, bridge.Closing)
	}
	if len(before) == 0 && v.Month > h.first {
		return // no file covers the month before, so nothing can be said of what moved
	}
	v.addLists(before)
	oneSnapshot := list.Kind == book.Subscriptions && (len(before) == 0 || before[0] == list)
	movements := []float64{bridge.New, bridge.Expansion, bridge.Reactivation, bridge.Contraction, bridge.Churn}
	for i, id := range Movements {
		missing := ""
		switch {
		case oneSnapshot && (id == book.MRRExpansion || id == book.MRRContraction):
			missing = noPriceChanges
		case oneSnapshot && list.OnlyCurrent && (id == book.MRRChurn || id == book.MRRReactivation):
			missing = noChurn
		}
		if missing != "" {
			b.Get(id).Missing = missing
		}
		if missing == "" || movements[i] != 0 {
			set(id, movements[i])
		}
	}
	if oneSnapshot && list.OnlyCurrent {
		for _, id := range retentionIDs {
			b.Get(id).Missing = noChurn
		}
		return
	}
	if oneSnapshot {
		v.note(said("It has no price changes, which one snapshot of subscriptions cannot show."))
	}
	v.addLists(h.from[v.Month-12])
	b.retentions[v.Month] = append(b.retentions[v.Month], retention{v, bridge})
}
