package web

import (
	"testing"

	"github.com/cabinet/cabinet/internal/work/workflow"
	"github.com/cabinet/cabinet/internal/work/workflow/graph"
)

func TestAGraphPutsAStepAfterWhatItNeedsAndOmitsImpliedLines(t *testing.T) {
	step := func(id, parent int64, needs ...int64) *workflow.Step {
		return &workflow.Step{Node: graph.Node{ID: id, Parent: parent, Needs: needs}}
	}
	d := layOut([]*workflow.Step{step(4, 0, 1, 2, 3), step(1, 0), step(2, 0, 1), step(3, 1)})
	places := map[[2]int]bool{}
	for _, b := range d.boxes {
		places[[2]int{b.x, b.y}] = true
		if want := map[int64]int{1: 0, 2: 1, 3: 1, 4: 2}[b.ID]; b.column != want || b.y < 0 || b.y+boxHeight > d.height || b.x+boxWidth > d.width {
			t.Errorf("step %d is in column %d at %d,%d of %d by %d", b.ID, b.column, b.x, b.y, d.width, d.height)
		}
	}
	if len(places) != 4 || len(d.lines) != 4 {
		t.Errorf("%d places and %d lines, want 4 of each", len(places), len(d.lines))
	}
}
