package recipe

import (
	"reflect"
	"strings"
	"testing"
	"unicode/utf16"
)

func parse(text string) (Recipe, error) {
	return Parse("workflows/x.yaml", "x", text, func(agent string) bool { return agent == "cfo" })
}

func TestAMistakeIsReportedWithItsLine(t *testing.T) {
	const step = "steps:\n  - id: a\n    prompt: Go.\n"
	for text, want := range map[string]string{
		"":                                     "line 1: a workflow needs",
		step + "    agent: cfoo\n":             `line 4: there is no agent named "cfoo"`,
		step + "    needs: [b]\n":              `line 4: there is no step named "b"`,
		step + "    needs: [a]\n":              "line 2: these steps would wait for each other for ever: a needs a",
		step + "    timeout: soon\n":           "line 4: write a time limit",
		step + "    neds: [a]\n":               `line 4: "neds" is not a key`,
		step + "\ttitle: A\n":                  "line 4: this is not valid YAML",
		step + "    title: Costs: all\n":       "line 4: this is not valid YAML",
		step + "  - id: a\n    prompt: No.\n":  "line 4: there are two steps",
		step + "section: Sales\n":              "line 4: \"Sales\" must be one of",
		step + "document: |\n  A\n  {{who}}\n": `line 6: there is no value named "who"`,
		step + "inputs:\n  - {name: n, type: number, sample: many}\n": "line 5: the sample of n would be refused",
	} {
		if _, err := parse(text); err == nil || !strings.Contains(err.Error(), "workflows/x.yaml, "+want) {
			t.Errorf("%q gave %v, want %s", text, err, want)
		}
	}
}

func TestAFileReadsTheSameAsWindowsSavesIt(t *testing.T) {
	const text = "title: Café\nsteps:\n  - id: a\n    prompt: |\n      One.\n      Two.\n"
	wide := []byte{0xff, 0xfe}
	for _, unit := range utf16.Encode([]rune(text)) {
		wide = append(wide, byte(unit), byte(unit>>8))
	}
	clean, _ := parse(text)
	for _, variant := range []string{"\uFEFF" + text, strings.ReplaceAll(text, "\n", "\r\n"), string(wide), strings.Replace(text, "title", "Title", 1)} {
		if got, err := parse(variant); err != nil || !reflect.DeepEqual(got, clean) {
			t.Errorf("%q gave %+v, %v", variant, got, err)
		}
	}
}

func TestTypedInputs(t *testing.T) {
	for _, test := range []struct{ kind, typed, want string }{
		{"number", " $1,200.50 ", "$1,200.50"}, {"number", "lots", ""},
		{"date", "4 March 2027", "2027-03-04"}, {"date", "3/4/2027", ""},
		{"choice", "YES", "Yes"}, {"choice", "perhaps", ""},
	} {
		if got, err := (Input{Type: test.kind, Choices: []string{"Yes"}}).accept(test.typed); got != test.want || (err != nil) != (test.want == "") {
			t.Errorf("the %s %q gave %q, %v", test.kind, test.typed, got, err)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add("title: T\ninputs:\n  - {name: n, type: number, sample: 3}\nsteps:\n  - &s {id: a, agent: cfo, prompt: 'Go {{n}}.', timeout: 5m}\n  - id: b\n    needs: [a]\n    prompt: Check.\ndocument: |\n  {{n}}\n")
	f.Add("steps: &a [*a]")
	f.Fuzz(func(t *testing.T, text string) {
		r, err := parse(text)
		if err != nil && !strings.Contains(err.Error(), "workflows/x.yaml") || err == nil && len(r.Steps) == 0 {
			t.Fatalf("neither a workflow nor a refusal that names the file: %+v, %v", r, err)
		}
	})
}
