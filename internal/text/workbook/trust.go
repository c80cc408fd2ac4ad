package workbook

import (
	"fmt"
	"maps"
	"slices"
)

// A flaw is a reason not to trust a cell, or anything that depends on it.
type flaw struct {
	at     Address
	reason string // follows the cell's name, as in "uses RAND, which Cabinet cannot work out"
}

// problem says why a cell's value cannot be trusted, and is empty if it can.
func (s *state) problem(at Address) string {
	f := s.doubts[at]
	switch {
	case f == nil:
		return ""
	case f.at == at:
		return fmt.Sprintf("%s %s.", s.model.cellName(at), f.reason)
	}
	return fmt.Sprintf("It depends on %s, which %s.", s.model.cellName(f.at), f.reason)
}

// differsFromSaved reports whether the baseline has another result for a cell than the file has.
func (m *model) differsFromSaved(c *cell) bool {
	absolute, relative := 1e-6, 1e-6
	if m.baseline.iterated {
		// Excel stops iterating earlier than Cabinet does.
		absolute, relative = max(absolute, m.iteration.change), 1e-4
	}
	result := m.baseline.value(c.at)
	switch {
	case c.value.Kind == Empty:
		return false
	case c.value == Value{Kind: Text} && result == NumberValue(0):
		return false // some programs save a reference to an empty cell as an empty text
	}
	return !c.value.near(result, absolute, relative)
}

// findFlaws lists the formulas that the engine cannot work out, or whose saved results it does not reproduce.
func (m *model) findFlaws() []*flaw {
	var flaws []*flaw
	for _, anchor := range m.formulaCells {
		f := anchor.formula
		for c := range m.cellsIn(anchor.fills()) {
			reason := ""
			switch result := m.baseline.value(c.at); {
			case f.unsupported != "":
				reason = f.unsupported
			case f.kept != "" && c.value.Kind == Empty:
				reason = "is " + f.kept + " that was saved without its value"
			case gaveUp(result):
				continue // judge looks for these in every state
			case m.differsFromSaved(c):
				reason = fmt.Sprintf("was saved as %.60s but works out as %.60s", c.value, result)
			case c.value.Kind == Empty && isOddError(result, f):
				reason = "works out as " + result.Text
			default:
				continue
			}
			flaws = append(flaws, &flaw{c.at, reason})
		}
	}
	return flaws
}

func gaveUp(v Value) bool { return v == notImplemented || v == notUnderstood || v == circular }

// isOddError is true of errors that are as likely to be the engine's fault as the workbook's.
func isOddError(v Value, f *formula) bool {
	return v.Kind == Error && v.Text != "#DIV/0!" && v.Text != "#N/A" && (v.Text != "#REF!" || f.indirect)
}

// judge sets the doubts: the flaws of this state, and all that depends on them.
func (s *state) judge() error {
	flaws := slices.Clone(s.unsettled)
	for _, f := range s.model.flaws {
		if s.edits[f.at] == nil {
			flaws = append(flaws, f)
		}
	}
	flaws = append(flaws, s.engineFlaws()...)
	flaws = append(flaws, s.reachedKeptCells()...)
	flaws = append(flaws, s.reachedPivots()...)
	s.doubts = map[Address]*flaw{}
	if len(flaws) == 0 {
		return nil
	}
	// A cell may be flawed only because it reads one that is. Spreading from the others first names the cause.
	downstream := map[Address]*flaw{}
	s.spread(flaws, downstream)
	causes := slices.DeleteFunc(slices.Clone(flaws), func(f *flaw) bool { return downstream[f.at] != nil })
	s.doubt(append(slices.Clone(s.unsettled), causes...))
	s.doubt(flaws)
	return s.doubtIndirectReaders()
}

// engineFlaws lists the cells at which the engine gave up.
func (s *state) engineFlaws() []*flaw {
	var flaws []*flaw
	for at, value := range s.results {
		switch {
		case value == circular:
			flaws = append(flaws, &flaw{at, "is caught in a circular reference"})
		case gaveUp(value):
			flaws = append(flaws, &flaw{at, "has a formula that Cabinet cannot work out"})
		}
	}
	slices.SortFunc(flaws, func(a, b *flaw) int { return compareAddresses(a.at, b.at) })
	return flaws
}

