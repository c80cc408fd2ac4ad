package cli

import (
	"path/filepath"
	"testing"

	"github.com/cabinet/cabinet/internal/text/workbook/workbooktest"
)

func TestScenariosWorkWithoutAServer(t *testing.T) {
	u := newUser(t, nil)
	u.run("scenario").want(t, 0, "no scenarios yet")
	u.run("upload", u.write("Model.xlsx", string(workbooktest.File(workbooktest.Model)))).want(t, 0)
	u.run("scenario", "inspect", "Model.xlsx", "Plan!D7").want(t, 0, "from =C7+D6")
	u.run("scenario", "run", "Model.xlsx", "--name", "Hire", "--below", "Closing cash=60,000", "--set", "Plan!E4==D4*2",
		"--row", "Hiring plan: Role=Analyst; Start=2027-02-01; Salary=$72k").
		want(t, 0, "Scenario 1", "is first below 60000 in 2027-03, at 58410", "39051")
	u.run("scenario", "run", "Model.xlsx", "--set", "Growth").want(t, 2, "--set needs an =")
	file := filepath.Join(t.TempDir(), "hire.xlsx")
	u.run("scenario", "download", "1", file).want(t, 0, "Saved")
	u.run("scenario", "download", "1", file).want(t, 1, "is there already")
}
