package workbook

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/cabinet/cabinet/internal/platform/fault"
)

// A scenario is a plan being worked out.
type scenario struct {
	original *model
	inserted insertions
	// draft is of the original, or of its copy with the rows inserted.
	*draft
	state   *state
	outputs []Address // in the draft's model
	result  Result
}

// run works a plan out. withRows returns a copy of the model with rows inserted.
func (m *model) run(plan Plan, withRows func(insertions) (*model, error)) (*scenario, error) {
	s := &scenario{original: m, draft: &draft{model: m, edits: edits{}}}
	rows, inserted, err := m.placeRows(plan.Changes)
	if err != nil {
		return nil, err
	}
	s.result.Plan, err = m.byAddress(plan, rows)
	if err != nil {
		return nil, err
	}
	if len(inserted) > 0 {
		s.inserted = inserted
		s.model, err = withRows(inserted)
		if err != nil {
			return nil, err
		}
	}
	steps := []func() error{
		func() error { return s.makeChanges(rows) },
		s.seek,
		s.workOut,
		func() error { return s.reportOutputs(plan.Outputs) },
		s.tabulate,
		s.findCrossings,
	}
	for _, step := range steps {
		if err := step(); err != nil {
			return nil, err
		}
	}
	s.reportChanges()
	s.result.Notes = slices.Concat(m.notes(), s.notes)
	s.result.Anchors = m.anchors(s.result.Plan)
	return s, nil
}

// moved adjusts one of the plan's targets to the inserted rows.
func (s *scenario) moved(text string) string { return s.inserted.target(s.original.book, text) }

func (s *scenario) makeChanges(rows []newRow) error {
	for _, r := range rows {
		if err := s.addRow(r, s.original, s.inserted); err != nil {
			return err
		}
	}
	for i, change := range s.result.Plan.Changes {
		if change.Row != nil {
			continue
		}
		sheet, _ := splitTarget(change.Cell)
		change.Cell = s.moved(change.Cell)
		change.Value = s.inserted.typed(s.original.book, s.sheetNamed(sheet), change.Value)
		if err := s.apply(i, change); err != nil {
			return err
		}
	}
	for _, i := range s.inserted {
		s.notes = append(
			s.notes,
			fmt.Sprintf("The list on %s was full, so new rows were inserted above its row %d. "+
				"In the download, the rows from there on are %d lower.", s.sheets[i.sheet].name, i.above, i.count),
		)
	}
	return nil
}

func (s *scenario) workOut() (err error) {
	s.state, err = s.judged(s.edits)
	return err
}

// output returns a cell of the original workbook under the changes.
func (s *scenario) output(at Address, in *state) Output {
	before := s.original.baseline.figure(at)
	after := in.trusted(s.inserted.address(at))
	if s.model != s.original &&
		!s.baseline.value(s.inserted.address(at)).near(s.original.baseline.value(at), 1e-6, 1e-6) {
		after = Figure{Problem: "It changes when an empty row is inserted, so it depends on where rows stand."}
	}
	o := Output{Figure: before, Baseline: before.Value}
	o.Value, o.Problem = after.Value, after.Problem
	return o
}

// reportOutputs takes the outputs as they were typed, so that each cell is named as its asker would.
func (s *scenario) reportOutputs(typed []string) error {
	if len(typed) == 0 {
		typed = s.mainLines()
		s.result.Plan.Outputs = typed
	}
	for line, text := range typed {
		t, err := s.original.resolve(text)
		if err != nil {
			return err
		}
		cells, err := s.original.addresses(t, MaxOutputs-len(s.outputs))
		if err != nil {
			return err
		}
		for _, at := range cells {
			o := s.output(at, s.state)
			o.Line = line
			if t.prefix != "" {
				o.Cell = t.prefix + at.local()
			}
			s.result.Outputs = append(s.result.Outputs, o)
			s.outputs = append(s.outputs, s.inserted.address(at))
		}
	}
	return nil
}

func (s *scenario) reportChanges() {
	slices.SortStableFunc(s.applied, func(a, b applied) int { return cmp.Compare(uint(a.change), uint(b.change)) })
	for _, a := range s.applied {
		first := a.area.first()
		done := Applied{
			Figure: s.state.figure(first),
			Before: a.before,
			After:  s.content(s.edits[first]),
			Change: a.change,
		}
		done.Cell = s.name(a.area)
		done.Baseline = s.baseline.trusted(first).Value
		if first == s.todayCell() {
			done.Before = s.dateText(s.today.Number)
		}
		if done.Label.Name == "" && first != s.todayCell() {
			done.Label.Name = s.newRowName(first)
		}
		if a.change >= 0 {
			done.Assumed = s.result.Plan.Changes[a.change].Assumed
		}
		s.result.Changes = append(s.result.Changes, done)
	}
	s.noteUnread()
}

// newRowName returns the first text that the changes put in a row.
func (s *scenario) newRowName(at Address) string {
	for column := 1; column < at.Column; column++ {
		if c := s.edits[Address{at.Sheet, at.Row, column}]; c != nil && c.value.Kind == Text {
			return s.content(c)
		}
	}
	return ""
}

// noteUnread warns of a number that was put where no formula reads it.
func (s *scenario) noteUnread() {
	if slices.ContainsFunc(s.formulaCells, func(c *cell) bool { return c.formula.indirect }) {
		return
	}
	edited := newGraph(s.book, s.state.editedFormulas())
	for _, a := range s.applied {
		isRead := s.edits[a.area.first()].value.Kind == Text
		for at := range a.area.addresses {
			isRead = isRead || len(s.dependents().readers(at, nil))+len(edited.readers(at, nil)) > 0
		}
		if !isRead {
			s.notes = append(
				s.notes,
				"No formula reads "+s.name(a.area)+", so changing it changes nothing else.",
			)
		}
	}
}

