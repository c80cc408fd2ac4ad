package ledger

import (
	"cmp"
	"math"
	"slices"
	"time"

	"github.com/cabinet/cabinet/internal/store/number/book"
	"github.com/cabinet/cabinet/internal/text/quantity"
)

// Books are all that a ledger is made from.
type Books struct {
	Entries
	Files       []File // in the order of their arrival
	Company     string
	Currency    string
	FiscalStart time.Month
	Version     string
}

// A builder holds a ledger while it is worked out.
type builder struct {
	*Ledger
	Entries
	// entities are those that the actuals name, the main one first.
	entities   []string
	currencies map[string]string // what each entity's statements are in, where one says
	// parts has each entity's and currency's values of the built-in numbers.
	parts        map[string][]Value
	partAt       map[partKey]int
	transactions []*accountMonth
	retentions   map[book.Month][]retention
}

// A holder is an entity with one of its currencies.
type holder struct{ entity, currency string }

type partKey struct {
	holder
	id       string
	month    book.Month
	scenario book.Scenario
}

func build(books Books) *builder {
	b := &builder{
		Ledger: &Ledger{
			Currency:    books.Currency,
			Version:     books.Version,
			byID:        map[string]*Number{},
			mappings:    books.Mappings,
			fiscalStart: cmp.Or(books.FiscalStart, time.January),
		},
		Entries:    books.Entries,
		currencies: map[string]string{},
		parts:      map[string][]Value{},
		partAt:     map[partKey]int{},
		retentions: map[book.Month][]retention{},
	}
	for i, f := range books.Files {
		f.arrival, f.Summary = i, f.Content.Summary()
		b.Files = append(b.Files, &f)
	}
	for _, n := range builtIn {
		n.Group = BuiltIn
		b.add(n)
	}
	b.findEntities(books.Company)
	b.readStatements()
	b.readBank()
	b.burnFromBalances()
	b.readBilling()
	b.addUpParts()
	b.applyTyped(func(id string) bool { return !slices.Contains(derived, id) && !b.isDefined(id) })
	b.derive()
	b.applyTyped(func(id string) bool { return slices.Contains(derived, id) })
	b.runDefinitions()
	b.tieOutBilling()
	b.finish()
	return b
}

func (l *Ledger) add(n Number) *Number {
	l.byID[n.ID] = &n
	l.Numbers = append(l.Numbers, &n)
	return &n
}

func (b *builder) finish() {
	for _, n := range b.Numbers {
		n.Shared = slices.Contains(b.Shared, n.ID)
		isDefault := slices.ContainsFunc(
			builtIn,
			func(given Number) bool { return given.ID == n.ID && given.Missing == n.Missing },
		)
		if isDefault && len(n.In(book.Actual)) > 0 {
			n.Missing = ""
		}
	}
	order := []Group{BuiltIn, Own, Line}
	slices.SortStableFunc(
		b.Numbers,
		func(x, y *Number) int { return slices.Index(order, x.Group) - slices.Index(order, y.Group) },
	)
	b.sortRestatements()
}

func (b *builder) sortRestatements() {
	slices.SortStableFunc(b.Restatements, func(x, y Restatement) int { return x.At.Compare(y.At) })
}

// findEntities lists the entities, and settles which is the company itself. A file that names none is the company's.
func (b *builder) findEntities(company string) {
	var named []string
	var hasUnnamed bool
	for _, f := range b.Files {
		for _, given := range f.holders() {
			hasUnnamed = hasUnnamed || given.entity == "" && f.Role == book.Actual
			if given.entity == "" || f.Role != book.Actual && f.Entity == "" {
				continue
			}
			i := slices.IndexFunc(named, func(name string) bool { return book.SameEntity(name, given.entity) })
			if i < 0 {
				i, named = len(named), append(named, given.entity)
			}
			b.currencies[named[i]] = cmp.Or(b.currencies[named[i]], b.codeOf(given.currency))
		}
	}
	isCompany := func(name string) bool { return book.SameEntity(name, company) }
	isHome := func(name string) bool { return cmp.Or(b.currencies[name], b.Currency) == b.Currency }
	candidates := slices.Concat(
		slices.DeleteFunc(slices.Clone(named), func(name string) bool { return !isCompany(name) || !isHome(name) }),
		slices.DeleteFunc(slices.Clone(named), func(name string) bool { return !isCompany(name) }),
		slices.DeleteFunc(slices.Clone(named), func(name string) bool { return !isHome(name) }),
	)
	if !hasUnnamed {
		candidates = append(candidates, named...)
	}
	b.Entity = append(candidates, company)[0]
	b.entities = append(
		[]string{b.Entity},
		slices.DeleteFunc(named, func(name string) bool { return name == b.Entity })...)
}

