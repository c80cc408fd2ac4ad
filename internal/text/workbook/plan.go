package workbook

// A Plan is what a scenario changes and asks. Wherever it names cells it takes a cell or a range with its
// sheet, whose name need not be quoted; a whole row such as Plan!9:9; a defined name; or a row's name.
type Plan struct {
	Changes []Change `json:"changes,omitempty"`
	// Outputs are the cells to report. Without any, the workbook's main lines are.
	Outputs []string `json:"outputs,omitempty"`

	Seek        *Seek        `json:"seek,omitempty"`
	Sensitivity *Sensitivity `json:"sensitivity,omitempty"`
	Limit       *Limit       `json:"limit,omitempty"`
}

// A Change does one of three things: it sets Cell to Value, adds Add to it, or adds Row to the list that Cell is in.
type Change struct {
	Cell string `json:"cell"` // also "TODAY()" or, with Row, a sheet that has one list
	// Value is as a person would type it: "=B4*2", "170000", "5%", "2027-03-01" or a text. Empty clears the cell.
	// A formula is written for the first cell of a range, and filled across the rest.
	Value string `json:"value,omitempty"`
	Add   string `json:"add,omitempty"`
	// Row has the new row's values, by a column's heading or its letter, or by letters such as "G:Z".
	Row map[string]string `json:"row,omitempty"`

	// Assumed marks a change that a model chose, and nobody gave it.
	Assumed bool `json:"assumed,omitempty"`
	// From says where code took the value from, such as a ledger. Such a change is no assumption.
	From string `json:"from,omitempty"`
	// Follows names that value for the code that took it, which can then take it again.
	Follows string `json:"follows,omitempty"`
}

// A Seek looks for the value of an input at which an output reaches a target, after the changes.
type Seek struct {
	Input  string `json:"input"` // every cell of a range gets the same value
	Output string `json:"output"`
	Target string `json:"target"`
}

// A Sensitivity reports one output for each value of one input, or each pair of values of two, after the changes.
type Sensitivity struct {
	Inputs []Varied `json:"inputs"`
	Output string   `json:"output"`
}

// A Varied input takes each of its values in turn.
type Varied struct {
	Cell   string   `json:"cell"`
	Values []string `json:"values"`
	// Assumed marks values that a model chose.
	Assumed bool `json:"assumed,omitempty"`
}

// A Limit asks when a line first goes below, or above, an amount or a cell's value.
type Limit struct {
	Line  string `json:"line"`
	Below string `json:"below,omitempty"`
	Above string `json:"above,omitempty"`
}

// A Result is a plan worked out.
type Result struct {
	// Plan is the plan with its cells named by address, and Anchors say what they were, for Follow.
	Plan    Plan              `json:"plan"`
	Anchors map[string]Anchor `json:"anchors,omitempty"`

	Changes []Applied `json:"changes,omitempty"`
	Outputs []Output  `json:"outputs,omitempty"`
	Notes   []string  `json:"notes,omitempty"` // what a reader of the results must know

	Trials    []Trial    `json:"trials,omitempty"`    // of the Sensitivity
	Crossings []Crossing `json:"crossings,omitempty"` // of the Limit: the baseline's, then the scenario's
}

// A Figure is a cell's value with what it means.
type Figure struct {
	Cell   string `json:"cell"`
	Label  Label  `json:"label,omitzero"`
	Format Format `json:"format,omitzero"`
	// Value is of kind Date where the format is a date's, and Empty where there is a Problem.
	Value   Value  `json:"value,omitzero"`
	Problem string `json:"problem,omitempty"`
}

// An Output is a cell under the changes.
type Output struct {
	Figure
	Baseline Value `json:"baseline,omitzero"` // Empty if it cannot be trusted
	// Line is the index of the plan's output that it belongs to.
	Line int `json:"line,omitempty"`
}

// An Applied change is one cell or range as it was changed. Its Figure is that of the first cell.
type Applied struct {
	Figure
	Baseline Value  `json:"baseline,omitzero"` // the value that it had
	Before   string `json:"before,omitempty"`  // the formula or value that it had
	After    string `json:"after,omitempty"`   // and that it has now
	Change   int    `json:"change"`            // the index of the plan's change, or -1 for what a Seek found
	Assumed  bool   `json:"assumed,omitempty"` // as the plan's change is
}

// A Trial is one cell of a sensitivity table.
type Trial struct {
	Inputs []Figure `json:"inputs"`
	Output Figure   `json:"output"`
}

// A Crossing is the first cell of a line that is past a limit.
type Crossing struct {
	Figure        // the line's last cell if it never is
	Limit   Value `json:"limit"`
	Crosses bool  `json:"crosses"`
}
