package number

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/platform/db"
	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/store/number/bank"
	"github.com/cabinet/cabinet/internal/store/number/book"
	"github.com/cabinet/cabinet/internal/store/number/ledger"
	"github.com/cabinet/cabinet/internal/text/grid"
	"github.com/cabinet/cabinet/internal/text/phrase"
)

// An EntryKind is one of the things that people add to the books. The values are stored and public.
type EntryKind string

// The kinds of entry.
const (
	TypedValue EntryKind = "value"
	Rate       EntryKind = "rate"
	Definition EntryKind = "definition"
	Mapping    EntryKind = "mapping"
	Rule       EntryKind = "rule"
	share      EntryKind = "share"
)

// A Proposal is an entry as a person or a model words it. Each kind uses some of the fields.
type Proposal struct {
	Kind EntryKind
	// Name is the number's, the budget line's, or for a rate the entity's.
	Name     string
	Period   string
	Scenario string
	Amount   *float64
	Currency string
	Unit     string
	// Note is a definition's meaning, a rate's source, or the reason for a typed value.
	Note           string
	Formula, Query string
	Accounts       []string
	Text, Class    string // of a rule
}

// An Entry is what has been added, or would be.
type Entry struct {
	ledger.Signature
	Kind EntryKind
	// Subject is what it is about. A new entry replaces one of the same kind and subject.
	Subject string
	body    string
}

const maxText, maxEntries = 2000, 5000

// Prepare checks a proposal against the books, and returns the entry that Add would store.
func (s *Store) Prepare(ctx context.Context, c access.Clearance, p Proposal) (Entry, error) {
	if err := MayKeep(c); err != nil {
		return Entry{}, err
	}
	texts := append([]string{p.Name, p.Note, p.Formula, p.Query, p.Text}, strings.Join(p.Accounts, ""))
	if slices.ContainsFunc(texts, func(text string) bool { return len(text) > maxText }) {
		return Entry{}, fault.TooLarge("Each part of an entry may have at most %d characters.", maxText)
	}
	l, err := s.Books(ctx, c)
	if err != nil {
		return Entry{}, err
	}
	p.Name, p.Note, p.Text = strings.TrimSpace(p.Name), strings.TrimSpace(p.Note), strings.TrimSpace(p.Text)
	if p.Currency, err = parseCurrency(p.Currency); err != nil {
		return Entry{}, err
	}
	e := Entry{Kind: p.Kind}
	var body any
	switch p.Kind {
	case TypedValue:
		e.Subject, body, err = typedValue(l, p)
	case Rate:
		e.Subject, body, err = rate(l, p)
	case Definition:
		e.Subject, body, err = s.definition(ctx, c, l, p)
	case Mapping:
		e.Subject, body, err = mapping(l, p)
	case Rule:
		e.Subject, body, err = rule(p)
	default:
		err = fault.Invalid("An entry is a value, a rate, a definition, a mapping or a rule.")
	}
	if err != nil {
		return Entry{}, err
	}
	encoded, err := json.Marshal(body)
	e.body = string(encoded)
	return e, err
}

// Add stores a prepared entry under a person's name. It is leadership's, with the marks of the given label.
func (s *Store) Add(ctx context.Context, e Entry, by string, marks access.Label) (Entry, error) {
	e.By, e.At = by, s.Clock.Now()
	e.Label = access.Label{Visibility: access.Leadership, LocalOnly: marks.LocalOnly}
	err := s.DB.Write(ctx, func(tx *db.Tx) error {
		if err := tx.Lock(ctx, "books"); err != nil {
			return err
		}
		var count int
		if err := tx.QueryRow(ctx, `SELECT COUNT(*) FROM book_entries`).Scan(&count); err != nil {
			return err
		}
		if count >= maxEntries {
			return fault.TooLarge(
				"The books have the limit of %d entries. Remove some, or upload the values as a file.",
				maxEntries,
			)
		}
		// A value that is typed again is a restatement, so the earlier one stays as its history.
		_, err := tx.Exec(
			ctx,
			`DELETE FROM book_entries WHERE kind = $1 AND subject = $2 AND kind <> 'value'`,
			e.Kind,
			e.Subject,
		)
		if err != nil {
			return err
		}
		return tx.QueryRow(ctx, `INSERT INTO book_entries (kind, subject, body, author, label, created_at)
			VALUES ($1, $2, $3, $4, $5, $6) RETURNING id`, e.Kind, e.Subject, e.body, e.By, e.Label, e.At).Scan(&e.Entry)
	})
	if err != nil {
		return e, err
	}
	return e, s.CatchUp(ctx)
}

// Remove deletes an entry.
func (s *Store) Remove(ctx context.Context, c access.Clearance, id int64) error {
	if err := MayKeep(c); err != nil {
		return err
	}
	removed, err := s.DB.Exec(ctx, `DELETE FROM book_entries WHERE id = $1 AND kind <> 'share'`, id)
	if err == nil && removed == 0 {
		return fault.NotFound("The books have no such entry.")
	}
	s.notify(ctx)
	return err
}