// doubt adds the flaws that are new, and all that depends on them.
func (s *state) doubt(flaws []*flaw) {
	var added []*flaw
	for _, f := range flaws {
		if s.doubts[f.at] == nil {
			s.doubts[f.at] = f
			added = append(added, f)
		}
	}
	s.spread(added, s.doubts)
}

// spread marks each cell that depends on a flaw, at any distance, unless it is marked already.
func (s *state) spread(flaws []*flaw, marks map[Address]*flaw) {
	if len(flaws) == 0 {
		return
	}
	graphs := []*graph{s.model.dependents(), newGraph(s.model.book, s.editedFormulas())}
	seen := map[*readRange]bool{}
	for _, f := range flaws {
		for queue := []Address{f.at}; len(queue) > 0; queue = queue[1:] {
			for _, g := range graphs {
				for _, reader := range g.readers(queue[0], seen) {
					if s.cell(reader.at) != reader {
						continue // an edit has replaced it
					}
					for at := range reader.fills().addresses {
						if marks[at] == nil && s.cell(at).calculated() {
							marks[at] = f
							queue = append(queue, at)
						}
					}
				}
			}
		}
	}
}

// changedCells lists the edited cells, and the formulas whose results are not the baseline's.
func (s *state) changedCells() []*flaw {
	var changed []*flaw
	for at := range s.edits {
		changed = append(changed, &flaw{at: at})
	}
	for at, value := range s.results {
		if value != s.model.baseline.results[at] {
			changed = append(changed, &flaw{at: at})
		}
	}
	return changed
}

// reachedKeptCells lists the data tables and links that keep their saved values although an edit reaches them.
func (s *state) reachedKeptCells() []*flaw {
	kept := s.model.keptCells()
	if len(kept) == 0 || len(s.edits) == 0 {
		return nil
	}
	reached := map[Address]*flaw{}
	s.spread(s.changedCells(), reached)
	var flaws []*flaw
	for _, anchor := range kept {
		for at := range anchor.fills().addresses {
			if reached[at] != nil {
				flaws = append(
					flaws,
					&flaw{
						at,
						"is " + anchor.formula.kept + ": it keeps its saved value, and the changes would reach it",
					},
				)
			}
		}
	}
	return flaws
}

func (m *model) keptCells() []*cell {
	var kept []*cell
	for _, c := range m.formulaCells {
		if c.formula.kept != "" {
			kept = append(kept, c)
		}
	}
	return kept
}

// doubtIndirectReaders finds the formulas that reach a doubted cell by OFFSET or the like, which the graph
// cannot see. It works the workbook out again with an error in each doubted cell, and looks at what changes.
func (s *state) doubtIndirectReaders() error {
	isIndirect := func(c *cell) bool { return c.formula != nil && c.formula.indirect && s.doubts[c.at] == nil }
	if !slices.ContainsFunc(s.model.formulaCells, isIndirect) && !slices.ContainsFunc(s.editedFormulas(), isIndirect) {
		return nil
	}
	spoiled := edits{}
	maps.Copy(spoiled, s.edits)
	for at := range s.doubts {
		switch c := s.cell(at); {
		case c == nil || c.anchor != nil && c.anchor.formula.live(): // its array's first cell fills it
		case c.formula != nil && c.formula.live() && c.fills().size() > 1:
			giveUp := &translation{expanded: tokenize(notUnderstood.Text)}
			spoiled[at] = &cell{
				at:      at,
				formula: &formula{origin: at, block: c.formula.block, mode: c.formula.mode, translation: giveUp},
			}
		default:
			spoiled[at] = &cell{at: at, value: notUnderstood}
		}
	}
	trial, err := s.model.calculate(spoiled)
	if err != nil {
		return err
	}
	var causes, others []*flaw
	for _, at := range slices.SortedFunc(maps.Keys(s.results), compareAddresses) {
		if s.doubts[at] != nil || s.results[at].near(trial.value(at), 1e-6, 1e-6) {
			continue
		}
		f := &flaw{at, "reads a cell that cannot be trusted, by way of OFFSET, INDIRECT or the like"}
		if c := s.cell(at); c != nil && isIndirect(c) {
			causes = append(causes, f)
		} else {
			others = append(others, f)
		}
	}
	s.doubt(causes)
	s.doubt(others)
	return nil
}
