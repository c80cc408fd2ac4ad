package watch_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/cabinet/cabinet/internal/app/apptest"
	"github.com/cabinet/cabinet/internal/engine/figure"
	"github.com/cabinet/cabinet/internal/gateway/api"
	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/platform/db"
	"github.com/cabinet/cabinet/internal/platform/lineage"
	"github.com/cabinet/cabinet/internal/platform/source"
	"github.com/cabinet/cabinet/internal/store/conversation"
)

// BenchmarkCorrection times a restatement from its upload until GET /corrections lists it, in a graph of 100,000 edges:
// 10,000 answers that each used ten passages. They are spread evenly over some files, and one in ten quotes the
// cell that changes.
func BenchmarkCorrection(b *testing.B) {
	for _, files := range []int{10, 1} {
		b.Run(fmt.Sprint(files, " files"), func(b *testing.B) {
			const answers = 10_000
			c := apptest.Start(b, december)
			for i := range files {
				name := fmt.Sprintf("books%d.csv", i)
				upload(c.Client, name, strings.Replace(original, "Acme", fmt.Sprintf("Company%c", 'A'+i), 1))
				useFile(b, c, name, answers/files)
			}
			corrections(c.Client)
			subscriptions := 134000
			for b.Loop() {
				subscriptions -= 1000
				upload(c.Client, "books0.csv", strings.Replace(statement(subscriptions), "Acme", "CompanyA", 1))
				var list struct{ Corrections []api.Correction }
				c.Get("/corrections?limit=1").Into(&list)
				latest := list.Corrections[0]
				if latest.New != float64(subscriptions+12350) || len(latest.Affected) != answers/files/10 {
					b.Fatalf("%v is reported with %d holders", latest.New, len(latest.Affected))
				}
			}
		})
	}
}

// useFile stores answers that each used ten passages of a file.
func useFile(b *testing.B, c *apptest.Cabinet, name string, answers int) {
	ctx, clearance := b.Context(), c.Owner.Clearance()
	must := func(err error) {
		if err != nil {
			b.Fatal(err)
		}
	}
	d, err := c.App.Documents.Get(ctx, clearance, name)
	must(err)
	file, err := c.App.Shelf.File(ctx, clearance, d)
	must(err)
	passages := make([]source.Source, 10)
	for i := range passages {
		passages[i] = source.Source{Kind: source.Document, Origin: d.Origin(), Version: d.Version, Text: fmt.Sprint(i), Label: d.Label}
	}
	must(c.App.DB.Write(ctx, func(tx *db.Tx) error {
		must(c.App.Sources.Record(ctx, tx, passages))
		var used []lineage.Input
		for _, passage := range passages {
			used = append(used, lineage.Used(lineage.Source.Ref(passage.ID))...)
		}
		label := access.PrivateTo(c.Owner.ID)
		talk, err := c.App.Conversations.Open(ctx, tx, conversation.Conversation{ID: name, PersonID: c.Owner.ID, Label: label})
		must(err)
		reports := map[string]json.RawMessage{}
		for i := range answers {
			text := "Rent was $9,275 in October 2026, and hosting was $23,960."
			if i%10 == 0 {
				text = revenueWas + " Rent was $9,275 in October."
			}
			if reports[text] == nil {
				reports[text], err = json.Marshal(figure.Check(figure.Input{Text: text, Files: []*figure.File{file}}))
				must(err)
			}
			t, err := c.App.Conversations.AddTurn(ctx, tx, conversation.Turn{ConversationID: talk.ID, Input: "How was October?", Label: label}, used...)
			must(err)
			t.Status, t.Answer, t.Outcome.Check = conversation.Done, text, reports[text]
			must(c.App.Conversations.FinishTurn(ctx, tx, &t))
		}
		return nil
	}))
}
