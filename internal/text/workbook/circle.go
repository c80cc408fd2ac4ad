package workbook

import (
	"maps"
	"slices"
)

// maxPasses bounds iteration, whatever the workbook asks for.
const maxPasses = 1000

// settleCircles deals with circular references, which IronCalc only reports. With iteration on, each circle is
// cut at one cell: that cell holds an estimate, its formula moves to a scratch sheet, and what the formula
// gives becomes the next estimate, until none changes.
func (s *state) settleCircles() (err error) {
	m := s.model
	if !m.iteration.on {
		for _, c := range s.cutPoints() {
			s.unsettled = append(
				s.unsettled,
				&flaw{c.at, "is part of a circular reference, and the workbook has iteration off"},
			)
		}
		return nil
	}
	estimates := map[Address]Value{}
	defer func() {
		for at := range estimates {
			m.engine.setValue(m.scratchCell(at), Value{})
			m.restore(at)
		}
	}()
	// Excel stops after its number of passes, but goes on from there each time that it recalculates.
	// Where each month's circle feeds the next, an estimate moves on by only one month in a pass.
	for pass := 0; ; pass++ {
		cuts := s.cutPoints()
		passes := min(max(m.iteration.passes, 100)+2*len(estimates), maxPasses)
		if len(cuts) == 0 && len(s.stillMoving(estimates, 1e-9, 1e-12)) == 0 || pass >= passes {
			break
		}
		for at := range estimates {
			estimates[at] = nextEstimate(s.results[m.scratchCell(at)], pass)
		}
		for _, c := range cuts {
			m.engine.setFormula(m.scratchCell(c.at), c)
			estimates[c.at] = firstEstimate(c)
		}
		for at, estimate := range estimates {
			m.engine.setValue(at, estimate)
		}
		s.results, err = m.engine.evaluate()
		if err != nil {
			return err
		}
	}
	for _, at := range s.stillMoving(estimates, m.iteration.change, 0) {
		s.unsettled = append(s.unsettled, &flaw{at, "is part of a circular reference that does not settle"})
	}
	for at := range estimates {
		s.results[at] = s.results[m.scratchCell(at)]
		delete(s.results, m.scratchCell(at))
		s.iterated = true
	}
	return nil
}

// firstEstimate is the saved result, as in Excel.
func firstEstimate(c *cell) Value {
	if c.value.Kind == Empty || c.value.Kind == Error {
		return NumberValue(0)
	}
	return c.value
}

// nextEstimate does not let an early error stick, such as a division by a first estimate of zero.
func nextEstimate(result Value, pass int) Value {
	const earlyPasses = 3
	if result.Kind == Error && pass < earlyPasses {
		return NumberValue(float64(pass))
	}
	return result
}

func (s *state) stillMoving(estimates map[Address]Value, absolute, relative float64) []Address {
	var moving []Address
	for at, estimate := range estimates {
		if !estimate.near(s.results[s.model.scratchCell(at)], absolute, relative) {
			moving = append(moving, at)
		}
	}
	slices.SortFunc(moving, compareAddresses)
	return moving
}

// cutPoints returns cells such that every circle among those that IronCalc reports passes through one.
// They are where a depth-first search meets its own path. A cell whose formula cannot move is left out,
// and keeps its error.
func (s *state) cutPoints() []*cell {
	var reported []Address
	for at, value := range s.results {
		if value == circular && at.Sheet < len(s.model.sheets) {
			reported = append(reported, at)
		}
	}
	slices.SortFunc(reported, compareAddresses)
	const onPath, done = 1, 2
	marks := map[Address]int{}
	cuts := map[Address]*cell{}
	var visit func(at Address)
	visit = func(at Address) {
		c := s.cell(at)
		if marks[at] == onPath && c.fills().size() == 1 && !c.usesFunction("INDIRECT") {
			cuts[at] = c
		}
		if marks[at] != 0 || c == nil || c.formula == nil {
			return
		}
		marks[at] = onPath
		for _, precedent := range s.precedents(c) {
			if s.results[precedent] == circular {
				visit(precedent)
			}
		}
		marks[at] = done
	}
	for _, at := range reported {
		visit(at)
	}
	return slices.SortedFunc(maps.Values(cuts), func(a, b *cell) int { return compareAddresses(a.at, b.at) })
}

func (c *cell) usesFunction(name string) bool {
	return slices.ContainsFunc(c.formula.expanded, func(t token) bool { return t.function() == name })
}

// precedents returns the filled cells that a formula reads.
func (s *state) precedents(c *cell) []Address {
	var all []Address
	for _, area := range c.readAreas() {
		for precedent := range s.model.cellsIn(area) {
			all = append(all, precedent.at)
		}
		for at := range s.edits {
			if area.contains(at) {
				all = append(all, at)
			}
		}
	}
	return all
}
