package web

import (
	"testing"

	"github.com/cabinet/cabinet/internal/work/schedule"
	"github.com/cabinet/cabinet/internal/work/workflow"
	"github.com/cabinet/cabinet/internal/work/workflow/graph"
)

func TestATimetableIsPutIntoWordsOnlyWhereTheyAreTrue(t *testing.T) {
	const other = "On a timetable of its own"
	for cron, want := range map[string]string{
		"30 8 * * 1-5": "Every weekday at 08:30", "0 9 * * MON-FRI": "Every weekday at 09:00", "05 08 * * 0": "Every Sunday at 08:05",
		"0 7 1 * *": "On the first of each month at 07:00", "0 9,17 * * *": other, "0,30 9 * * *": other, "*/5 * * * *": other, "0 9 1 1 *": other, "@daily": other,
	} {
		if got := whenInWords(schedule.When{Cron: cron}); got != want {
			t.Errorf("%s reads %q, want %q", cron, got, want)
		}
	}
}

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