// mainLineNames are the rows that a founder looks at first, in the order in which to show them.
var mainLineNames = []*regexp.Regexp{
	ClosingCash,
	regexp.MustCompile(`(?i)^(net (income|profit|loss|burn)|ebitda|operating (income|profit))`),
	regexp.MustCompile(`(?i)^(total |net )?(revenues?|sales)$`),
	ClosingMRR,
}

// The names that models give two of their main lines.
var (
	ClosingCash = regexp.MustCompile(
		`(?i)^((closing|ending|end) (cash|bank)( balance)?|cash( balance| at end.*| on hand)?)$`,
	)
	ClosingMRR = regexp.MustCompile(`(?i)^((closing|ending|total) )?mrr$`)
)

// mainLines chooses outputs for a plan that has none: the usual headline rows or, failing those,
// the rows of changed results that nothing else reads.
func (s *scenario) mainLines() []string {
	m := s.original
	rows := map[Address]bool{} // by their column 0; true if the row has a changed result that nothing reads
	for _, c := range m.formulaCells {
		row := Address{c.at.Sheet, c.at.Row, 0}
		changed := len(s.edits) == 0 || s.state.value(s.inserted.address(c.at)) != m.baseline.value(c.at)
		rows[row] = rows[row] ||
			changed && m.baseline.value(c.at).Kind == Number && len(m.dependents().readers(c.at, nil)) == 0
	}
	ordered := slices.SortedFunc(maps.Keys(rows), compareAddresses)
	line := func(row Address) string {
		return m.canonical(target{Area: Area{row.Sheet, row.Row, 1, row.Row, lastColumn}, line: true})
	}
	var lines []string
	for _, wanted := range mainLineNames {
		index := slices.IndexFunc(ordered, func(row Address) bool {
			cells := m.sheets[row.Sheet].row(row.Row)
			l := m.label(cells[len(cells)-1].at)
			return l.Period != "" && wanted.MatchString(strings.TrimSpace(l.Name))
		})
		if index >= 0 {
			lines = append(lines, line(ordered[index]))
		}
	}
	if len(lines) > 0 {
		return lines
	}
	const most = 8
	for _, row := range ordered {
		if rows[row] && len(lines) < most {
			lines = append(lines, line(row))
		}
	}
	return lines
}

// notes says what a reader of any of the workbook's results must know.
func (m *model) notes() []string {
	var notes []string
	unsaved := 0
	for _, c := range m.formulaCells {
		if c.value.Kind == Empty {
			unsaved++
		}
	}
	switch {
	case unsaved > 0 && unsaved == len(m.formulaCells):
		notes = append(notes, "The file was saved without results, so the baseline is Cabinet's own recalculation.")
	case unsaved > 0:
		notes = append(notes, fmt.Sprintf("For %d of the %d formulas the file has no saved result to check, "+
			"so their baseline is Cabinet's own recalculation.", unsaved, len(m.formulaCells)))
	}
	if kept := m.keptCells(); len(kept) > 0 {
		notes = append(notes, fmt.Sprintf("Data tables and links to other files keep their saved values. "+
			"The workbook has %d, the first at %s.", len(kept), m.name(kept[0].fills())))
	}
	if m.baseline.iterated {
		notes = append(notes, "The workbook's circular references were iterated until they settled.")
	}
	if slices.ContainsFunc(m.formulaCells, m.readsToday) {
		notes = append(
			notes,
			"Unless it is changed, TODAY() is "+m.dateText(m.today.Number)+", the day that the file was saved.",
		)
	}
	return notes
}

// byAddress returns the plan with every cell named by its address.
func (m *model) byAddress(plan Plan, rows []newRow) (Plan, error) {
	plan = plan.clone()
	for _, r := range rows {
		plan.Changes[r.change].Cell = m.name(r.list.Area)
	}
	for _, text := range plan.targets() {
		t, err := m.resolve(*text)
		if err != nil {
			return Plan{}, err
		}
		*text = m.canonical(t)
	}
	for _, change := range plan.Changes {
		if change.Row != nil && change.Value+change.Add != "" {
			return Plan{}, fault.Invalid(
				"A change adds a row or sets a value, and cannot do both. Make two changes of it.",
			)
		}
	}
	return plan, nil
}

func (p Plan) clone() Plan {
	p.Changes, p.Outputs = slices.Clone(p.Changes), slices.Clone(p.Outputs)
	if p.Seek != nil {
		p.Seek = new(*p.Seek)
	}
	if p.Limit != nil {
		p.Limit = new(*p.Limit)
	}
	if p.Sensitivity != nil {
		p.Sensitivity = &Sensitivity{Inputs: slices.Clone(p.Sensitivity.Inputs), Output: p.Sensitivity.Output}
	}
	return p
}

// targets returns every text of the plan that names cells.
func (p Plan) targets() []*string {
	var all []*string
	for i := range p.Changes {
		all = append(all, &p.Changes[i].Cell)
	}
	for i := range p.Outputs {
		all = append(all, &p.Outputs[i])
	}
	if p.Seek != nil {
		all = append(all, &p.Seek.Input, &p.Seek.Output)
	}
	if p.Sensitivity != nil {
		all = append(all, &p.Sensitivity.Output)
		for i := range p.Sensitivity.Inputs {
			all = append(all, &p.Sensitivity.Inputs[i].Cell)
		}
	}
	if p.Limit != nil {
		all = append(all, &p.Limit.Line)
		for _, bound := range []*string{&p.Limit.Below, &p.Limit.Above} {
			if _, notNumber := parseNumber(*bound); notNumber != nil && *bound != "" {
				all = append(all, bound)
			}
		}
	}
	return all
}
