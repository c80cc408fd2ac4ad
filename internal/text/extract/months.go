package extract

import (
	"cmp"
	"regexp"
	"time"

	"github.com/cabinet/cabinet/internal/text/quantity"
)

var (
	// packedMonth is a heading such as "202607", "2026.07" or "Budget 202607".
	packedMonth = regexp.MustCompile(`^(\D*?)(20\d\d)\.?(0[1-9]|1[0-2])(?:\.0+)?(\D*)$`)
	// labelHeading stands over the names of rows, and so is not one of them.
	labelHeading = regexp.MustCompile(`(?i)^(accounts?|lines?|items?|description|category|name|)$`)
)

// unpackMonths rewrites such headings as "2026-07", since they would pass for amounts. They must stand in the
// first row that has any number, be all of its numbers, and name months that follow each other.
func (s *Sheet) unpackMonths() {
	const titleRows = 25
	for r := range min(s.Len(), titleRows) {
		cells := s.Row(r, nil)
		months, packed, others := map[time.Time]bool{}, 0, 0
		for i, cell := range cells[min(1, len(cells)):] {
			_, isAmount := quantity.ParseAmount(cell.Text)
			_, isPeriod := quantity.ParsePeriod(cell.Text)
			if match := packedMonth.FindStringSubmatch(cmp.Or(cell.Value, cell.Text)); match != nil {
				month, _ := time.Parse("200601", match[2]+match[3]) // the pattern allows only months
				cells[i+1] = Cell{Text: match[1] + month.Format("2006-01") + match[4]}
				months[month] = true
				packed++
			} else if isAmount || isPeriod {
				others++
			}
		}
		areHeadings := len(months) == 1 && labelHeading.MatchString(cells[0].Text)
		for month := range months {
			areHeadings = areHeadings || months[month.AddDate(0, 1, 0)]
		}
		if areHeadings && others == 0 {
			s.SetRow(r, cells)
		}
		if packed+others > 1 {
			return
		}
	}
}
