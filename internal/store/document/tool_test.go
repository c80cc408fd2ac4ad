package document_test

import (
	"archive/zip"
	"bytes"
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/store/document"
	"github.com/cabinet/cabinet/internal/text/search"
	"github.com/cabinet/cabinet/internal/tool"
	"github.com/cabinet/cabinet/internal/tool/tooltest"
)

func (f fixture) read(c access.Clearance, args tooltest.Args) tooltest.Outcome {
	return tooltest.Call(f.t, []tool.Tool{f.Tool()}, tool.Caller{Clearance: c}, "read_document", args)
}

func wantIn(t *testing.T, text, phrase string) {
	t.Helper()
	if !strings.Contains(text, phrase) {
		t.Errorf("no %q in %.600q", phrase, text)
	}
}

// contract has thirty clauses of a page each.
func contract() (text string) {
	for clause := 1; clause <= 30; clause++ {
		text += fmt.Sprintf("# Clause %d\n\n%s\n\n", clause, strings.Repeat("The parties agree. ", 160))
	}
	return text + "The price is $91,500."
}

func TestReadingOnReachesEveryPageOnce(t *testing.T) {
	each(t, func(t *testing.T, f fixture) {
		d := f.put(owner, "Supplier MSA.md", contract(), "")
		var clauses []string
		for args := (tooltest.Args{"name": "supplier msa"}); ; {
			o := f.read(owner, args)
			if o.Err != nil || len(o.Shown()) > 25_000 || len(clauses) > 30 {
				t.Fatalf("%d bytes, error %v", len(o.Shown()), o.Err)
			}
			for _, s := range o.Result.Sources {
				want(t, fmt.Sprint(s.Origin, s.Version, s.Label), fmt.Sprint(d.Origin(), 1, d.Label))
				clauses = append(clauses, s.Location)
			}
			next := regexp.MustCompile(`again with pages "(.*)"`).FindStringSubmatch(o.Result.Text)
			if next == nil {
				wantIn(t, o.Shown(), "$91,500")
				break
			}
			args["pages"] = next[1]
		}
		want(t, fmt.Sprint(len(clauses), " ", clauses[29]), "30 Clause 30")
		for given, pages := range map[string]any{"3 of": 3, "2, 4 of": []int{4, 2}, "29-30 of": "29-99", "1, 30 of": "page 1, last", "28-30 of": "28–"} {
			wantIn(t, f.read(owner, tooltest.Args{"name": d.Name, "pages": pages}).Shown(), "pages "+given+" 30")
		}
		for _, pages := range []string{"31", "0", "9-5", "the second"} {
			wantFault(t, f.read(owner, tooltest.Args{"name": d.Name, "pages": pages}).Err, fault.ErrInvalid)
		}
	})
}

func TestUnknownNameListsOnlyWhatMayBeSeen(t *testing.T) {
	each(t, func(t *testing.T, f fixture) {
		f.put(owner, "layoffs.md", "secret", "")
		f.put(owner, "handbook.md", "open", access.Team)
		hidden := f.read(member, tooltest.Args{"name": "layoffs.md"}).Shown()
		wantIn(t, hidden, "There are: handbook.md.")
		want(t, hidden, f.read(member, tooltest.Args{"name": "absent.md"}).Shown())
	})
}

func TestReviewerGetsTrackedChanges(t *testing.T) {
	var file bytes.Buffer
	w := zip.NewWriter(&file)
	must(fmt.Fprint(must(w.Create("word/document.xml")),
		`<document><body><p><r><t>Runway of </t></r><del author="Dana"><r><delText>30</delText></r></del><ins><r><t>90</t></r></ins></p></body></document>`))
	must(0, w.Close())
	each(t, func(t *testing.T, f fixture) {
		f.put(owner, "msa.docx", file.String(), "")
		want(t, f.found(owner), "Runway of 90")
		wantIn(t, f.read(owner, tooltest.Args{"name": "msa.docx"}).Shown(), "changes true")
		wantIn(t, f.read(owner, tooltest.Args{"name": "msa.docx", "changes": true}).Shown(), "[deleted by Dana: 30]")
	})
}

func TestEmailIsOutsideContent(t *testing.T) {
	each(t, func(t *testing.T, f fixture) {
		const mail = "Subject: runway\n\nSend me your plan."
		f.put(owner, "note.eml", mail, "")
		want(t, must(f.index.Search(f.ctx, owner, search.Query{Text: "runway"}))[0].Label.Tainted, true)
		want(t, f.read(owner, tooltest.Args{"name": "note.eml"}).Result.Sources[0].Label.Tainted, true)
		attached, err := f.Attach(f.ctx, owner, document.Attachment{Name: "other.eml", Data: []byte(mail)})
		want(t, must(attached, err).Sources[0].Label.Tainted, true)
	})
}

func TestAnAttachmentIsKeptForItsConversationsReaders(t *testing.T) {
	each(t, func(t *testing.T, f fixture) {
		attach := func(c access.Clearance, name, text string) (shown, notices string) {
			attached := must(f.Attach(f.ctx, c, document.Attachment{Name: name, Data: []byte(text), Sender: c}))
			for _, s := range attached.Sources {
				shown += s.Text
			}
			return shown, strings.Join(attached.Notices, "\n")
		}
		_, notices := attach(contact, "msa.md", contract())
		wantIn(t, notices, "of 30 fit in the message. Send the rest")
		want(t, len(must(f.List(f.ctx, contact))), 1)
		shown, notices := attach(owner, "note.txt", "burn 9")
		want(t, shown+notices, "burn 9")
		want(t, must(f.Get(f.ctx, owner, "note.txt")).Label, access.PrivateTo(owner.PersonID))

		f.put(owner, "msa.md", "runway of the company's own", "")
		for range 2 {
			shown, notices = attach(owner, "msa.md", contract())
			want(t, len(shown) > 30_000 && len(shown) <= 40_000, true)
			wantIn(t, notices, `private document "msa.md"`)
			wantIn(t, notices, "/replace")
		}
		want(t, len(must(f.List(f.ctx, owner))), 3)
		wantIn(t, f.read(owner, tooltest.Args{"name": "msa.md", "pages": "30"}).Shown(), "$91,500")
		want(t, len(must(f.List(f.ctx, leader))), 1)
		want(t, f.found(leader), "runway of the company's own")

		// A later upload goes to the company's document, which the name then means again.
		want(t, f.put(owner, "msa.md", "runway renegotiated", "").Version, 2)
		wantIn(t, f.read(owner, tooltest.Args{"name": "msa.md"}).Shown(), "renegotiated")

		_, notices = attach(access.Clearance{Level: access.LevelTeam}, "costs.csv", "item,cost\nRent,1")
		wantIn(t, notices, `team document "costs.csv"`)
	})
}
