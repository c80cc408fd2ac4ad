package publish

import (
	"slices"

	"github.com/cabinet/cabinet/internal/engine/figure"
	"github.com/cabinet/cabinet/internal/store/deliverable"
	"github.com/cabinet/cabinet/internal/work/publish/proof"
)

func statementOf(text string, f figure.Figure, by string) deliverable.Statement {
	return deliverable.Statement{Figure: f.Text, Sentence: proof.SentenceAt(text, f.Start, f.End), By: by}
}

// statementFor returns the latest statement of a figure in its present sentence, if there is one.
func statementFor(text string, f figure.Figure, statements []deliverable.Statement) (deliverable.Statement, bool) {
	for _, statement := range slices.Backward(statements) {
		if statement.Figure == f.Text && statement.Sentence == proof.SentenceAt(text, f.Start, f.End) {
			return statement, true
		}
	}
	return deliverable.Statement{}, false
}

// confirmable reports whether a person's word can settle a marked figure. It cannot where a file gives another value.
func confirmable(f figure.Figure) bool {
	return f.Confirmable() || f.Status == figure.Conflict && f.Instead == nil
}

// applyStatements makes the marked figures that a person typed or confirmed stated.
// A figure that is computed from nothing else that is marked is then traced too.
func applyStatements(text string, report *figure.Report, statements []deliverable.Statement) {
	stated := map[int]deliverable.Statement{} // by the figure's number
	for i, f := range report.Figures {
		statement, found := statementFor(text, f, statements)
		if found && (f.Confirmable() || confirmable(f) && !statement.ConfirmedAt.IsZero()) {
			stated[i] = statement
		}
	}
	for i, statement := range stated {
		target := figure.Target{Number: i}
		if !statement.ConfirmedAt.IsZero() {
			target = report.TargetOf(i)
		}
		_ = report.SetConfirmation(target, &figure.Confirmation{By: statement.By, At: statement.ConfirmedAt}) // the target exists
	}
	for i, statement := range stated {
		f := &report.Figures[i]
		f.SetStatus(figure.Stated, "Stated by "+statement.By+".")
		if !statement.ConfirmedAt.IsZero() {
			f.Reason = figure.Confirmation{By: statement.By, At: statement.ConfirmedAt}.String() + "."
		}
		f.Fact, f.Source, f.Place, f.Confirmed, f.Found = nil, "", "", nil, nil
	}
}

// typedIn returns a statement for each figure that a person has typed in making a text from an earlier version.
// Moving a figure, or changing the words around one that was not their word before, is not typing it.
func typedIn(text string, earlier deliverable.Version, by string) (typed []deliverable.Statement) {
	left := map[string]int{} // how often each figure stood in the earlier text, and is not yet accounted for
	unchanged := map[deliverable.Statement]bool{}
	for _, f := range figure.Check(figure.Input{Text: earlier.Text}).Figures {
		unchanged[statementOf(earlier.Text, f, by)] = true
		if _, wasStated := statementFor(earlier.Text, f, earlier.Basis.Statements); !wasStated {
			left[f.Text]++
		}
	}
	var changed []deliverable.Statement
	for _, f := range figure.Check(figure.Input{Text: text}).Figures {
		if statement := statementOf(text, f, by); unchanged[statement] {
			left[f.Text]--
		} else {
			changed = append(changed, statement)
		}
	}
	for _, statement := range changed {
		if left[statement.Figure] <= 0 {
			typed = append(typed, statement)
		}
	}
	return typed
}

// standing returns the statements whose figures a text still has in the same sentences.
func standing(text string, statements []deliverable.Statement) (kept []deliverable.Statement) {
	if len(statements) == 0 {
		return nil
	}
	for _, f := range figure.Check(figure.Input{Text: text}).Figures {
		if statement, found := statementFor(text, f, statements); found && !slices.Contains(kept, statement) {
			kept = append(kept, statement)
		}
	}
	return kept
}
