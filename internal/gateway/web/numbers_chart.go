package web

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/a-h/templ"

	"github.com/cabinet/cabinet/internal/gateway/web/prose"
	"github.com/cabinet/cabinet/internal/store/number/book"
	"github.com/cabinet/cabinet/internal/store/number/ledger"
	"github.com/cabinet/cabinet/internal/text/chart"
)

func plot(c chart.Chart) templ.Component {
	if c.Check() != nil {
		return templ.NopComponent
	}
	return templ.Raw(`<div class="prose">` + prose.Plot(c) + `</div>`)
}

// A spark is a number's last months as a small line, in a box of 100 by 30.
type spark struct {
	path   string
	points []sparkPoint
}

type sparkPoint struct{ x, y, link, title string }

func sparkOf(n *ledger.Number, last book.Month) (s spark) {
	const months, width, height, margin = 12, 100, 30, 3
	values := slices.DeleteFunc(
		n.In(book.Actual),
		func(v ledger.Value) bool { return v.Month <= last-months || v.Month > last },
	)
	if len(values) < 2 {
		return s
	}
	low, high := math.Inf(1), math.Inf(-1)
	for _, v := range values {
		low, high = min(low, v.Amount), max(high, v.Amount)
	}
	low = min(low, high-math.Abs(high)/5-1) // so that a small change does not fill the box
	var steps []string
	for _, v := range values {
		along := float64(v.Month-values[0].Month) / float64(values[len(values)-1].Month-values[0].Month)
		x := fmt.Sprintf("%.1f", margin+along*(width-2*margin))
		y := fmt.Sprintf("%.1f", height-margin-(v.Amount-low)/(high-low)*(height-2*margin))
		steps = append(steps, x+" "+y)
		s.points = append(s.points, sparkPoint{x, y, valueURL(n.ID, v), v.Month.Name() + ": " + n.Rounded(v)})
	}
	s.path = "M" + strings.Join(steps, "L")
	return s
}
