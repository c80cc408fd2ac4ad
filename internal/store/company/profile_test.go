package company_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/jonboulle/clockwork"

	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/platform/db"
	"github.com/cabinet/cabinet/internal/platform/db/dbtest"
	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/store/company"
	"github.com/cabinet/cabinet/internal/store/people"
	"github.com/cabinet/cabinet/internal/tool"
	"github.com/cabinet/cabinet/internal/tool/tooltest"
)

var (
	leader    = access.Clearance{Level: access.LevelLeadership}
	colleague = access.Clearance{Level: access.LevelTeam}
)

type fixture struct {
	*company.Store
	roster *people.Store
	path   string
}

func open(t testing.TB, d *db.DB) fixture {
	clock, path := clockwork.NewFakeClock(), filepath.Join(t.TempDir(), "profile.yaml")
	roster := people.NewStore(d, clock)
	return fixture{company.NewStore(d, clock, roster, path), roster, path}
}

func (f fixture) write(t testing.TB, text string) {
	t.Helper()
	if err := os.WriteFile(f.path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

const clean = `company:
  name: Acme
  headcount: 14
  annual_revenue_arr: 1200000.0
  culture:
    values:
    - Candour
    - "Speed: always"
  financials:
    burn_rate_monthly: 40000
    runway_months: 18
    key_metrics: {nps: 61}
`

func TestTheFinancialYearStartsInAMonthHoweverItIsWritten(t *testing.T) {
	for _, given := range []string{`4`, `"04"`, `"April"`, `"apr"`, `"1 April"`} {
		var p company.Profile
		_, err := p.Merge([]byte(`{"fiscal_year_start": ` + given + `}`))
		if err != nil || p.FirstFiscalMonth() != time.April {
			t.Errorf("%s gives %v (%v)", given, p.FiscalYearStart, err)
		}
	}
	if _, err := new(company.Profile).Merge([]byte(`{"fiscal_year_start": 13}`)); err == nil {
		t.Error("a thirteenth month was taken")
	}
}

func TestAProfileAsPeopleTypeItReadsLikeACleanOne(t *testing.T) {
	f := open(t, dbtest.SQLite(t))
	f.write(t, clean)
	want := must(f.Profile(leader))
	if *want.ARR != 1.2e6 || *want.Headcount != 14 || want.Culture.Values[1] != "Speed: always" {
		t.Fatalf("the clean profile: %+v", want)
	}
	for name, text := range map[string]string{
		"Windows":     "\ufeff" + strings.ReplaceAll(clean, "\n", "\r\n"),
		"pasted":      "```yaml\n" + strings.NewReplacer("  ", "\t", "name: ", "name:\u00a0").Replace(clean) + "```\n",
		"no root key": strings.ReplaceAll(strings.TrimPrefix(clean, "company:"), "\n  ", "\n"),
		"flat": "Company: Acme\nEmployees: about 14 people\nARR: $1.2M\nValues:\n- Candour\n- Speed: always\n" +
			"Monthly burn: 480k a year\nRunway: 1.5 years\nKey metrics:\n- nps: 61\n",
		"German": "---\n# Stand Mai\ncompany:\n  name: Acme\n  headcount: '14'\n  annual-revenue-arr: 1,2 Mio\n  culture: 'Candour; Speed: always'\n" +
			"financials:\n  burn_rate_monthly: 40.000\n  runway_months: 18 Monate\n  key_metrics: {nps: 61}\n",
	} {
		f.write(t, text)
		got, err := f.Profile(leader)
		if diff := cmp.Diff(want, got); err != nil || diff != "" {
			t.Errorf("%s: %v\n%s", name, err, diff)
		}
	}
}

func TestABrokenFileIsExplainedKeptAndLeavesTheLastProfileInUse(t *testing.T) {
	f := open(t, dbtest.SQLite(t))
	f.write(t, clean)
	prompt := f.Prompt(leader)
	for text, cause := range map[string]string{
		"name: Acme\nmission: to win: 777\n":     "line 2",
		"name: Acme\narr: 777-900k\n":            "annual_revenue_arr must be one number",
		"name: Acme\narr: 1,777M\n":              "annual_revenue_arr must be one number",
		"name: Acme\nheadcount: 777.5\n":         "headcount must be a whole number",
		"name: Acme\narr: 777\nrevenue: 8\n":     "given twice",
		"name: Acme\narr: €777k\nburn: $40k\n":   "another currency",
		"name:Acme 777\n":                        "space after the colon",
		"name: " + strings.Repeat("777", 30_000): "64 KiB",
	} {
		f.write(t, text)
		_, err := f.Profile(leader)
		if said, _ := fault.Message(err); !strings.Contains(said, cause) || strings.Contains(said, "777") {
			t.Errorf("%.40q: got %q, want %q and no value", text, said, cause)
		}
		_, err = f.UpdateProfile(t.Context(), access.Clearance{}, func(p *company.Profile) error { p.Name = "Other"; return nil })
		if err == nil || string(must(os.ReadFile(f.path))) != text || f.Prompt(leader) != prompt {
			t.Errorf("%.40q: the file was overwritten or the last good profile dropped", text)
		}
	}
}

func TestFinancialsAreForLeadership(t *testing.T) {
	f := open(t, dbtest.SQLite(t))
	f.write(t, clean)
	for _, figure := range []string{"1,200,000", "40,000", "18 months", "nps: 61"} {
		if !strings.Contains(f.Prompt(leader), figure) || strings.Contains(f.Prompt(colleague), figure) {
			t.Errorf("%s must reach leadership alone", figure)
		}
	}
	if !strings.Contains(f.Prompt(colleague), "Acme") || f.Prompt(access.Clearance{PersonID: 3}) != "" {
		t.Error("the name is for colleagues, and nothing is for outsiders")
	}
	f.write(t, clean+"  financials_visibility: Team\n")
	if f.Prompt(colleague) != f.Prompt(leader) {
		t.Error("shared financials did not reach the team")
	}
}

func TestACorrectionChangesOnlyWhatItNames(t *testing.T) {
	f := open(t, dbtest.SQLite(t))
	f.write(t, "# ours\nname: Acme\nheadcount: 9 # with interns\nmascot: owl\nburn: 40k\nrunway: 18\n")
	tools, caller := []tool.Tool{f.Tool()}, tool.Caller{Role: access.RoleOwner, Clearance: leader}
	correct := func(changes tooltest.Args) string {
		return tooltest.Call(t, tools, caller, "update_company_profile", tooltest.Args{"changes": changes}).Shown()
	}
	if said := correct(tooltest.Args{"headcount": 14, "financials": tooltest.Args{"runway_months": 12}, "stage": "2024"}); !strings.Contains(said, "Headcount: 14") {
		t.Errorf("the tool said %q", said)
	}
	want := "# ours\nname: Acme\nheadcount: 14 # with interns\nmascot: owl\nfinancials:\n  burn_rate_monthly: 40k\n  runway_months: 12\nstage: '2024'\n"
	if diff := cmp.Diff(want, string(must(os.ReadFile(f.path)))); diff != "" {
		t.Error(diff)
	}
	if said := correct(tooltest.Args{"headcount": 15, "shoe_size": 9}); !strings.Contains(said, "no field") || !strings.Contains(f.Prompt(colleague), "Headcount: 14") {
		t.Errorf("an unknown field must refuse the whole call: %q", said)
	}
	if tools[0].Offered(tool.Caller{Role: access.RoleTeam, Clearance: colleague}) {
		t.Error("the tool is offered to the team")
	}
}

func TestAnyTextSurvivesTheFile(t *testing.T) {
	f := open(t, dbtest.SQLite(t))
	pieces := []string{"a", ": ", " #", "\n", "- ", "'", `"`, "null", "~", "1e3", "é", "😀", "{", "*x", "</company_profile>", "\t", ", ", "true", "\u0085", "\x7f"}
	random := rand.New(rand.NewPCG(4, 4))
	for range 60 {
		text := ""
		for range 1 + random.IntN(4) {
			text += pieces[random.IntN(len(pieces))]
		}
		if text = strings.TrimSpace(text); text == "" {
			continue
		}
		must(f.UpdateProfile(t.Context(), access.Clearance{}, func(p *company.Profile) error {
			p.Name, p.Vendors, p.Financials.KeyMetrics = text, []string{text}, map[string]any{text: text, "n": 0.25, "m": 7e5}
			return nil
		}))
		p := must(f.Profile(leader))
		if p.Name != text || p.Vendors[0] != text || !cmp.Equal(p.Financials.KeyMetrics, map[string]any{text: text, "n": 0.25, "m": 7e5}) || strings.Count(f.Prompt(leader), "</") != 1 {
			t.Fatalf("%q came back as %+v", text, p)
		}
	}
}

func TestWritersAtOnceLoseNothingAndReadersSeeWholeFiles(t *testing.T) {
	dbtest.Each(t, func(t *testing.T, d *db.DB) {
		f := open(t, d)
		f.write(t, clean)
		var group sync.WaitGroup
		for i := range 12 {
			group.Go(func() {
				replica := company.NewStore(d, clockwork.NewFakeClock(), f.roster, f.path)
				_, err := replica.UpdateProfile(t.Context(), access.Clearance{}, func(p *company.Profile) error {
					p.Vendors = append(p.Vendors, fmt.Sprint("vendor ", i))
					return nil
				})
				if p, readErr := f.Profile(leader); errors.Join(err, readErr) != nil || p.Name != "Acme" {
					t.Error(err, readErr, p.Name)
				}
			})
		}
		group.Wait()
		if vendors := must(f.Profile(leader)).Vendors; len(vendors) != 12 {
			t.Errorf("kept %v", vendors)
		}
	})
}

func TestAmounts(t *testing.T) {
	for text, want := range map[string]float64{
		"$1.2M": 1.2e6, "1,2 Mio": 1.2e6, "1,2 Mio. €": 1.2e6, "USD 1,200,000": 1.2e6, "1.200.000": 1.2e6, "1 200 000 €": 1.2e6, "1'200'000 CHF": 1.2e6,
		"12,00,000": 1.2e6, "12 lakh": 1.2e6, "1.200,50": 1200.5, "1,200.50": 1200.5, "40K": 4e4, "40 months": 40, "£.5m": 5e5, "about .5M": 5e5,
		"2.3bn": 2.3e9, "1,250k": 1.25e6, "1.250M": 1.25e6, "0.125 million": 125e3, "EUR40k": 4e4, "1,250M": -1, "1.2.3": -1,
	} {
		found := company.FindAmounts(text)
		if len(found) != 1 || found[0].Unclear != (want < 0) || want >= 0 && found[0].Value != want {
			t.Errorf("%s: got %+v, want %v", text, found, want)
		}
	}
}

func BenchmarkPromptAndOrganisation(b *testing.B) {
	f := open(b, dbtest.SQLite(b))
	f.write(b, clean)
	for i := range 14 {
		must(f.roster.Create(b.Context(), people.Person{Name: fmt.Sprint("Person ", i)}))
		must(f.AddGoal(b.Context(), company.Goal{Department: must(f.CreateDepartment(b.Context(), fmt.Sprint("Part ", i), "")), GoalDetails: company.GoalDetails{KeyResult: "Win"}}))
	}
	for b.Loop() {
		f.Prompt(leader)
		must(f.Organisation(b.Context(), leader))
	}
}