// Share shows a number's values to the team without their sources, or stops that. It is for the owner to say.
func (s *Store) Share(ctx context.Context, c access.Clearance, name, by string, shared bool) error {
	l, err := s.Books(ctx, c)
	if err != nil {
		return err
	}
	n, err := Named(l, name)
	if err != nil {
		return err
	}
	if shared {
		_, err = s.Add(ctx, Entry{Kind: share, Subject: n.ID, body: "{}"}, by, access.Label{})
		return err
	}
	_, err = s.DB.Exec(ctx, `DELETE FROM book_entries WHERE kind = 'share' AND subject = $1`, n.ID)
	return err
}

// Entries returns those that a clearance may see, oldest first.
func (s *Store) Entries(ctx context.Context, c access.Clearance) ([]Entry, error) {
	all, err := s.entries(ctx)
	return slices.DeleteFunc(all, func(e Entry) bool { return e.Kind == share || !c.Sees(e.Label) }), err
}

func (s *Store) entries(ctx context.Context) ([]Entry, error) {
	return db.All(ctx, s.DB, func(row db.Row) (e Entry, err error) {
		err = row.Scan(&e.Entry, &e.Kind, &e.Subject, &e.body, &e.By, &e.Label, db.Time(&e.At))
		return e, err
	}, `SELECT id, kind, subject, body, author, label, created_at FROM book_entries ORDER BY id`)
}

// decoded returns an entry's body, which Prepare encoded from that very type.
func decoded[T any](e Entry) (body T) {
	_ = json.Unmarshal([]byte(e.body), &body)
	return body
}

func entriesOf(entries []Entry, answers []answerRow) (all ledger.Entries) {
	for _, e := range entries {
		switch e.Kind {
		case TypedValue:
			typed := decoded[ledger.Typed](e)
			typed.Signature = e.Signature
			all.Typed = append(all.Typed, typed)
		case Rate:
			rate := decoded[ledger.Rate](e)
			rate.Signature = e.Signature
			all.Rates = append(all.Rates, rate)
		case Definition:
			definition := decoded[ledger.Definition](e)
			definition.Signature, definition.Answers = e.Signature, answersTo(e, answers)
			all.Definitions = append(all.Definitions, definition)
		case Mapping:
			mapping := decoded[ledger.Mapping](e)
			mapping.Signature = e.Signature
			all.Mappings = append(all.Mappings, mapping)
		case Rule:
			rule := decoded[ledger.Rule](e)
			rule.Signature = e.Signature
			all.Rules = append(all.Rules, rule)
		case share:
			all.Shared = append(all.Shared, e.Subject)
		}
	}
	return all
}

// Words says what the entry does, as a person approves it.
func (e Entry) Words() string {
	switch e.Kind {
	case TypedValue:
		t := decoded[ledger.Typed](e)
		return fmt.Sprintf(
			"%s, %s, %s: %s",
			t.Name,
			t.Month.Name(),
			t.Scenario,
			ledger.Format(t.Amount, t.Unit, t.Currency),
		)
	case Rate:
		r := decoded[ledger.Rate](e)
		text := fmt.Sprintf("1 %s is %v %s", r.Currency, r.Rate, r.Into)
		if r.Entity != "" {
			text += " for " + r.Entity
		}
		if r.From != 0 {
			text += " from " + r.From.Name()
		}
		return text + " (" + r.Source + ")"
	case Definition:
		d := decoded[ledger.Definition](e)
		return fmt.Sprintf("%s: %s Worked out as %s", d.Name, d.Meaning, cmp.Or(d.Formula, d.Query))
	case Mapping:
		m := decoded[ledger.Mapping](e)
		return fmt.Sprintf("The budget's %s is compared with %s", m.Line, strings.Join(m.Accounts, ", "))
	}
	r := decoded[ledger.Rule](e)
	return fmt.Sprintf("Bank transactions with %q count as %s", r.Text, classNames[r.Class])
}

var classNames = map[bank.Class]string{
	bank.Operating: "part of burn",
	bank.Financing: "money raised or borrowed",
	bank.Transfer:  "transfers between own accounts",
}

// Named returns the number with an id or a name, or says which there are.
func Named(l *ledger.Ledger, name string) (*ledger.Number, error) {
	const most = 12
	if n := l.Find(name); n != nil {
		return n, nil
	}
	like := l.Like(name)
	if len(like) == 1 {
		return like[0], nil
	}
	if len(like) == 0 {
		return nil, fault.NotFound("There is no number named %q, or it is not shared with you.", name)
	}
	ids := phrase.List(like[:min(len(like), most)], ", ", func(n *ledger.Number) string { return n.ID })
	return nil, fault.Invalid("Several numbers are named like %q. Ask for one of %s.", name, ids)
}

