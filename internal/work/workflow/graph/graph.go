// Package graph decides what happens next in a graph of steps. It is a pure
// function of the steps' states, with no storage, clock or model, so any process
// reaches the same decision from the same rows.
package graph

import (
	"slices"

	"github.com/cabinet/cabinet/internal/platform/fault"
)

// A Status is where a step stands.
type Status string

// The statuses. The last four are final, until a run is retried.
const (
	Blocked    Status = "blocked" // a step that it needs has not finished
	Queued     Status = "queued"  // ready to start
	Running    Status = "in_progress"
	Held       Status = "awaiting_approval"
	Delegating Status = "delegating" // its own work is done, and its children's is not
	Paused     Status = "paused"     // it reached a ceiling on spend
	Completed  Status = "completed"
	Skipped    Status = "skipped"
	Failed     Status = "failed"
	Cancelled  Status = "cancelled"
)

// Succeeded reports whether steps that need this one may go ahead.
func (s Status) Succeeded() bool { return s == Completed || s == Skipped }

// Broken reports whether the step ended without a result.
func (s Status) Broken() bool { return s == Failed || s == Cancelled }

// Final reports whether the step has ended.
func (s Status) Final() bool { return s.Succeeded() || s.Broken() }

// A Node is what the resolver knows of a step.
type Node struct {
	ID     int64
	Needs  []int64
	Parent int64 // the step that delegated this one, or 0
	Status Status
	Error  fault.Notice
}

// A Graph is the steps of one run.
type Graph []*Node

// Resolve moves every step as far as the others allow: it queues what is ready,
// cancels what can no longer run, ends parents, and fails a deadlock.
func (g Graph) Resolve() {
	byID, children := g.index()
	for moved := true; moved; {
		moved = false
		for _, n := range g {
			if status, why := next(n, byID, children[n.ID]); status != n.Status {
				n.Status, n.Error, moved = status, fault.Notice{Cause: why}, true
			}
		}
	}
	if g.Any(Queued, Running, Held, Paused) {
		return
	}
	for _, n := range g {
		if !n.Status.Final() {
			n.Status, n.Error = Failed, fault.Say("Deadlock: it waits for work that can never finish.")
		}
	}
}

func (g Graph) index() (byID map[int64]*Node, children map[int64]Graph) {
	byID, children = make(map[int64]*Node, len(g)), map[int64]Graph{}
	for _, n := range g {
		byID[n.ID], children[n.Parent] = n, append(children[n.Parent], n)
	}
	return byID, children
}

func next(n *Node, byID map[int64]*Node, children Graph) (Status, string) {
	switch n.Status {
	case Blocked, Queued, Paused:
		if parent := byID[n.Parent]; parent != nil && parent.Status.Broken() {
			return Cancelled, "The task that delegated it did not finish."
		}
		ready := true
		for _, id := range n.Needs {
			need := byID[id]
			if need != nil && need.Status.Broken() {
				return Cancelled, "A step that it needs did not finish."
			}
			ready = ready && need != nil && need.Status.Succeeded()
		}
		if ready && n.Status == Blocked {
			return Queued, ""
		}
	case Delegating:
		if children.Over() && children.Any(Failed, Cancelled) {
			return Failed, "A task that it delegated did not finish."
		} else if children.Over() {
			return Completed, ""
		}
	default:
	}
	return n.Status, ""
}

// Any reports whether a step has one of the statuses.
func (g Graph) Any(statuses ...Status) bool {
	return slices.ContainsFunc(g, func(n *Node) bool { return slices.Contains(statuses, n.Status) })
}

// Over reports whether every step has ended.
func (g Graph) Over() bool {
	return !slices.ContainsFunc(g, func(n *Node) bool { return !n.Status.Final() })
}

// Cycle returns steps that would wait for each other for ever, the first again
// at the end, or nil. A step waits for those that it needs and for its children.
func (g Graph) Cycle() []int64 {
	byID, children := g.index()
	sound := map[int64]bool{}
	var visit func(path []int64, id int64) []int64
	visit = func(path []int64, id int64) []int64 {
		if at := slices.Index(path, id); at >= 0 {
			return append(path[at:], id)
		}
		if sound[id] || byID[id] == nil {
			return nil
		}
		awaited := slices.Clone(byID[id].Needs)
		for _, child := range children[id] {
			awaited = append(awaited, child.ID)
		}
		for _, other := range awaited {
			if cycle := visit(append(path, id), other); cycle != nil {
				return cycle
			}
		}
		sound[id] = true
		return nil
	}
	for _, n := range g {
		if cycle := visit(nil, n.ID); cycle != nil {
			return cycle
		}
	}
	return nil
}