// holders returns the entities that a file names. Only a statement's currency is that of its entity's accounts.
func (f *File) holders() (all []holder) {
	for _, s := range f.Content.Statements {
		all = append(all, holder{cmp.Or(f.Entity, s.Entity), cmp.Or(f.Currency, s.Currency)})
	}
	if len(f.Content.Exports)+len(f.Content.Billing) > 0 {
		all = append(all, holder{entity: f.Entity})
	}
	return all
}

// holderOf settles the entity and the currency of something in a file.
func (b *builder) holderOf(f *File, entity, currency string) holder {
	entity = cmp.Or(f.Entity, entity)
	i := slices.IndexFunc(b.entities, func(name string) bool { return book.SameEntity(name, entity) })
	h := holder{entity: b.entities[max(i, 0)]}
	own := cmp.Or(b.currencies[h.entity], b.Currency)
	given := quantity.Currency(cmp.Or(f.Currency, currency))
	h.currency = own
	if !given.Agrees(quantity.Currency(own)) {
		h.currency = b.codeOf(string(given))
	}
	return h
}

// codeOf reads a sign such as "$" as the workspace's currency, if it can be.
func (b *builder) codeOf(text string) string {
	currency := quantity.Currency(text)
	if text != "" && currency.Agrees(quantity.Currency(b.Currency)) {
		return b.Currency
	}
	return cmp.Or(currency.Code(), text)
}

func (h holder) value(month book.Month, scenario book.Scenario, kind book.Kind) Value {
	return Value{Month: month, Scenario: scenario, Entity: h.entity, Currency: h.currency, kind: kind}
}

func (v Value) holder() holder { return holder{v.Entity, v.Currency} }

// part returns a built-in number's value for one entity and currency.
func (b *builder) part(id string, h holder, month book.Month, scenario book.Scenario) (Value, bool) {
	i, found := b.partAt[partKey{h, id, month, scenario}]
	if !found {
		return Value{}, false
	}
	return b.parts[id][i], true
}

func (b *builder) setPart(id string, v Value) {
	key := partKey{v.holder(), id, v.Month, v.Scenario}
	if i, found := b.partAt[key]; found {
		b.parts[id][i] = v
		return
	}
	b.partAt[key] = len(b.parts[id])
	b.parts[id] = append(b.parts[id], v)
}

// restate records that a complete month has changed.
func (b *builder) restate(n *Number, old, now Value, at time.Time) {
	old.Amount, now.Amount = n.round(old.Amount), n.round(now.Amount)
	if n.Unit != Money {
		old.Currency, now.Currency = "", ""
	}
	if !old.Partial && old.Amount != now.Amount {
		b.Restatements = append(b.Restatements, Restatement{n.ID, n.Name, n.Unit, n.Path, old, now, at})
	}
}

// round keeps money to the cent, and anything else to four places.
func (n *Number) round(amount float64) float64 {
	scale := 10_000.0
	if n.Unit == Money {
		scale = 100
	}
	return math.Round(amount*scale)/scale + 0 // adding zero turns -0 into 0
}

// markPartial says that a value covers a month only up to a day. A file that arrived in a month has not all of it.
func (v *Value) markPartial(through book.Day, f *File) {
	arrived := book.DayOf(f.Arrived)
	isRunning := arrived.Month() == v.Month && v.Month >= f.Summary.Last && arrived < v.Month.Last()
	if through == 0 && v.Scenario == book.Actual && isRunning {
		through = arrived
	}
	if through != 0 {
		v.Partial = true
		v.note(said("A partial month, up to %s.", through.Name()))
	}
}
