package figure

import (
	"fmt"
	"slices"
	"strings"

	"github.com/cabinet/cabinet/internal/engine/figure/mention"
	"github.com/cabinet/cabinet/internal/engine/figure/sqlflow"
	"github.com/cabinet/cabinet/internal/engine/figure/term"
	"github.com/cabinet/cabinet/internal/platform/collect"
	"github.com/cabinet/cabinet/internal/platform/source"
	"github.com/cabinet/cabinet/internal/text/quantity"
)

// A query is a result whose values are being turned into facts.
type query struct {
	*evidence
	*body
	work    source.Working
	sql     *sqlflow.Statement
	files   []*body // that it read, where the check has them
	columns []*queryColumn
	table   *table
	labels  labelReader
	// currencies are those by which its rows are labelled.
	currencies []quantity.Currency
}

// A queryColumn is one column of a result, with what its SQL shows of it.
type queryColumn struct {
	sqlflow.Column
	name    string
	terms   []term.Term      // of the columns that it reads, and of the strings that choose its rows
	periods []mention.Period // likewise
	working computed         // its constants, bound or assumed
	units   *columnUnits     // worked out when first needed
	facts   []*fact          // what each of its values is
	rows    []string         // the label of each of those
}

// addQuery adds a query's values. Their labels come from the cells, the columns and
// the filters that they were read through, and never from an alias.
func (e *evidence) addQuery(src source.Source) {
	q := &query{evidence: e, body: &body{Source: src}, work: src.Working(), table: &table{}}
	q.sql = sqlflow.Parse(q.work.SQL)
	q.labels = labelReader{terms: map[string][]term.Term{}, periods: map[string][]mention.Period{}}
	q.files = e.filesRead(src)
	for i, name := range q.work.Columns {
		q.columns = append(q.columns, q.readColumn(i, name))
	}
	rows := slices.DeleteFunc(slices.Clone(q.work.Rows), func(row []string) bool { return len(row) != len(q.columns) })
	labels := make([]rowLabel, len(rows))
	for i, row := range rows {
		labels[i] = q.labelOf(row)
		if labels[i].currency != "" {
			q.currencies = collect.Distinct(q.currencies, labels[i].currency)
		}
	}
	for i, row := range rows {
		q.addRow(row, labels[i])
	}
	e.columns[src.ID] = q.columns
	e.addBody(q.body)
}

// filesRead returns the files that a query's title names, each in the version that was given with it.
func (e *evidence) filesRead(query source.Source) (files []*body) {
	for _, file := range e.Files {
		b := file.body
		isStale := e.newerVersion(b) != nil
		hasOlder := slices.ContainsFunc(e.Files, func(other *File) bool { return e.newerVersion(other.body) == b })
		isNamed := strings.Contains(query.Title+",", " "+b.Title+",")
		if isNamed && (query.Superseded && (isStale || !hasOlder) || !query.Superseded && !isStale) {
			files = append(files, b)
		}
	}
	return files
}

func (q *query) readColumn(i int, name string) *queryColumn {
	c := &queryColumn{Column: q.sql.Column(i, name), name: name}
	for _, label := range slices.Concat(c.Reads, c.Filters) {
		label = strings.NewReplacer("_", " ", "%", " ").Replace(label)
		c.terms = append(c.terms, q.labels.termsOf(label)...)
		c.periods = append(c.periods, q.labels.periodsOf(label)...)
	}
	c.working.formula = q.work.SQL
	c.working.names = mention.Label(strings.ReplaceAll(name, "_", " "))
	for _, constant := range c.Constants {
		if !isUnitConstant(constant) && !slices.Contains(countingConstants, constant) ||
			len(c.Reads) == 0 && !c.Counts {
			q.addConstant(&c.working, typedConstant{text: constant, source: q.Ref(), isInSQL: true})
		}
	}
	if len(c.Reads) == 0 && !c.Counts && len(c.Constants) == 0 {
		c.working.fail(Assumed, "The query typed it, and read it from no file.", nil)
	}
	return c
}

// countingConstants are those with which SQL turns months into quarters.
var countingConstants = []string{"3", "4"}

// A rowLabel is what the cells of a row that are not numbers say of those that are.
type rowLabel struct {
	text     string
	read     []term.Term // from the file
	typed    []term.Term // from the SQL
	periods  []mention.Period
	currency quantity.Currency
	scenario string
}

