package browser

import (
	"testing"

	"github.com/cabinet/cabinet/internal/app/apptest"
	"github.com/cabinet/cabinet/internal/work/sync/synctest"
)

func TestASourceIsSetUpInStepsThatEndInATest(t *testing.T) {
	folder := synctest.NewFolder(t)
	folder.Write("plan.md", "Sell to quokkas.")
	folder.Write("main.cpp", "x")
	c := apptest.Start(t, apptest.Options{})
	b := signedIn(t, c.Client)
	b.visit("/app/documents/sources")
	b.click("A folder")
	b.fill("The folder’s path", folder.Path("misspelt"))
	b.click("Test and save")
	b.blames("folder", "is not a folder")
	b.shoot("source-new")
	b.fill("The folder’s path", folder.Root)
	b.click("Test and save")
	b.see("Up to date", "1 added", "main.cpp", "does not read this type", "Next run")
	b.shoot("source")

	folder.Write("plan.md", "Sell to numbats.")
	b.click("Read it now")
	b.see("1 changed")
	b.fill("Who may see it", "team")
	b.click("Save")
	apptest.Until(t, "the setting", func() bool { return c.App.Config.Current().Sync["office"].Visibility == "team" })
	b.visit("/app/documents/sources")
	b.see("office", "1 skipped")
	b.shoot("sources")
}
