package figure_test

import (
	"slices"
	"testing"

	"github.com/cabinet/cabinet/internal/engine/figure"
	"github.com/cabinet/cabinet/internal/platform/source"
	"github.com/cabinet/cabinet/internal/tool/calc"
)

func TestAnOppositeSignIsNotTraced(t *testing.T) {
	calculated := func(expression string) source.Source {
		result, err := calc.Evaluate(expression)
		if err != nil {
			t.Fatal(err)
		}
		return source.Source{ID: 1, Kind: source.Calculation, Text: result.Text, Data: source.Working{Steps: result.Steps}.Encode()}
	}
	lost := []string{"We made a loss of $1,180", "Net income was -$1,180", "It was $1,180", "We had negative EBITDA of $1,180", "| Net income | (1,180) |", "Our loss rose to $1,180"}
	earned := []string{"We made a profit of $1,180", "Net income for Q3 2026 was $1,180", "That is a $1,180 net profit", "| Net income | 1,180 |", "Profit fell to about $1,180"}
	tests := []struct {
		source       source.Source
		right, wrong []string
	}{
		{document(1, "Net income (loss) | (1,180)"), lost, earned},
		{document(1, "Result | -1,180"), lost, earned},
		{document(1, "Net income $(1,180) $2,300"), lost, earned},
		{document(1, "Net loss | 1,180"), lost, earned},
		{document(1, "The year ended with a loss of $1,180."), lost, earned},
		{calculated("4000 - 5180"), lost, earned},
		{document(1, "Net income (loss) | 1,180"), earned, []string{"We made a loss of $1,180", "It was -$1,180"}},
		{calculated("840 - 890"), []string{"Cash is -$50", "We are $50 short", "We burn cash of $50"}, []string{"Cash in March is $50"}},
		{document(1, "Rent | (500)"), []string{"Rent was $500", "Rent rose to $500", "| Rent | -500 |"}, nil},
		{document(1, "Income tax | 500"), []string{"| Income tax | -500 |"}, nil},
		{document(1, "Our best profit ($500) came in May."), []string{"Profit was $500"}, nil},
		{document(1, "Sales fell 12% to $880."), []string{"Sales were down 12%", "Growth was -12%", "It was 12%", "Sales rose to $880"}, []string{"Sales grew by 12%", "A 12% increase", "It was +12%"}},
		{calculated("(880 - 1000) / 1000"), []string{"Sales fell 12%"}, []string{"Sales rose 12%"}},
		{calculated("1000 - 880"), []string{"Sales fell by $120"}, nil},
	}
	for _, tt := range tests {
		for _, answer := range slices.Concat(tt.right, tt.wrong) {
			r := figure.Check(answer+" [S1].", []source.Source{tt.source}, nil)
			if want := slices.Contains(tt.right, answer); len(r.Figures) != 1 || r.Figures[0].Traced != want {
				t.Errorf("%q against %q = %+v, want traced %v", answer, tt.source.Text, r.Figures, want)
			}
		}
	}
}
