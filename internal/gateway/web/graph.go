package web

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/cabinet/cabinet/internal/text/untrusted"
	"github.com/cabinet/cabinet/internal/work/workflow"
)

const (
	fitWidth            = 1300 // a wider drawing scrolls, and a narrower one shrinks to fit
	drawnSteps          = 40   // a larger run is only listed
	boxWidth, boxHeight = 134, 68
	columnStep, rowStep = boxWidth + 28, boxHeight + 14
)

// A drawing is a run's graph, from left to right.
type drawing struct {
	width, height int
	boxes         []*box
	lines         []string // SVG paths
}

type box struct {
	*workflow.Step
	column, x, y int
	after        []*box
	upstream     map[*box]bool // all that it comes after, however indirectly
}

// titleLines breaks the title over the two lines that the box has for it.
func (b *box) titleLines() []string {
	const width = 17
	first, words := "", strings.Fields(stepTitle(b.Step))
	for len(words) > 0 && (first == "" || len(first)+len(words[0]) <= width) {
		first, words = first+words[0]+" ", words[1:]
	}
	return []string{untrusted.Excerpt(strings.TrimSpace(first), width), untrusted.Excerpt(strings.Join(words, " "), width-1)}
}

// layOut puts each step one column after the last of those that it needs, or that handed it out.
func layOut(steps []*workflow.Step) (d drawing) {
	boxes, columns := map[int64]*box{}, map[int][]*box{}
	var place func(id int64) *box
	place = func(id int64) *box {
		at := slices.IndexFunc(steps, func(s *workflow.Step) bool { return s.ID == id })
		if boxes[id] != nil || at < 0 {
			return boxes[id]
		}
		b := &box{Step: steps[at], upstream: map[*box]bool{}}
		boxes[id] = b
		for _, need := range append([]int64{b.Parent}, b.Needs...) {
			if earlier := place(need); earlier != nil {
				b.column, b.after, b.upstream[earlier] = max(b.column, earlier.column+1), append(b.after, earlier), true
				maps.Copy(b.upstream, earlier.upstream)
			}
		}
		d.boxes, columns[b.column] = append(d.boxes, b), append(columns[b.column], b)
		d.width, d.height = max(d.width, b.column*columnStep+boxWidth+2), max(d.height, (len(columns[b.column])-1)*rowStep+boxHeight+2)
		return b
	}
	for _, s := range steps {
		place(s.ID)
	}
	for _, b := range d.boxes {
		column := columns[b.column]
		b.x, b.y = b.column*columnStep+1, (d.height-boxHeight-(len(column)-1)*rowStep)/2+slices.Index(column, b)*rowStep
		for _, from := range b.after {
			// A line that a longer path implies is left out.
			if !slices.ContainsFunc(b.after, func(other *box) bool { return other.upstream[from] }) {
				bend := b.x - (columnStep-boxWidth)/2
				d.lines = append(d.lines, fmt.Sprintf("M%d %dH%dC%d %[2]d %[4]d %[5]d %[6]d %[5]d",
					from.x+boxWidth, from.y+boxHeight/2, b.x-columnStep+boxWidth, bend, b.y+boxHeight/2, b.x))
			}
		}
	}
	return d
}