func parseUnit(typed string) (ledger.Unit, error) {
	switch word := strings.ToLower(strings.TrimSpace(typed)); word {
	case "currency", "money":
		return ledger.Money, nil
	case "%", "percent":
		return ledger.Percent, nil
	case "months", "count", "ratio":
		return ledger.Unit(word), nil
	}
	return "", fault.Invalid("A new number needs a unit: currency, percent, months, count or ratio.")
}

// idFor returns the id of a new number.
func idFor(name string) (string, error) {
	const longest = 80
	id := grid.Name(name)
	if id == "" || len(name) > longest || id[0] <= '9' || strings.HasPrefix(id, "line_") ||
		strings.HasPrefix(id, "balance_") {
		return "", fault.Invalid("A number needs a name of at most %d characters that starts with a letter, and not "+
			"with the word line or balance.", longest)
	}
	if slices.Contains([]string{"list", "cohorts", "entries", "download", "bridge", "variances", "bank"}, id) {
		return "", fault.Invalid("Cabinet has a use for the name %q. Choose another.", name)
	}
	return id, nil
}

func oneMonth(l *ledger.Ledger, period string) (book.Month, error) {
	first, last, ok := l.MonthsIn(period)
	if !ok || first != last {
		return 0, fault.Invalid("Give one month, such as 2026-10.")
	}
	return first, nil
}

func isAmount(amount *float64) bool {
	const largest = 1e15
	return amount != nil && math.Abs(*amount) < largest
}

func typedValue(l *ledger.Ledger, p Proposal) (subject string, t ledger.Typed, err error) {
	if !isAmount(p.Amount) {
		return "", t, fault.Invalid("Give the value as a number.")
	}
	t = ledger.Typed{Name: p.Name, Amount: *p.Amount, Reason: p.Note}
	if n := l.Find(p.Name); n != nil {
		t.Number, t.Name, t.Unit = n.ID, n.Name, n.Unit
	} else if t.Number, err = idFor(p.Name); err == nil {
		t.Unit, err = parseUnit(p.Unit)
	}
	if err != nil {
		return "", t, err
	}
	if t.Month, err = oneMonth(l, p.Period); err != nil {
		return "", t, err
	}
	t.Scenario, err = ParseRole(cmp.Or(p.Scenario, "actual"))
	if err != nil || t.Scenario == NotBooks {
		return "", t, fault.Invalid("The scenario must be actual or budget.")
	}
	if p.Currency != "" && p.Currency != l.Currency {
		return "", t, fault.Invalid("Type the value in %s, the workspace's currency.", l.Currency)
	}
	if t.Unit == ledger.Money {
		t.Currency = l.Currency
	}
	return fmt.Sprint(t.Number, " ", t.Month, " ", t.Scenario), t, nil
}

func rate(l *ledger.Ledger, p Proposal) (subject string, r ledger.Rate, err error) {
	switch {
	case p.Currency == "" || p.Currency == l.Currency && p.Name == "":
		return "", r, fault.Invalid("Name the currency, other than %s, or the entity that the rate is for.", l.Currency)
	case !isAmount(p.Amount) || *p.Amount <= 0 || p.Currency == l.Currency && *p.Amount != 1:
		return "", r, fault.Invalid("Give the rate as what 1 %s is worth in %s.", p.Currency, l.Currency)
	case p.Note == "":
		return "", r, fault.Invalid("A rate needs its source, such as \"ECB, 30 October 2026\".")
	}
	r = ledger.Rate{Currency: p.Currency, Into: l.Currency, Entity: p.Name, Rate: *p.Amount, Source: p.Note}
	if p.Period != "" {
		r.From, err = oneMonth(l, p.Period)
	}
	return fmt.Sprint(r.Currency, " ", grid.Name(r.Entity), " ", r.From), r, err
}

func mapping(l *ledger.Ledger, p Proposal) (subject string, m ledger.Mapping, err error) {
	line := l.FindLine(p.Name, book.Budget)
	if line == nil {
		return "", m, fault.NotFound("The budget has no line of costs named %q.", p.Name)
	}
	if len(p.Accounts) == 0 {
		return "", m, fault.Invalid("Name the accounts that belong to %s.", p.Name)
	}
	for _, account := range p.Accounts {
		if !l.HasAccount(account) {
			return "", m, fault.NotFound("The profit and loss has no account or section of costs named %q.", account)
		}
	}
	return line.ID, ledger.Mapping{Line: p.Name, Accounts: p.Accounts}, nil
}

func rule(p Proposal) (subject string, r ledger.Rule, err error) {
	const shortest = 3
	r = ledger.Rule{Text: p.Text, Class: bank.Class(strings.ToLower(p.Class))}
	if len(r.Text) < shortest || classNames[r.Class] == "" {
		err = fault.Invalid(
			"A rule needs some words of the transactions' description, and a class: operating, financing or transfer.",
		)
	}
	return strings.ToLower(r.Text), r, err
}
