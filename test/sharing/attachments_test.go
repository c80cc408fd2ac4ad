package sharing_test

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"image"
	"image/png"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/cabinet/cabinet/internal/app/apptest"
	"github.com/cabinet/cabinet/internal/channel/channeltest"
	"github.com/cabinet/cabinet/internal/llm/llmtest"
	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/store/people"
)

// attach sends a file with a message, and returns the whole stream.
func attach(as apptest.Client, session, name, content string) string {
	return as.Do("POST", "/chat/upload", apptest.Form{
		Fields: map[string]string{"message": "Have a look.", "session_id": session},
		Files:  []apptest.File{{Field: "files", Name: name, Data: []byte(content)}},
	}).Want(200).Body
}

// onTelegram starts the product with the owner on a fake Telegram, and returns how they speak there.
func onTelegram(t *testing.T, opts apptest.Options) (*apptest.Cabinet, channeltest.Service, func(channeltest.Said)) {
	telegram := channeltest.NewTelegram(t, "")
	facts := telegram.Facts()
	maps.Copy(facts.Settings, opts.Settings)
	opts.Settings, opts.Env = facts.Settings, facts.Env
	c := apptest.Start(t, opts)
	c.Do("PATCH", "/people/1", apptest.Object{"telegram_chat_id": facts.Owner}).Want(200)
	sent := 0
	return c, telegram, func(m channeltest.Said) {
		sent++
		m.N, m.From = sent, facts.Owner
		telegram.Say(c.URL, m)
	}
}

func TestAnAttachmentIsADocumentThatGoesWithItsConversation(t *testing.T) {
	apptest.Each(t, apptest.Options{}, func(t *testing.T, c *apptest.Cabinet) {
		_, teo := c.Join("Teo", access.RoleLeadership, people.Details{})
		c.Upload("plan.md", "The plan is to wait.").Want(200)
		for _, name := range []string{"offer.txt", "shared.txt", "twice.txt", "plan.md"} {
			attach(c.Client, "one", name, "The walrus in "+name)
		}
		attach(c.Client, "two", "twice.txt", "The walrus in twice.txt")
		holds(t, c.Get("/search?q=walrus&in=documents").Body, "offer.txt")
		holds(t, teo.Get("/documents").Body, "!offer.txt")
		if listed := c.Get("/documents").Body; strings.Count(listed, `"twice.txt"`) != 1 {
			t.Errorf("the same file is listed twice: %s", listed)
		}

		c.Do("PATCH", "/documents/shared.txt", apptest.Object{"visibility": "leadership"}).Want(200)
		c.Ask("one", "/replace")
		c.Do("DELETE", "/sessions/one", nil).Want(204)
		holds(t, c.Get("/documents").Body, "!offer.txt", "shared.txt", "twice.txt")
		holds(t, teo.Get("/documents/plan.md").Body, "walrus")
		holds(t, c.Get("/sessions/two/messages").Body, "Noted.")

		c.Do("DELETE", "/sessions/two", nil).Want(204)
		holds(t, c.Get("/documents").Body, "!twice.txt")
	})
}

func TestAnAttachmentIsOfferedAsTheNextVersion(t *testing.T) {
	apptest.Each(t, apptest.Options{}, func(t *testing.T, c *apptest.Cabinet) {
		_, sam := c.Join("Sam", access.RoleTeam, people.Details{})
		query := llmtest.Args{"sql": "SELECT revenue FROM forecast"}
		c.Upload("forecast.csv", "month,revenue\n2027-01,1111\n", "visibility", "team").Want(200)
		holds(t, attach(sam, "his", "forecast.csv", "month,revenue\n2027-01,3333\n"), "!/replace")

		holds(t, attach(c.Client, "mine", "forecast.csv", "month,revenue\n2027-01,2222\n"), "/replace", `"offers":[{`, "!(2)")
		holds(t, c.Get("/app/chat/mine").Body, "Make it the next version")
		holds(t, use(c, c.Client, "query_table", query), "revenue\n2222")

		holds(t, c.Ask("mine", "/replace").Text, "version 2", "Everyone")
		holds(t, c.Get("/app/chat/mine").Body, "!Make it the next version")
		holds(t, sam.Get("/documents/forecast.csv?id=1").Body, "2222")
		holds(t, c.Ask("mine", "/replace").Text, "No attachment")
	})
}

