package obligation

import (
	"cmp"
	"context"
	"errors"
	"path"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/platform/db"
	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/store/document"
	"github.com/cabinet/cabinet/internal/store/people"
	"github.com/cabinet/cabinet/internal/text/deadline"
	"github.com/cabinet/cabinet/internal/text/quantity"
	"github.com/cabinet/cabinet/internal/text/untrusted"
)

const (
	shortestQuote = 12 // letters and digits; fewer could be found in any document
	longestQuote  = 4000
	mostClauses   = 12
)

// A Quotation is words that a document is said to hold.
type Quotation struct {
	Document string `json:"document"`
	Quote    string `json:"quote"`
}

// A Draft is an obligation as a person or a model describes it.
type Draft struct {
	Title   string
	Kind    string
	Clauses []Quotation
	Terms   deadline.Terms
	Amount  string // such as "$222,000"
	Owner   string
	// Amends is the obligation whose terms these replace. What the draft leaves out stays as it is.
	Amends int64
}

// Prepare checks a draft's quotations against their documents and works out its dates. It stores nothing.
func (s *Store) Prepare(ctx context.Context, c access.Clearance, draft Draft) (Obligation, error) {
	clauses, label, err := s.verify(ctx, c, draft.Clauses)
	if err != nil {
		return Obligation{}, err
	}
	o, err := s.amended(ctx, c, draft, clauses[0])
	if err != nil {
		return o, err
	}
	for _, clause := range clauses {
		o.Clauses = slices.DeleteFunc(o.Clauses, func(old Clause) bool { return sameClause(old, clause) })
		o.Clauses = append(o.Clauses, clause)
	}
	o.Terms = o.Terms.AmendedBy(draft.Terms)
	o.Label = o.Label.Join(label)
	o.AuthorID, o.Outdated = c.PersonID, false
	o.Kind = cmp.Or(draft.Kind, o.Kind, kindOf(o.Terms))
	o.Title = cmp.Or(untrusted.Line(draft.Title, 140), o.Title, titleOf(o.Kind, clauses[0].Document))
	if err := o.setAmount(draft.Amount); err != nil {
		return o, err
	}
	if draft.Owner != "" || o.PersonID == 0 {
		if err := s.assign(ctx, c, &o, draft.Owner); err != nil {
			return o, err
		}
	}
	err = o.date(s.today(ctx))
	return o, err
}

// Confirm stores the drafts in the name of the clearance's person: all of them, or none.
func (s *Store) Confirm(ctx context.Context, c access.Clearance, drafts ...Draft) ([]Obligation, error) {
	all, err := s.prepareAll(ctx, c, drafts)
	if err != nil {
		return nil, err
	}
	return all, s.DB.Write(ctx, func(tx *db.Tx) error {
		for i := range all {
			if err := s.save(ctx, tx, &all[i]); err != nil {
				return err
			}
		}
		return nil
	})
}

func (s *Store) prepareAll(ctx context.Context, c access.Clearance, drafts []Draft) (all []Obligation, err error) {
	all = make([]Obligation, len(drafts))
	for i, draft := range drafts {
		if all[i], err = s.Prepare(ctx, c, draft); err != nil {
			return nil, err
		}
	}
	return all, nil
}

// amended returns the obligation that a draft changes: the one that it names, or the same one entered before. Otherwise it is new.
func (s *Store) amended(ctx context.Context, c access.Clearance, draft Draft, first Clause) (Obligation, error) {
	if draft.Amends != 0 {
		return s.changeable(ctx, c, draft.Amends)
	}
	all, err := s.List(ctx, c)
	for _, o := range all {
		repeats := o.Terms == draft.Terms && slices.ContainsFunc(o.Clauses, func(old Clause) bool { return sameClause(old, first) })
		if repeats && !o.Done() && o.mayChange(c) {
			return o, nil
		}
	}
	return Obligation{}, err
}

func sameClause(a, b Clause) bool {
	return a.DocumentID == b.DocumentID && bare(a.Quote) == bare(b.Quote)
}

