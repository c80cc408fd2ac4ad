package book

import (
	"slices"
	"strings"

	"github.com/cabinet/cabinet/internal/text/grid"
)

// legalForms gives each spelling of a company's legal form one short form.
var legalForms = map[string]string{
	"inc": "inc", "incorporated": "inc", "corp": "inc", "corporation": "inc", "co": "inc", "ltd": "ltd",
	"limited": "ltd", "llc": "llc", "llp": "llp", "plc": "plc", "gmbh": "gmbh", "ug": "ug", "ag": "ag", "ab": "ab",
	"bv": "bv", "nv": "nv", "sas": "sas", "sarl": "sarl", "sa": "sa", "oy": "oy", "aps": "aps", "pty": "pty",
	"pte": "pte", "pbc": "inc",
}

// SameEntity reports whether two names are of one company. "Acme" is "Acme, Inc.", which is not "Acme Ltd".
func SameEntity(a, b string) bool {
	stemA, formA := splitLegalForm(a)
	stemB, formB := splitLegalForm(b)
	return stemA == stemB && (formA == formB || formA == "" || formB == "")
}

func splitLegalForm(name string) (stem, form string) {
	words := strings.Split(grid.Name(strings.ReplaceAll(name, ".", "")), "_")
	var forms []string
	for len(words) > 1 && legalForms[words[len(words)-1]] != "" {
		forms = append(forms, legalForms[words[len(words)-1]])
		words = words[:len(words)-1]
	}
	return strings.Join(words, ""), strings.Join(slices.Compact(forms), " ")
}
