package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/cabinet/cabinet/internal/engine/figure"
)

var (
	inventedSubjects = []string{
		"Legal fees", "Marketing spend", "Our largest customer's contract", "Monthly revenue", "The new office",
		"Payroll", "MRR",
		"The audit", "Inventory", "Net sales", "The average deal", "Churned revenue", "Cash", "The store expansion",
		"Customer support",
		"Capital expenditure", "The enterprise plan", "Operating income", "Recruiting", "The share repurchase",
	}
	inventedSentences = []string{
		"%s came to %s.", "%s was %s last year.", "%s is about %s.", "%s would be perhaps %s.", "%s: %s",
		"%s will reach %s.",
	}
)

// invented states round amounts that no source gives, beside many numbers that they could meet by chance.
func (b *bench) invented() error {
	const amounts, release = 200, "ULTABEAUTY_2023Q4_EARNINGS.pdf"
	data, err := os.ReadFile(filepath.Join(b.data, "office", release))
	if err != nil {
		return err
	}
	earnings, err := b.read(1, release, data)
	if err != nil {
		return err
	}
	customers, err := b.read(2, "customers.csv", b.customerList())
	if err != nil {
		return err
	}
	var in figure.Input
	give(&in, earnings)
	in.Files = append(in.Files, customers.file)
	in.Sources = append(in.Sources, customers.passages[:20]...)
	var traced tally
	for i := range amounts {
		sentence := inventedSentences[b.random.IntN(len(inventedSentences))]
		in.Text = fmt.Sprintf(sentence, inventedSubjects[b.random.IntN(len(inventedSubjects))], b.roundAmount())
		if i%2 == 1 {
			in.Text = fmt.Sprintf("%s [%s]", in.Text, in.Sources[b.random.IntN(len(in.Sources))].Ref())
		}
		figures := figure.Check(in).Figures
		traced.count(len(figures) == 0 || figures[0].Traced)
		if len(figures) == 0 || figures[0].Traced {
			b.note("%q -> %+v", in.Text, figures)
		}
	}
	fmt.Printf("Invented round amounts that are traced: %v\n", traced)
	return nil
}

func (b *bench) roundAmount() amount {
	leading := float64(5 * (2 + b.random.IntN(38)))
	return []amount{
		{"$", leading * 100, 0, ""}, {"$", leading * 1000, 0, ""}, {"$", leading / 10, 1, "million"},
		{"$", leading, 0, "million"},
	}[b.random.IntN(4)]
}

func (b *bench) customerList() []byte {
	var list strings.Builder
	list.WriteString("Customer,Plan,Seats,MRR,Contract value\n")
	for i := range 1500 {
		mrr := 50 * (1 + b.random.IntN(300))
		plan := []string{"Starter", "Growth", "Enterprise"}[b.random.IntN(3)]
		fmt.Fprintf(&list, "Customer %d,%s,%d,%d,%d\n", i+1, plan, 1+b.random.IntN(400), mrr, 12*mrr)
	}
	return []byte(list.String())
}