// verify finds each quotation in the current version of its document, and returns the documents' joined label.
func (s *Store) verify(ctx context.Context, c access.Clearance, quotations []Quotation) (clauses []Clause, label access.Label, err error) {
	if len(quotations) == 0 || len(quotations) > mostClauses {
		return nil, label, fault.Invalid("An obligation needs 1 to %d quoted clauses.", mostClauses)
	}
	for _, q := range quotations {
		d, err := s.document(ctx, c, q.Document)
		if err != nil {
			return nil, label, err
		}
		text, err := s.Documents.Text(ctx, c, d)
		if err != nil {
			return nil, label, err
		}
		if len(q.Quote) > longestQuote || !holds(text, q.Quote) {
			return nil, label, fault.Invalid("%s does not hold the quote %q. Copy a sentence or more of the clause word for word, "+
				"in at most 4,000 characters.", d.Name, untrusted.Line(q.Quote, 80))
		}
		clauses = append(clauses, Clause{DocumentID: d.ID, Version: d.Version, Document: d.Name, Quote: untrusted.Line(q.Quote, longestQuote)})
		label = label.Join(d.Label)
	}
	return clauses, label, nil
}

// document finds a document by its name or, failing that, its id.
func (s *Store) document(ctx context.Context, c access.Clearance, name string) (document.Document, error) {
	d, err := s.Documents.Get(ctx, c, name)
	if id, notNumber := strconv.ParseInt(name, 10, 64); errors.Is(err, fault.ErrNotFound) && notNumber == nil {
		return s.Documents.ByID(ctx, c, id)
	}
	return d, err
}

// holds reports whether the text has the quotation's words, in order. An ellipsis may stand for words left out.
func holds(text, quote string) bool {
	rest := bare(text)
	for piece := range strings.SplitSeq(strings.ReplaceAll(quote, "…", "..."), "...") {
		words := bare(piece)
		at := strings.Index(rest, words)
		if strings.TrimSpace(words) == "" {
			continue
		}
		if at < 0 {
			return false
		}
		rest = rest[at+len(words)-1:]
	}
	return len(strings.ReplaceAll(bare(quote), " ", "")) >= shortestQuote
}

// bare leaves a text's words and numbers in lower case, each between spaces. So line breaks,
// curly quotes and emphasis do not matter, and "75 days" is not found in "175 days".
func bare(text string) string {
	parts := func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }
	return " " + strings.Join(strings.FieldsFunc(strings.ToLower(text), parts), " ") + " "
}

func kindOf(terms deadline.Terms) string {
	if terms.Notice != "" {
		return "notice"
	}
	return "other"
}

func titleOf(kind, file string) string {
	name := strings.TrimSuffix(file, path.Ext(file))
	what := map[string]string{"notice": "Notice", "payment": "Payment", "price": "Price change"}
	return cmp.Or(what[kind], "Deadline") + " under " + name
}

func (o *Obligation) setAmount(text string) error {
	if strings.TrimSpace(text) == "" {
		return nil
	}
	amount, ok := quantity.ParseAmount(text)
	if !ok {
		return fault.Invalid("The amount %q is not one sum of money. Write it like $222,000 or 18500 EUR.", text)
	}
	o.Amount, o.Currency = amount.Value().String(), string(amount.Currency)
	return nil
}

// assign gives the obligation to the colleague who is named or, with no name, to the clearance's person.
func (s *Store) assign(ctx context.Context, c access.Clearance, o *Obligation, name string) error {
	roster, err := s.People.List(ctx, c, people.Filter{})
	if err != nil {
		return err
	}
	name = cmp.Or(strings.TrimSpace(name), strconv.FormatInt(c.PersonID, 10))
	named := slices.DeleteFunc(roster, func(p people.Person) bool {
		first, _, _ := strings.Cut(p.Name, " ")
		known := []string{p.Name, first, p.Email, strconv.FormatInt(p.ID, 10)}
		return !slices.ContainsFunc(known, func(other string) bool { return strings.EqualFold(other, name) })
	})
	switch {
	case len(named) != 1:
		return fault.Invalid("The owner %q is not one person on the roster. Give their full name or their address.", name)
	case !named[0].Clearance().Sees(o.Label):
		return fault.Invalid("%s may not see this contract, and so could not be reminded. Share it, or choose another owner.", named[0].Name)
	}
	o.PersonID, o.Person = named[0].ID, named[0].Name
	return nil
}
