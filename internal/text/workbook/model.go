package workbook

import (
	"maps"
	"math"
	"slices"
	"time"
)

// A model is a workbook loaded into the engine, with its baseline worked out and checked.
type model struct {
	*book
	engine   *engine
	today    Value
	baseline *state
	// flaws are the cells that are at fault themselves with no change made. Those that depend on them are not listed.
	flaws   []*flaw
	graph   *graph          // made when it is first needed
	layouts map[int]*layout // likewise, by sheet
}

func openModel(cacheDir string, from file) (*model, error) {
	b, err := readBook(from.Data)
	if err != nil {
		return nil, err
	}
	return loadModel(cacheDir, b, from.Today)
}

// loadModel works out a workbook's baseline. today is the date to use if the file does not say when it was saved.
func loadModel(cacheDir string, b *book, today time.Time) (*model, error) {
	wasm, err := startModule(cacheDir)
	if err != nil {
		return nil, err
	}
	m := &model{book: b, engine: openEngine(wasm, b), layouts: map[int]*layout{}}
	for _, c := range b.formulaCells {
		m.engine.translate(c.formula)
	}
	for index := range b.sheets {
		for c := range b.cellsIn(b.used(index)) {
			m.place(c)
		}
	}
	err = m.findToday(today)
	if err == nil {
		m.flaws = m.findFlaws()
		err = m.baseline.judge()
	}
	if err != nil {
		m.close()
		return nil, err
	}
	return m, nil
}

func (m *model) close() {
	if m != nil {
		m.engine.module.close()
	}
}

func (m *model) readsToday(c *cell) bool {
	return slices.ContainsFunc(c.formula.reads, func(r read) bool { return r.sheet == m.todayCell().Sheet })
}

// place puts a cell into the engine. A formula that the engine does not work out stands there as its saved result.
func (m *model) place(c *cell) {
	switch {
	case c.formula != nil && c.formula.live():
		m.engine.setFormula(c.at, c)
	case c.anchor == nil || !c.anchor.formula.live():
		m.engine.setValue(c.at, c.value)
	}
}

func (m *model) dependents() *graph {
	if m.graph == nil {
		m.graph = newGraph(m.book, m.formulaCells)
	}
	return m.graph
}

// findToday works out the baseline with TODAY as the day that the file was saved. A file records that
// moment in UTC, so its author's calendar may have shown the day before or after: the saved results tell.
func (m *model) findToday(fallback time.Time) error {
	day := m.saved
	if day.IsZero() {
		day = fallback
	}
	serial := math.Floor(m.serialOf(day))
	candidates := []float64{serial, serial - 1, serial + 1}
	var witnesses []*cell
	for _, c := range m.formulaCells {
		if !m.readsToday(c) || c.value.Kind == Empty {
			continue
		}
		witnesses = append(witnesses, c)
		if len(c.formula.expanded) == 1 && len(candidates) == 3 && c.value.Kind == Number {
			candidates = slices.Insert(candidates, 0, math.Floor(c.value.Number))
		}
	}
	// If no day fits, the last round goes back to the likeliest.
	for _, candidate := range append(candidates, candidates[0]) {
		m.today = NumberValue(candidate)
		m.engine.setValue(m.todayCell(), m.today)
		var err error
		m.baseline, err = m.calculate(nil)
		if err != nil || !slices.ContainsFunc(witnesses, m.differsFromSaved) {
			return err
		}
	}
	return nil
}

// edits are the cells that a scenario replaces.
type edits map[Address]*cell

// A state is the workbook as worked out with some edits, or with none.
type state struct {
	model   *model
	edits   edits
	results map[Address]Value // of formulas
	// unsettled are cells of circular references that gave no value, with the reason.
	unsettled []*flaw
	iterated  bool
	// doubts has every cell that cannot be trusted, with the flaw that it goes back to. judge sets it.
	doubts map[Address]*flaw
}

// cell returns what a cell holds in this state, or nil.
func (s *state) cell(at Address) *cell {
	if edited := s.edits[at]; edited != nil {
		return edited
	}
	return s.model.cell(at)
}

func (s *state) editedFormulas() []*cell {
	return slices.DeleteFunc(slices.Collect(maps.Values(s.edits)), func(c *cell) bool { return c.formula == nil })
}

// value returns a cell's value, whether or not it can be trusted.
func (s *state) value(at Address) Value {
	if result, found := s.results[at]; found {
		return result
	}
	c := s.cell(at)
	switch {
	case c == nil && at == s.model.todayCell():
		return s.model.today
	case c == nil || c.anchor != nil && c.anchor.formula.live(): // an array that has shrunk
		return Value{}
	}
	return c.value
}

// calculate works the workbook out with the edits, and leaves the engine as it was.
func (m *model) calculate(changed edits) (*state, error) {
	s := &state{model: m, edits: changed}
	for _, c := range changed {
		m.place(c)
	}
	defer func() {
		for at := range changed {
			m.restore(at)
		}
	}()
	var err error
	s.results, err = m.engine.evaluate()
	if err != nil {
		return nil, err
	}
	return s, s.settleCircles()
}

func (m *model) restore(at Address) {
	switch original := m.cell(at); {
	case at == m.todayCell():
		m.engine.setValue(at, m.today)
	case original == nil:
		m.engine.setValue(at, Value{})
	default:
		m.place(original)
	}
}

// judged is calculate for a state whose values are to be shown.
func (m *model) judged(changed edits) (*state, error) {
	if len(changed) == 0 {
		return m.baseline, nil
	}
	s, err := m.calculate(changed)
	if err != nil {
		return nil, err
	}
	return s, s.judge()
}
