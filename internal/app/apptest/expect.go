package apptest

import (
	"context"
	"strings"
	"testing"

	"github.com/cabinet/cabinet/internal/llm/llmtest"
	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/store/memory"
)

// Holds fails the test unless the text has each part, and none of those that begin with "!".
func Holds(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if absent, negated := strings.CutPrefix(part, "!"); strings.Contains(text, absent) == negated {
			t.Errorf("want %s in:\n%s", part, text)
		}
	}
}

// MustHold fails the test unless the text, named what, has all of the parts or, if want is false, none.
func MustHold(t *testing.T, what, text string, want bool, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if strings.Contains(text, part) != want {
			t.Errorf("%s holds %q: %v, want %v", what, part, !want, want)
		}
	}
}

// NothingToKeep answers background requests, such as for memories, with no result.
func NothingToKeep(llmtest.Request) llmtest.Reply { return llmtest.Text("Nothing to keep.") }

// Question returns the last line of a request's input, which is the person's own.
func Question(r llmtest.Request) string {
	text := r.UserText()
	return text[strings.LastIndex(text, "\n")+1:]
}

// Consulting is a script in which the Executive consults specialists before it answers.
func Consulting(r llmtest.Request) llmtest.Reply {
	switch {
	case !r.HasTool("consult_specialist"):
		return llmtest.Text("A specialist's view.")
	case len(r.Results()) > 0:
		return llmtest.Text("Hire one engineer.")
	}
	return llmtest.Call("consult_specialist", llmtest.Args{"specialist": "cfo", "query": "Can we afford it?"}).
		And("consult_specialist", llmtest.Args{"specialist": "chro", "query": "Whom do we need?"})
}

// Scripted starts the product with a model that gives the replies in order, and then says "Done."
func Scripted(t *testing.T, opts Options, replies ...llmtest.Reply) *Cabinet {
	opts.Script = llmtest.Sequence(append(replies, llmtest.Text("Done."))...)
	opts.Background = func(llmtest.Request) llmtest.Reply { return llmtest.Text("Title") }
	return Start(t, opts)
}

// LastRequest returns the latest request of an agent's.
func LastRequest(c *Cabinet) llmtest.Request { return c.Turns()[len(c.Turns())-1] }

// PromptAfter asks a question and returns the prompt that it led to.
func PromptAfter(c *Cabinet, as Client, session, message string) string {
	c.T.Helper()
	as.Ask(session, message)
	turns := c.Turns()
	return turns[len(turns)-1].Prompt()
}

// Remember stores a memory without a conversation.
func Remember(c *Cabinet, m memory.Memory) memory.Memory {
	c.T.Helper()
	if m.Label.Visibility == "" {
		m.Label = access.PrivateTo(c.Owner.ID)
	}
	m, err := c.App.Memory.Save(context.Background(), c.Owner.Clearance(), m)
	if err != nil {
		c.T.Fatal(err)
	}
	return m
}

// StoredText returns the text that the database holds, to look for what should be gone.
func StoredText(c *Cabinet) (all string) {
	c.T.Helper()
	rows, err := c.App.DB.Query(context.Background(), `SELECT message FROM entries UNION ALL SELECT input || answer FROM turns
		UNION ALL SELECT body FROM sources UNION ALL SELECT body FROM search_passages WHERE kind <> 'library'`)
	if err != nil {
		c.T.Fatal(err)
	}
	defer rows.Close()
	for text := ""; rows.Next(); all += text {
		if err := rows.Scan(&text); err != nil {
			c.T.Fatal(err)
		}
	}
	if rows.Err() != nil {
		c.T.Fatal(rows.Err())
	}
	return all
}
