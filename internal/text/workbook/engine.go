package workbook

import "fmt"

// The commands of engine/src/calculate.rs.
const (
	openCommand = iota
	setValueCommand
	setFormulaCommand
)

// An engine is IronCalc with one workbook open. Changes gather until evaluate sends them.
//
// After the workbook's own sheets it has one for the date that TODAY gives. With iteration on,
// there follows a scratch sheet for each of the workbook's.
type engine struct {
	module    *module
	book      *book
	pending   request
	numbers   map[placedFormula]int // of the formulas that IronCalc has parsed
	functions map[string]bool       // whether it has them
}

// IronCalc keeps formulas by sheet.
type placedFormula struct {
	*formula
	sheet int
}

func (b *book) todayCell() Address { return Address{len(b.sheets), 1, 1} }

func (b *book) scratchCell(at Address) Address {
	return Address{len(b.sheets) + 1 + at.Sheet, at.Row, at.Column}
}

// engineSheet returns a sheet's name in the engine. No file can have the added ones, whose names are too long.
func (b *book) engineSheet(index int) string {
	if index < len(b.sheets) {
		return b.sheets[index].name
	}
	return fmt.Sprintf("Added for recalculating the workbook %d", index)
}

func openEngine(m *module, b *book) *engine {
	e := &engine{module: m, book: b, numbers: map[placedFormula]int{}, functions: map[string]bool{}}
	count := len(b.sheets) + 1
	if b.iteration.on {
		count += len(b.sheets)
	}
	e.pending.byte(openCommand)
	e.pending.ints(count)
	for index := range count {
		s := &sheet{}
		if index < len(b.sheets) {
			s = b.sheets[index]
		}
		e.pending.text(b.engineSheet(index))
		e.pending.ints(len(s.hiddenRows))
		e.pending.ints(s.hiddenRows...)
		e.pending.ints(len(s.filters))
		for _, filter := range s.filters {
			e.pending.text(filter.local())
		}
	}
	return e
}

func (e *engine) setValue(at Address, v Value) {
	e.pending.byte(setValueCommand)
	e.pending.ints(at.Sheet, at.Row, at.Column)
	e.pending.value(v)
}

// setFormula puts a cell's formula at its own address, or at the same row and column of a scratch sheet.
func (e *engine) setFormula(at Address, c *cell) {
	placed := placedFormula{c.formula, at.Sheet}
	text := ""
	if e.numbers[placed] == 0 {
		e.numbers[placed] = len(e.numbers) + 1
		text = e.book.engineText(c.formula, at)
	}
	e.pending.byte(setFormulaCommand)
	e.pending.ints(at.Sheet, at.Row, at.Column)
	e.pending.byte(byte(c.formula.mode))
	e.pending.ints(c.fills().width(), c.fills().height(), e.numbers[placed])
	e.pending.text(text)
}

// evaluate returns the value of every cell that a formula fills.
func (e *engine) evaluate() (map[Address]Value, error) {
	answer, err := e.module.call("calculate", e.pending)
	e.pending = nil
	if err != nil {
		return nil, err
	}
	const usualBytes = 21 // a place and a number
	values := make(map[Address]Value, len(answer)/usualBytes)
	for len(answer) > 0 {
		at := Address{answer.int(), answer.int(), answer.int()}
		values[at] = answer.value()
	}
	return values, nil
}

// knows reports whether IronCalc has a function.
func (e *engine) knows(function string) bool {
	if _, asked := e.functions[function]; !asked {
		var r request
		r.text(function)
		answer, err := e.module.call("knows", r)
		e.functions[function] = err == nil && answer.byte() == 1
	}
	return e.functions[function]
}
