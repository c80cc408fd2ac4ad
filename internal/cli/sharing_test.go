package cli

import (
	"testing"

	"github.com/cabinet/cabinet/internal/llm/llmtest"
)

func TestTheTerminalReplacesRestrictsAndListsBeforeItDeletes(t *testing.T) {
	u := newUser(t, llmtest.Sequence(llmtest.Text("Dana Reyes has a salary of $187,500.")))
	u.start()
	u.run("upload", u.write("old/pay.md", "Nobody is paid yet."), "--visibility", "team").want(t, 0)
	pay := u.write("pay.md", "Dana Reyes has a salary of $187,500.")
	u.run("ask", "-s", "s", "-f", pay, "What does Dana earn?").want(t, 0, `cabinet ask --session s "/replace pay.md"`)
	u.run("ask", "-s", "s", "/replace pay.md").want(t, 0, "version 2", "Everyone sees it")
	u.run("upload", pay, "--visibility", "leadership", "--local-only").want(t, 0, "visibility is leadership", "is local only")

	u.run("delete", "document", "pay.md", "--list").want(t, 0, "Erased with it:", "What does Dana earn?")
	u.run("delete", "document", "pay.md").want(t, 1, "nothing was deleted")
	u.run("delete", "document", "pay.md", "--yes").want(t, 0, "Deleted.")
	u.run("delete", "document", "pay.md", "--list").want(t, 1, "no document named")
}
