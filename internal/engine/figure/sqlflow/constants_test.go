package sqlflow_test

import (
	"slices"
	"testing"

	"github.com/cabinet/cabinet/internal/engine/figure/sqlflow"
)

func TestNumbersThatOnlyChooseRowsOrRoundReachNoColumn(t *testing.T) {
	s := sqlflow.Parse(`SELECT round(seats * 1.15, 2) a, '$4,200' b FROM costs
		WHERE seats BETWEEN 5 AND 50 OR seats IN (8, 9) OR seats > 70 LIMIT 30`)
	got := slices.Concat(s.Column(0, "a").Constants, s.Column(1, "b").Constants)
	if !slices.Equal(got, []string{"1.15", "4200"}) {
		t.Errorf("constants = %v", got)
	}
}
