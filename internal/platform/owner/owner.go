// Package owner names the work that a turn is done for, such as a workflow's
// step. The engine stores the owner with the turn, and calls it when the turn ends.
package owner

// A Kind is a sort of owner. The values are stored.
type Kind string

// The kinds of owner, and what each one's Number is. A person's own message has no owner.
const (
	Step     Kind = "step"     // a workflow's step
	SignOff  Kind = "signoff"  // a step that waits for a person
	Task     Kind = "task"     // a team's task
	Revision Kind = "revision" // the version of a deliverable that is being revised
	Schedule Kind = "schedule" // one run of a scheduled job
	Alert    Kind = "alert"    // an alert that is being followed up
)

// An Owner is the work that a turn is done for. The zero value is none.
type Owner struct {
	Kind   Kind
	RunID  string // the workflow run that it is part of, or the deliverable that it revises
	Number int64
}
