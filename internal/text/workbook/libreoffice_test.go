//go:build optin

package workbook

import (
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/cabinet/cabinet/internal/text/workbook/workbooktest"
)

// realWorkbooks yields the files in the folder that CABINET_TEST_WORKBOOKS names.
func realWorkbooks(t *testing.T, test func(t *testing.T, data []byte, b *book)) {
	folder := os.Getenv("CABINET_TEST_WORKBOOKS")
	names, _ := filepath.Glob(filepath.Join(folder, "*.xlsx"))
	if folder == "" || len(names) == 0 {
		t.Skip("set CABINET_TEST_WORKBOOKS to a folder of .xlsx files that Excel saved")
	}
	for _, name := range names {
		t.Run(filepath.Base(name), func(t *testing.T) {
			data := must(os.ReadFile(name))
			test(t, data, must(readBook(data)))
		})
	}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// withoutResults removes a file's saved results, so that whatever opens it must work them out.
func withoutResults(data []byte) []byte {
	b := must(readBook(data))
	replaced := map[string][]byte{}
	for index, s := range b.sheets {
		content := b.parts.read(s.part)
		var patches []patch
		b.parts.walkSheet(index, content, func(x cellXML) {
			if x.stored != nil && b.cell(x.at).calculated() {
				patches = append(
					patches,
					patch{x.start, x.inner, x.with("t", "").startTag(false)},
					patch{x.stored.start, x.stored.end, ""},
				)
			}
		}, func(*element, int) {})
		replaced[partKey(s.part)] = applyPatches(content, patches)
	}
	return must(b.parts.repack(replaced))
}

// A tally counts cells that agree with another program, and those that have a problem. Any other is wrong.
type tally struct{ agreed, flagged, all int }

func (c *tally) count(t *testing.T, cell string, got, want Value, problem string) {
	c.all++
	switch {
	case got.near(want, 1e-6, 1e-6) || want.Kind == Error && strings.Contains(problem, "gives the error"):
		c.agreed++
	case problem != "":
		c.flagged++
	default:
		t.Errorf("%s is %v with no problem, and should be %v", cell, got, want)
	}
}

func (c *tally) check(t *testing.T) {
	t.Logf("%d of %d cells agree, and %d have a problem", c.agreed, c.all, c.flagged)
	if c.agreed*100 < c.all*99 {
		t.Error("fewer than 99% agree")
	}
}

func TestRemovedResultsAreWorkedOutAgain(t *testing.T) {
	realWorkbooks(t, func(t *testing.T, data []byte, b *book) {
		var cells tally
		for _, f := range must(Fill(t.Context(), workbooktest.CacheDir(), withoutResults(data), time.Now())) {
			cells.count(t, b.cellName(f.At), f.Value, b.cell(f.At).value, f.Cause)
		}
		cells.check(t)
	})
}

// LibreOffice opens each scenario's download, so this checks the download too.
func TestRandomChangesAgreeWithLibreOffice(t *testing.T) {
	const scenarios, changesInEach = 10, 8
	if _, err := exec.LookPath("soffice"); err != nil {
		t.Skip("LibreOffice's soffice is not on the PATH")
	}
	realWorkbooks(t, func(t *testing.T, data []byte, b *book) {
		s := must(Open(t.Context(), workbooktest.CacheDir(), data, time.Now()))
		defer s.Close()
		var plan Plan
		for _, c := range b.formulaCells {
			plan.Outputs = append(plan.Outputs, b.cellName(c.at))
		}
		inputs := must(s.Outline(t.Context())).Inputs
		random := rand.New(rand.NewPCG(1, 2))
		folder := t.TempDir()
		var results []Result
		var files []string
		for i := range scenarios {
			plan.Changes = nil
			for tries := 0; len(plan.Changes) < changesInEach && tries < 1000; tries++ {
				if change, is := randomChange(random, inputs[random.IntN(len(inputs))]); is {
					plan.Changes = append(plan.Changes, change)
				}
			}
			results = append(results, must(s.Run(t.Context(), plan)))
			files = append(files, filepath.Join(folder, fmt.Sprint(i, ".xlsx")))
			must(0, os.WriteFile(files[i], withoutResults(must(s.Download(t.Context(), plan))), 0o600))
		}
		out := filepath.Join(folder, "out")
		arguments := []string{
			"-env:UserInstallation=file://" + folder,
			"--headless",
			"--convert-to",
			"xlsx",
			"--outdir",
			out,
		}
		must(exec.Command("soffice", append(arguments, files...)...).Output())
		var cells tally
		for i, result := range results {
			theirs := must(readBook(must(os.ReadFile(filepath.Join(out, filepath.Base(files[i]))))))
			for j, o := range result.Outputs {
				if o.Value.Kind == Date {
					o.Value = NumberValue(o.Value.Number)
				}
				cells.count(
					t,
					fmt.Sprint(o.Cell, " in scenario ", i),
					o.Value,
					theirs.cell(b.formulaCells[j].at).value,
					o.Problem,
				)
			}
		}
		cells.check(t)
	})
}

func randomChange(random *rand.Rand, input Figure) (Change, bool) {
	number := input.Value.Number
	switch {
	case input.Value.Kind == Date:
		number += float64(random.IntN(120))
	case input.Value.Kind != Number:
		return Change{}, false
	case number == float64(int(number)) && number < 20: // a count, or a switch
		number += float64(random.IntN(2))
	default:
		number *= 0.5 + random.Float64()
	}
	return Change{Cell: input.Cell, Value: NumberValue(number).String()}, true
}
