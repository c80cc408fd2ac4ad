package ledger

import (
	"time"

	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/store/number/bank"
	"github.com/cabinet/cabinet/internal/store/number/book"
)

// This file has what people add to the files. Each is stored as JSON, so its field names stay as they are.

// A Signature says who made an entry.
type Signature struct {
	Entry int64        `json:"-"`
	By    string       `json:"-"`
	At    time.Time    `json:"-"`
	Label access.Label `json:"-"`
}

// A Typed is a value that a person gave. It stands until a file that arrives later covers its month.
type Typed struct {
	Signature
	Number   string        `json:"number"` // its id
	Name     string        `json:"name"`   // for a number that is only ever typed
	Unit     Unit          `json:"unit"`
	Month    book.Month    `json:"month"`
	Scenario book.Scenario `json:"scenario"`
	Amount   float64       `json:"amount"`
	Currency string        `json:"currency"`
	Reason   string        `json:"reason"`
}

// A Rate brings a currency, or another entity, into the headline numbers.
type Rate struct {
	Signature
	Currency string     `json:"currency"`
	Into     string     `json:"into"`   // the workspace's currency when it was given
	Entity   string     `json:"entity"` // empty for all that use the currency
	From     book.Month `json:"from"`   // 0 for every month
	Rate     float64    `json:"rate"`   // what one of the currency is worth
	Source   string     `json:"source"`
}

// A Definition is a number of the company's own. It has a Formula or a Query.
type Definition struct {
	Signature
	Number  string `json:"number"` // its id
	Name    string `json:"name"`
	Unit    Unit   `json:"unit"`
	Meaning string `json:"meaning"` // in plain words
	Formula string `json:"formula,omitempty"`
	Query   string `json:"query,omitempty"`
	// Document is the one that the query was written for, and Table is the name that its file had then.
	Document int64  `json:"document,omitempty"`
	Table    string `json:"table,omitempty"`
	// Role and Like are that document's. The query is also run on every file of the books that has the same.
	Role book.Scenario `json:"role,omitempty"`
	Like book.Summary  `json:"like,omitzero"`
	// Answers has the query's result on each file, in the order of their arrival.
	Answers []Answer `json:"-"`
}

// An Answer is what a query gave on one file.
type Answer struct {
	Key     int64                  `json:"-"` // the file's
	Amounts map[book.Month]float64 `json:"amounts"`
	Place   string                 `json:"place"`
	Problem string                 `json:"problem,omitempty"`
	// Corrections is the key of those with which the file was read.
	Corrections string `json:"corrections,omitempty"`

	file *File
}

// A Mapping says which accounts make up a line of the budget.
type Mapping struct {
	Signature
	Line     string   `json:"line"`
	Accounts []string `json:"accounts"`
}

// A Rule says how the bank transactions whose description holds a text are counted.
type Rule struct {
	Signature
	Text  string     `json:"text"`
	Class bank.Class `json:"class"`
}

// Entries are all that people have added, each list oldest first.
type Entries struct {
	Typed       []Typed
	Rates       []Rate
	Definitions []Definition
	Mappings    []Mapping
	Rules       []Rule
	Shared      []string // the ids of the numbers that the team sees
}
