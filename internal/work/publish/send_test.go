package publish_test

import (
	"bytes"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/cabinet/cabinet/internal/app/apptest"
	"github.com/cabinet/cabinet/internal/channel/channeltest"
	"github.com/cabinet/cabinet/internal/gateway/api"
	"github.com/cabinet/cabinet/internal/llm/llmtest"
	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/store/people"
)

// withInvestors connects a mailbox, and puts two contacts on a list.
func withInvestors(t *testing.T, opts apptest.Options) (*channeltest.Chat, *channeltest.Mail) {
	mail := channeltest.NewMail(t, nil)
	c := channeltest.Connect(t, mail, opts)
	for _, name := range []string{"ana", "bo", "cy"} {
		c.Join(name, access.RoleContact, people.Details{Email: name + "@fund.example"})
	}
	list := apptest.Object{"name": "Investors", "members": []string{"ana", "bo@fund.example", "Ana"}}
	c.Do(http.MethodPost, "/contact-lists", list).Want(http.StatusOK)
	return c, mail
}

func toInvestors(mail *channeltest.Mail) []channeltest.Sent {
	return slices.DeleteFunc(mail.Sent(), func(m channeltest.Sent) bool { return !strings.HasSuffix(m.To, "@fund.example") })
}

func TestOneApprovalSendsTheApprovedVersionToEachInvestorOnce(t *testing.T) {
	c, mail := withInvestors(t, apptest.Options{})
	route := create(c.Client, apptest.Object{"content": "# October update\n\nA good month.\n\n## Detail\n\nThe approved text."})
	order := llmtest.Args{"id": strings.TrimPrefix(route, "/deliverables/"), "to": []string{"the investors"}, "format": "html"}
	c.SetScript(llmtest.Sequence(llmtest.Call("send_deliverable", order), llmtest.Text("It waits for you."), llmtest.Text("Done.")))
	held := c.Ask("s", "Send the update to the investors.").Of("approval")
	apptest.Holds(t, fmt.Sprint(held), "october-update-v1.html", "ana@fund.example", "bo@fund.example", "!cy@")
	apptest.Holds(t, c.Get("/app/chat/s").Body, "bo@fund.example", "See the file")

	call(c.Client, http.MethodPut, route, apptest.Object{"content": "# October update\n\nA later text."})
	c.Do(http.MethodPost, "/contact-lists", apptest.Object{"name": "investors", "members": []string{"cy"}}).Want(http.StatusOK)
	if len(held) != 1 || len(toInvestors(mail)) != 0 {
		t.Fatalf("held %v, and sent %v", held, mail.Sent())
	}
	mail.Plan(channeltest.Dropped) // the first mail arrives, and Cabinet never learns that
	c.Do(http.MethodPost, fmt.Sprint("/approvals/", held[0]["id"]), apptest.Object{"decision": "approve"}).Want(http.StatusOK)
	apptest.Until(t, "the first mail", func() bool { return len(toInvestors(mail)) > 0 })
	c.Restart()
	c.PassTime("both mails", func() bool {
		record := c.Get(route + "/sendings").Body
		return strings.Contains(record, `"status":"unknown"`) && !strings.Contains(record, `"pending"`) && !strings.Contains(record, `"sending"`)
	})

	sent := toInvestors(mail)
	if len(sent) != 2 || sent[0].To == sent[1].To {
		t.Fatalf("sent %d mails: %+v", len(sent), sent)
	}
	for _, m := range sent {
		apptest.Holds(t, m.Text+m.FileName+string(m.FileData), "A good month.", "october-update-v1.html", "The approved text.", "!later text")
	}
	apptest.Holds(t, c.Get(route+"/sendings").Body, `"list":"Investors"`, `"version":1`, "ana@fund.example", "bo@fund.example")
}

func TestEachRecipientGetsALinkOfTheirOwnAndApprovingTwiceSendsOnce(t *testing.T) {
	c, mail := withInvestors(t, apptest.Options{Settings: map[string]any{"gateway.publicUrl": "https://cabinet.example"}})
	route := create(c.Client, apptest.Object{"content": "# October update\n\nA good month."})
	stranger := c.Do(http.MethodPost, route+"/sendings", apptest.Object{"to": []string{"dee@else.example"}})
	apptest.Holds(t, stranger.Want(http.StatusNotFound).Body, "Investors (2 people)")
	var prepared api.Sending
	c.Do(http.MethodPost, route+"/sendings", apptest.Object{"to": []string{"Investors", "ana"}, "format": "link"}).Into(&prepared)
	apptest.Holds(t, c.Get("/app"+route+"/sendings/"+prepared.ID).Body, "ana@fund.example", "bo@fund.example", "Approve and send")
	for range 2 {
		c.Do(http.MethodPost, route+"/sendings/"+prepared.ID+"/approve", nil).Want(http.StatusOK)
	}
	c.Quiet()
	var paths []string
	for _, m := range toInvestors(mail) {
		path := regexp.MustCompile(`https://cabinet.example(/shared/\w+)`).FindStringSubmatch(m.Text)[1]
		apptest.Holds(t, apptest.Client{T: t, URL: c.URL}.Get(path).Body, "A good month.")
		paths = append(paths, path)
	}
	if len(paths) != 2 || paths[0] == paths[1] {
		t.Errorf("the links are %v", paths)
	}
}

func TestAChannelGetsALongDocumentAsASummaryAndAFile(t *testing.T) {
	pack := "# Pack\n\nThe quarter in short.\n\n## Detail\n\n" + strings.Repeat("The long middle. ", 100)
	script := func(r llmtest.Request) llmtest.Reply {
		switch {
		case strings.Contains(r.Prompt(), "<task name="):
			return llmtest.Text(pack)
		case len(r.Results()) == 0:
			return llmtest.Call("run_workflow", llmtest.Args{"name": "job", "inputs": llmtest.Args{"topic": "all"}})
		}
		return llmtest.Text("Started.")
	}
	files := map[string]string{"workflows/job.yaml": "inputs: [{name: topic}]\nsteps: [{id: work, prompt: Write.}]"}
	for _, name := range []string{"telegram", "slack", "discord"} {
		t.Run(name, func(t *testing.T) {
			service := channeltest.Services()[name](t)
			c := channeltest.Connect(t, service, apptest.Options{Script: script, Files: files})
			c.Say(channeltest.Said{Text: "Write the pack."})
			apptest.Holds(t, c.Await("The quarter in short.").Text, "/app/deliverables/", "!long middle")
			apptest.Until(t, "the file", func() bool {
				return slices.ContainsFunc(service.Sent(), func(m channeltest.Sent) bool {
					return m.FileName == "job-v1.pdf" && bytes.HasPrefix(m.FileData, []byte("%PDF-"))
				})
			})
		})
	}
}
