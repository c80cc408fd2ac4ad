package workbook

import "slices"

// An Outline is what a form needs to offer a workbook's inputs for changing.
type Outline struct {
	Verdict  string   `json:"verdict"` // how far the workbook can be trusted
	Notes    []string `json:"notes"`
	Findings []string `json:"findings"` // what a careful reader would point out
	// Inputs are the typed numbers and dates that formulas read: the first thousand, if there are more.
	Inputs     []Figure `json:"inputs"`
	MoreInputs bool     `json:"more_inputs,omitempty"`
}

func (m *model) outline() Outline {
	const most = 1000
	o := Outline{Verdict: m.verdict(), Notes: m.notes(), Findings: m.findings()}
	// Inputs that are read one by one come first: the others are a list's or a ledger's, and may be very many.
	var named, listed []Address
	for sheet := range m.sheets {
		for c := range m.cellsIn(m.used(sheet)) {
			switch {
			case len(m.dependents().byCell[c.at]) > 0 && !c.calculated() && c.value.Kind != Error:
				named = append(named, c.at)
			case m.isInput(c):
				listed = append(listed, c.at)
			}
		}
	}
	inputs := slices.Concat(named, listed)
	o.MoreInputs = len(inputs) > most
	inputs = inputs[:min(len(inputs), most)]
	slices.SortFunc(inputs, compareAddresses)
	for _, at := range inputs {
		if f := m.baseline.figure(at); f.Value.Kind != Text || f.Label.Name != "" {
			o.Inputs = append(o.Inputs, f)
		}
	}
	return o
}
