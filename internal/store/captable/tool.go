package captable

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/jonboulle/clockwork"

	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/platform/lineage"
	"github.com/cabinet/cabinet/internal/platform/source"
	"github.com/cabinet/cabinet/internal/store/conversation"
	"github.com/cabinet/cabinet/internal/store/document"
	"github.com/cabinet/cabinet/internal/text/extract"
	"github.com/cabinet/cabinet/internal/text/quantity"
	"github.com/cabinet/cabinet/internal/tool"
	"github.com/cabinet/cabinet/internal/tool/round"
)

// Deps are what the tool reads from.
type Deps struct {
	Documents     *document.Store
	Reader        *extract.Reader
	Conversations *conversation.Store
	Clock         clockwork.Clock
}

type roundArgs struct {
	CapTable string  `json:"cap_table,omitempty"`
	PreMoney float64 `json:"pre_money"`
	NewMoney float64 `json:"new_money"`
	Pool     float64 `json:"pool,omitempty" doc:"Unissued pool after the round, as 0.1."`
	// More keeps the rarer inputs out of every prompt. Each result lists them.
	More map[string]any `json:"more,omitempty" doc:"Rarer inputs, which a result lists."`
}

type moreArgs struct {
	PoolIncrease float64            `json:"pool_increase"`
	Method       round.Method       `json:"method"`
	Closing      string             `json:"closing"`
	Exact        bool               `json:"exact"`
	Holders      map[string]float64 `json:"holders"`
	Instruments  []instrumentArgs   `json:"instruments"`
}

type instrumentArgs struct {
	Name     string       `json:"name"`
	Amount   *float64     `json:"amount"`
	Cap      *float64     `json:"cap"`
	Percent  float64      `json:"percent"`
	Basis    *round.Basis `json:"basis"`
	Discount *float64     `json:"discount"`
	Interest *float64     `json:"interest"`
	Date     string       `json:"date"`
	MFN      *bool        `json:"mfn"`
	ProRata  *bool        `json:"pro_rata"`
}

const moreHelp = `In more you may give: pool_increase (new options); method (percentage, pre_money or ` +
	`dollars); closing (a date); ` +
	`exact (true for unrounded prices); holders ({"name": shares}, in place of the file's; name the ` +
	`unissued pool "Pool available"); ` +
	`and instruments, a list that adds to the file's or corrects one by its name: {name, amount, cap or percent, ` +
	`basis (post, pre, round or existing), discount, interest, date, mfn, pro_rata}.`

// Tool returns convert_round.
func Tool(deps Deps) tool.Tool {
	const about = "Price a financing round on the cap table file: SAFEs and notes convert, and ownership " +
		"is given before and after."
	return tool.New("convert_round", about, tool.Read, deps.convert).For(tool.Staff)
}

func (deps Deps) convert(ctx context.Context, c tool.Caller, args roundArgs) (tool.Result, error) {
	var more moreArgs
	encoded, _ := json.Marshal(args.More) // it was JSON
	decoder := json.NewDecoder(bytes.NewReader(encoded))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&more); err != nil {
		return tool.Result{}, fault.Invalid("The input cannot be read: %v. %s", err, moreHelp)
	}
	r := report{Terms: round.Terms{
		PreMoney: args.PreMoney, NewMoney: args.NewMoney, PoolTarget: args.Pool,
		PoolIncrease: more.PoolIncrease, Method: cmp.Or(more.Method, round.Percentage), Exact: more.Exact,
	}}
	err := deps.readTable(ctx, c, args.CapTable, len(more.Holders) > 0, &r)
	if err == nil {
		err = r.apply(more, deps.Clock.Now())
	}
	if message, meant := fault.Message(err); meant {
		return tool.Result{}, fault.Invalid("%s %s", message, moreHelp)
	}
	if err != nil {
		return tool.Result{}, err
	}
	said, err := deps.Conversations.Said(ctx, c.ConversationID, c.TurnID)
	if err != nil {
		return tool.Result{}, err
	}
	r.said = quantity.SaidIn(said...)
	if err := r.workOut(); err != nil {
		return tool.Result{}, err
	}
	result := source.Source{Kind: source.Calculation, Title: "Priced round", Location: r.file.Name, Text: r.text()}
	if r.file.ID != 0 {
		result.From, result.Label = []lineage.Ref{r.file.Ref()}, r.file.Label.Join(c.Label)
	}
	return tool.Result{
		Text:    "State the conventions in your answer. " + moreHelp,
		Sources: []source.Source{result.WithFacts(r.facts()...)},
	}, nil
}

var capTableName = words(`cap.?table|capitali[sz]ation`)