func TestAnOpenAIClientsAttachmentIsOfferedAsTheNextVersion(t *testing.T) {
	c := apptest.Start(t, apptest.Options{})
	c.Upload("prices.txt", "A seat costs $49.").Want(200)
	var messages []apptest.Object
	send := func(content any) string {
		var reply struct {
			Choices []struct{ Message apptest.Object }
		}
		messages = append(messages, apptest.Object{"role": "user", "content": content})
		c.Do("POST", "/v1/chat/completions", apptest.Object{"messages": messages}).Want(200).Into(&reply)
		messages = append(messages, reply.Choices[0].Message)
		return fmt.Sprint(reply.Choices[0].Message["content"])
	}
	data := "data:text/plain;base64," + base64.StdEncoding.EncodeToString([]byte("A seat costs $59."))
	holds(t, send([]apptest.Object{{"text": "Look."}, {"file": apptest.Object{"filename": "prices.txt", "file_data": data}}}), "/replace")
	holds(t, send("/replace"), "version 2")
	holds(t, c.Get("/documents/prices.txt").Body, "$59")
}

func TestALeaderIsAskedBeforeReplacingAColleaguesSharedFileFromChat(t *testing.T) {
	c, telegram, say := onTelegram(t, apptest.Options{})
	_, sam := c.Join("Sam", access.RoleTeam, people.Details{})
	sam.Upload("prices v1.txt", "A seat costs $49.", "visibility", "team").Want(200)
	say(channeltest.Said{Text: "New prices", FileName: "prices v2.txt", FileData: []byte("A seat costs $59.")})
	channeltest.Await(t, telegram, "/replace")
	say(channeltest.Said{Text: "/replace"})
	channeltest.Await(t, telegram, "Who should see")
	holds(t, sam.Get("/documents").Body, "prices v1.txt")
	say(channeltest.Said{Text: "/replace team"})
	channeltest.Await(t, telegram, "version 2")
	holds(t, sam.Get("/documents/prices v2.txt").Body, "$59")
}

