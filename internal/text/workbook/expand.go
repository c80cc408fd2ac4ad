package workbook

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// todayName is how a change refers to the date that TODAY and NOW give.
const todayName = "TODAY()"

var brokenReference = token{kind: literalToken, text: "#REF!"}

func symbol(text string) token { return token{kind: symbolToken, text: text} }

// expand replaces defined names, tables, runs of sheets and the clock by plain references, and drops spaces.
func (b *book) expand(ts tokens, at Address, depth int) (tokens, error) {
	var expanded tokens
	for i := 0; i < len(ts); i++ {
		t := ts[i]
		var err error
		more := tokens{t}
		switch {
		case t.kind == spaceToken:
			more = nil
		case t.kind == referenceToken:
			more = b.expandReference(t, at)
		case t.kind == tableToken:
			more, err = b.expandTable(t.text, at)
		case t.kind == literalToken && strings.HasSuffix(t.text, brokenReference.text):
			more = tokens{brokenReference} // without the sheet that may stand before it
		case t.function() == "TODAY" || t.function() == "NOW":
			_, length := ts[i:].call()
			i += max(0, length-1)
			today := b.todayCell()
			more = tokens{{kind: referenceToken, ref: fixedReference(b.engineSheet(today.Sheet), areaOf(today))}}
		case t.kind == nameToken || t.kind == functionToken:
			more, err = b.expandName(t, at, depth)
		}
		if err != nil {
			return nil, err
		}
		expanded = append(expanded, more...)
		if len(expanded) > maxTokens {
			return nil, errNotUnderstood
		}
	}
	return expanded, nil
}

// expandReference lists a reference to a run of sheets once for each, which the functions that allow one accept too.
func (b *book) expandReference(t token, at Address) tokens {
	first, last := at.Sheet, at.Sheet
	if t.ref.sheet != "" {
		from, to, _ := strings.Cut(t.ref.sheet, ":")
		first, last = b.sheetNamed(from), b.sheetNamed(cmp.Or(to, from))
	}
	if first < 0 || last < 0 {
		return tokens{brokenReference}
	}
	var list tokens
	for sheet := min(first, last); sheet <= max(first, last); sheet++ {
		t.ref.sheet = b.sheets[sheet].name
		list = append(list, symbol(","), t)
	}
	return list[1:]
}

func (b *book) expandName(t token, at Address, depth int) (tokens, error) {
	name, scope := t.text, at.Sheet
	if t.ref.sheet != "" {
		name, scope = name[strings.LastIndexByte(name, '!')+1:], b.sheetNamed(t.ref.sheet)
	}
	definition, defined := b.definition(name, scope)
	isLambda := len(definition) > 0 && definition[0].function() == "LAMBDA"
	switch {
	case t.kind == functionToken && !isLambda, strings.HasPrefix(name, "_xlpm."):
		return tokens{t}, nil
	case !defined && b.tableNamed(name, at) != nil:
		return b.expandTable(name+"[]", at)
	case !defined:
		return nil, fmt.Errorf("uses the name %.40s, which the workbook does not define", name)
	case depth >= maxNameDepth:
		return nil, errNotUnderstood
	}
	// A name's relative references are written as seen from A1.
	expanded, err := b.expand(definition.moved(at.Row-1, at.Column-1), at, depth+1)
	if len(expanded) == 1 || isLambda {
		return expanded, err
	}
	return slices.Concat(tokens{symbol("(")}, expanded, tokens{symbol(")")}), err
}

// tableNamed returns the table of that name or, for no name, the one that holds the cell.
func (b *book) tableNamed(name string, at Address) *table {
	for i, t := range b.tables {
		if strings.EqualFold(t.name, name) || name == "" && t.area.contains(at) {
			return &b.tables[i]
		}
	}
	return nil
}

// expandTable resolves a reference such as Staff[Salary] or Staff[[#This Row],[Start]:[End]].
func (b *book) expandTable(text string, at Address) (tokens, error) {
	name, selection, _ := strings.Cut(text, "[")
	t := b.tableNamed(name, at)
	if t == nil {
		return nil, errNotUnderstood
	}
	firstData, lastData := t.area.Top+t.headers, t.area.Bottom-t.totals
	var rows, columns []int
	thisRow := false
	for _, item := range tableItems(strings.TrimSuffix(selection, "]")) {
		switch strings.ToLower(item) {
		case "#all":
			rows = append(rows, t.area.Top, t.area.Bottom)
		case "#data":
			rows = append(rows, firstData, lastData)
		case "#headers":
			rows = append(rows, t.area.Top)
		case "#totals":
			rows = append(rows, t.area.Bottom)
		case "#this row":
			rows, thisRow = append(rows, at.Row), true
		default:
			heading := strings.NewReplacer("''", "'", "'", "").Replace(item)
			index := slices.IndexFunc(t.columns, func(column string) bool { return strings.EqualFold(column, heading) })
			if index < 0 {
				return nil, errNotUnderstood
			}
			columns = append(columns, t.area.Left+index)
		}
	}
	area := Area{t.area.Sheet, firstData, t.area.Left, lastData, t.area.Right}
	if rows != nil {
		area.Top, area.Bottom = slices.Min(rows), slices.Max(rows)
	}
	if columns != nil {
		area.Left, area.Right = slices.Min(columns), slices.Max(columns)
	}
	ref := fixedReference(b.sheets[area.Sheet].name, area)
	ref.from.fixedRow, ref.to.fixedRow = !thisRow, !thisRow
	return tokens{{kind: referenceToken, ref: ref}}, nil
}

// tableItems splits what stands inside a table reference's outer brackets.
func tableItems(selection string) []string {
	if !strings.HasPrefix(strings.TrimSpace(selection), "[") {
		return slices.DeleteFunc([]string{selection}, func(item string) bool { return item == "" })
	}
	var items []string
	for {
		start := strings.IndexByte(selection, '[')
		if start < 0 {
			return items
		}
		end := start + bracketLength(selection[start:])
		items = append(items, strings.TrimSuffix(selection[start+1:end], "]"))
		selection = selection[end:]
	}
}