// readTable reads the named file or, unless the holders are given, the newest that is called a cap table.
func (deps Deps) readTable(ctx context.Context, c tool.Caller, name string, hasHolders bool, r *report) (err error) {
	switch {
	case name != "":
		r.file, err = deps.Documents.Get(ctx, c.Clearance, name)
	case hasHolders:
		return nil
	default:
		r.file, err = deps.newestCapTable(ctx, c)
	}
	if err != nil {
		return err
	}
	data, err := deps.Documents.WithHidden(ctx, c.Clearance, r.file)
	if err != nil {
		return err
	}
	return deps.Reader.UseSheets(ctx, r.file.Name, data, func(sheets []extract.Sheet) (err error) {
		// A hidden sheet is an old draft as often as not, and may be for fewer readers than the file.
		sheets = slices.DeleteFunc(slices.Clone(sheets), func(s extract.Sheet) bool { return s.Hidden })
		r.capTable, err = read(sheets, !hasHolders)
		return err
	})
}

func (deps Deps) newestCapTable(ctx context.Context, c tool.Caller) (document.Document, error) {
	all, err := deps.Documents.List(ctx, c.Clearance)
	if err != nil {
		return document.Document{}, err
	}
	all = slices.DeleteFunc(all, func(d document.Document) bool { return !capTableName.MatchString(d.Name) })
	if len(all) == 0 {
		return document.Document{}, fault.NotFound(
			"No file is called a cap table. Name the file, or ask the user for it.",
		)
	}
	return slices.MaxFunc(all, func(a, b document.Document) int { return a.Date.Compare(b.Date) }), nil
}

// apply adds what the model gave to what the file says.
func (r *report) apply(more moreArgs, now time.Time) (err error) {
	switch {
	case !slices.Contains([]round.Method{round.Percentage, round.Excluded, round.Dollars}, r.Method):
		return fault.Invalid("%q is not a method.", r.Method)
	case r.PoolTarget > 0 && r.PoolIncrease > 0:
		return fault.Invalid("Give the pool's size after the round or its increase, and not both.")
	}
	r.Closing, err = dayOf(more.Closing, quantity.DayOf(now).Time())
	if err != nil {
		return err
	}
	for _, name := range slices.Sorted(maps.Keys(more.Holders)) {
		r.holders = append(
			r.holders,
			holder{Holder: round.Holder{Name: name, Shares: more.Holders[name], Pool: poolWords.MatchString(name)}},
		)
		r.typed = append(r.typed, typedInput{name + " shares", more.Holders[name]})
	}
	if len(r.holders) == 0 {
		return fault.Invalid(
			"%s has no table of holders with a column of shares. Read it, and give the holders yourself.",
			r.file.Name,
		)
	}
	for _, given := range more.Instruments {
		if err := r.applyInstrument(given); err != nil {
			return err
		}
	}
	return nil
}

func (r *report) applyInstrument(given instrumentArgs) (err error) {
	index := slices.IndexFunc(
		r.instruments,
		func(in instrument) bool { return in.place != "" && strings.EqualFold(in.Name, given.Name) },
	)
	if index < 0 {
		index = len(r.instruments)
		r.instruments = append(
			r.instruments,
			instrument{Instrument: round.Instrument{Name: cmp.Or(given.Name, "New investor"), Basis: round.PostMoney}},
		)
		if given.Interest != nil && *given.Interest > 0 {
			r.instruments[index].Basis = round.AsRound
		}
	}
	in := &r.instruments[index]
	set := func(term string, into, value *float64) {
		if value != nil {
			*into = *value
			r.typed = append(r.typed, typedInput{in.Name + " " + term, *value})
		}
	}
	set("amount", &in.Amount, given.Amount)
	set("cap", &in.Cap, given.Cap)
	set("discount", &in.Discount, given.Discount)
	set("interest", &in.Interest, given.Interest)
	if given.Percent > 0 {
		in.Cap, in.Basis = in.Amount/given.Percent, round.PostMoney
		r.typed = append(r.typed, typedInput{in.Name + " share", given.Percent})
	}
	in.Basis = *cmp.Or(given.Basis, &in.Basis)
	in.MFN, in.ProRata = *cmp.Or(given.MFN, &in.MFN), *cmp.Or(given.ProRata, &in.ProRata)
	if capDivisors[in.Basis] == "" || given.Percent >= 1 {
		return fault.Invalid("%s needs a basis from the list, and its percent as a fraction.", in.Name)
	}
	in.Date, err = dayOf(given.Date, in.Date)
	return err
}

func dayOf(text string, absent time.Time) (time.Time, error) {
	if text == "" {
		return absent, nil
	}
	day, err := time.Parse(time.DateOnly, text)
	if err != nil {
		return day, fault.Invalid("%q is not a date as YYYY-MM-DD.", text)
	}
	return day, nil
}