func (q *query) labelOf(row []string) (label rowLabel) {
	var texts []string
	for i, cell := range row {
		if _, isNumber := numberIn(cell); isNumber || cell == "" {
			continue
		}
		isTyped := slices.Contains(q.columns[i].Texts, cell)
		day, _, _ := strings.Cut(cell, " ")
		period, isPeriod := quantity.ParsePeriod(cell)
		if !isPeriod && len(day) == len("2026-10-31") {
			period, isPeriod = quantity.ParsePeriod(day)
		}
		switch {
		case isPeriod && !isTyped:
			label.periods = append(label.periods, period)
		case len(cell) == 3 && quantity.CurrencyOf(strings.ToUpper(cell)) != "" && !isTyped:
			label.currency = quantity.CurrencyOf(strings.ToUpper(cell))
		case quantity.ScenarioOf(cell) != "" && !isTyped:
			label.scenario = string(quantity.ScenarioOf(cell))
		case isTyped:
			texts, label.typed = append(texts, cell), append(label.typed, q.labels.termsOf(cell)...)
		default:
			texts, label.read = append(texts, cell), append(label.read, q.labels.termsOf(cell)...)
		}
	}
	label.text = strings.Join(texts, ", ")
	return label
}

// numberIn reads a value of a result, which may be a number that printf has written out.
func numberIn(cell string) (mention.Number, bool) {
	amount, ok := quantity.ParseAmount(cell)
	return mention.NumberOf(amount), ok
}

func (q *query) addRow(row []string, label rowLabel) {
	values := make([]*fact, len(row))
	for i, cell := range row {
		column := q.columns[i]
		f := q.valueOf(cell, column, label)
		if f == nil {
			continue
		}
		cells := q.cellsOf(f, column, label)
		for _, original := range cells {
			q.show(original, q.ID)
			q.aliases[original] = slices.Concat(q.aliases[original], column.working.names, label.typed, label.read)
		}
		if len(cells) > 0 {
			f = cells[0]
			q.sizes[q.ID]++
		} else {
			q.explain(f, values[:i])
			q.compareWithRerun(f, row, i)
			q.add(f, q.table)
		}
		values[i] = f
		column.facts, column.rows = append(column.facts, f), append(column.rows, row[0])
	}
}

// valueOf returns a value of the result with the labels that the query shows it to have, or nil for a text.
func (q *query) valueOf(cell string, column *queryColumn, label rowLabel) *fact {
	f := &fact{computed: new(column.working)}
	if !strings.Contains(q.Location, ", ") {
		f.place = q.Location
	}
	f.inputs, f.assumptions = slices.Clone(f.inputs), slices.Clone(f.assumptions)
	if number, ok := numberIn(cell); ok {
		f.Number = number
	} else if !f.setValue(cell) || f.When.Grain != quantity.Daily && len(q.work.Rows) > 1 {
		return nil
	} else if slices.Contains(column.Texts, cell) {
		f.assume(Assumption{Value: cell, Source: q.Ref()})
	}
	f.Cell, f.Label, f.Column = &mention.Cell{Total: column.Adds}, label.text, column.name
	f.isCopy = !column.Computes && !column.Adds && !column.Counts && len(column.Constants) == 0
	f.names = slices.Concat(f.names, label.typed)
	f.Own = slices.Concat(label.read, label.typed)
	f.Near = column.working.names
	if len(f.Own) == 0 && len(q.work.Rows) == 1 {
		f.Cell.Total = false // its column names it
	}
	f.Sentence, f.Periods, f.Scenario = column.terms, label.periods, label.scenario
	if len(f.Periods) == 0 {
		f.Periods = column.periods
	}
	if mention.NamesChange(strings.ReplaceAll(column.name, "_", " ")) && column.Computes {
		f.Role = mention.Change
	}
	if column.Counts && len(q.currencies) > 1 {
		f.partIn = label.currency
	}
	if !column.Counts && f.Kind == mention.Amount && f.Unit == "" {
		q.addUnits(f, column, label)
	}
	return f
}

// compareWithRerun makes a value stale if its query is superseded and now gives another.
func (q *query) compareWithRerun(f *fact, row []string, column int) {
	if !q.Superseded {
		return
	}
	rerun, wasRun := q.Reruns[q.ID]
	if !wasRun {
		f.fail(Stale, "The file has changed since this query, which can no longer be run as it was.", nil)
		return
	}
	label := q.labelOf(row)
	var now []string
	for _, other := range rerun.Working().Rows {
		if len(other) != len(row) {
			continue
		}
		theirs := q.labelOf(other)
		isSameTime := len(label.periods) == 0 || bestPeriod(label.periods, theirs.periods, 0) == agrees
		if theirs.text == label.text && theirs.currency == label.currency && isSameTime {
			now = append(now, other[column])
		}
	}
	isCovered := len(f.Periods) == 0 || slices.ContainsFunc(q.files, func(file *body) bool {
		newer := q.newerVersion(file)
		return newer != nil && bestPeriod(f.Periods, newer.periods, 0) == agrees
	})
	switch {
	case slices.Contains(now, row[column]), !isCovered && (len(now) == 0 || now[0] == ""):
	case len(now) == 0 || now[0] == "":
		f.fail(Stale, "The file has changed since this query, which no longer gives this row.", nil)
	default:
		successor := &fact{Mention: f.Mention, body: &body{Source: rerun}, table: &table{}, place: rerun.Location}
		successor.setValue(now[0])
		f.fail(Stale, fmt.Sprintf("The file has changed since this query, which now gives %s.", successor.written()),
			successor)
	}
}