func TestDeletedMeansGoneFromTheWorkspacesFiles(t *testing.T) {
	c := apptest.Start(t, apptest.Options{})
	c.Upload("pay.csv", "name,pay\nZEBRAFILE,91234\n").Want(200)
	c.SetScript(llmtest.Sequence(
		llmtest.Call("query_table", llmtest.Args{"sql": "SELECT * FROM pay WHERE name = 'ZEBRAFILE'"}),
		llmtest.Call("calculate", llmtest.Args{"expression": "zebrasum = 91234 * 2"}),
		llmtest.Call("consult_specialist", llmtest.Args{"specialist": "cfo", "query": "ZEBRACONSULT?"}),
		llmtest.Text("ZEBRAANSWER"),
	))
	c.Ask("gone", "ZEBRAQUESTION")
	attach(c.Client, "gone", "zebraname.txt", "ZEBRAATTACHMENT")
	c.Settle()
	c.Do("DELETE", "/sessions/gone", nil).Want(204)
	c.Do("DELETE", "/documents/pay.csv", nil).Want(200)

	err := filepath.WalkDir(c.Home, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() {
			return err
		}
		content, err := os.ReadFile(path)
		if at := bytes.Index(bytes.ToLower(content), []byte("zebra")); at >= 0 {
			t.Errorf("%s still holds %q", entry.Name(), content[max(0, at-80):min(len(content), at+80)])
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
}

func TestAPictureWithoutTextIsADocumentAndLeavesThePromptWithIt(t *testing.T) {
	c := apptest.Start(t, apptest.Options{})
	var blank bytes.Buffer
	if err := png.Encode(&blank, image.NewGray(image.Rect(0, 0, 40, 40))); err != nil {
		t.Fatal(err)
	}
	showsPicture := func() bool { return bytes.Contains(apptest.LastRequest(c).Body, []byte("image/png")) }
	attach(c.Client, "one", "sketch.png", blank.String())
	if !showsPicture() {
		t.Error("the model was not shown the picture")
	}
	holds(t, c.Get("/documents").Body, "sketch.png")
	c.Do("DELETE", "/documents/sketch.png", nil).Want(200)
	c.Ask("one", "Go on.")
	if showsPicture() {
		t.Error("the deleted picture is still in the prompt")
	}
}

func TestAContactsAttachmentIsTheirOwnDocumentAndTouchesNothingOfTheCompanys(t *testing.T) {
	apptest.Each(t, apptest.Options{}, func(t *testing.T, c *apptest.Cabinet) {
		contact, kim := c.Join("Kim", access.RoleContact, people.Details{})
		c.Upload("forecast.csv", "month,revenue\n2027-01,1111\n", "visibility", "team").Want(200)
		holds(t, attach(kim, "one", "forecast.csv", "month,revenue\n2027-01,7777\n"), "!/replace")
		holds(t, string(apptest.LastRequest(c).Body), "7777", "!1111")
		holds(t, attach(kim, "two", "forecast v2.csv", "month,revenue\n2027-01,8888\n"), "!/replace")
		holds(t, kim.Get("/app/chat/two").Body, "!Make it the next version")

		theirs, err := c.App.Documents.List(t.Context(), contact.Clearance())
		label := access.PrivateTo(contact.ID).Join(access.Outside())
		if err != nil || len(theirs) != 2 || theirs[0].Label != label {
			t.Fatalf("the contact's documents: %+v, %v", theirs, err)
		}
		kim.Do("PATCH", "/documents/forecast.csv", apptest.Object{"visibility": "team"}).Want(403)
		kim.Do("PUT", "/documents/forecast.csv/books", apptest.Object{"books": "actual"}).Want(403)
		kim.Do("POST", "/documents/forecast v2.csv/supersede", apptest.Object{"replaces": "forecast.csv"}).Want(403)
		holds(t, use(c, c.Client, "query_table", llmtest.Args{"sql": "SELECT revenue FROM forecast"}), "1111", "!7777")
		holds(t, c.Get("/documents").Body, "!v2")

		holds(t, kim.Get("/documents/forecast.csv/deletion").Body, "Have a look.")
		kim.Do("DELETE", "/documents/forecast.csv", nil).Want(200)
		kim.Do("DELETE", "/documents/forecast.csv?id=1", nil).Want(404)
		holds(t, kim.Get("/documents").Body, "forecast v2.csv", `!"forecast.csv"`)
		kim.Do("DELETE", "/sessions/two", nil).Want(204)
		holds(t, kim.Get("/documents").Body, "!forecast")
		holds(t, apptest.StoredText(c), "1111", "!7777", "!8888")
	})
}

func TestAFileSentAmongOutsidersIsItsSendersDocument(t *testing.T) {
	c, telegram, say := onTelegram(t, apptest.Options{})
	_, sam := c.Join("Sam", access.RoleTeam, people.Details{})
	c.Upload("prices v1.txt", "A seat costs $49.", "visibility", "team").Want(200)
	say(channeltest.Said{Room: "-100", Public: true, Text: "Look", FileName: "prices v2.txt", FileData: []byte("A seat costs $59.")})
	channeltest.Await(t, telegram, "Noted.")
	holds(t, fmt.Sprint(telegram.Sent()), "!prices v1")
	holds(t, string(apptest.LastRequest(c).Body), "$59", "!$49", "!prices v1")
	holds(t, sam.Get("/documents").Body, "!prices v2")
	c.Do("DELETE", "/documents/prices v2.txt", nil).Want(200)
	holds(t, apptest.StoredText(c), "!$59")
}
