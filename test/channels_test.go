package test

import (
	"fmt"
	"maps"
	"net/http"
	"os"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/cabinet/cabinet/internal/app/apptest"
	"github.com/cabinet/cabinet/internal/channel/channeltest"
	"github.com/cabinet/cabinet/internal/llm/llmtest"
	"github.com/cabinet/cabinet/internal/platform/db/dbtest"
)

func TestEveryChannelAnswersOnceWhatItAcknowledgedBeforeAKill(t *testing.T) {
	for name, start := range channeltest.Services() {
		for _, moment := range []string{"at once", "during the model's call"} {
			t.Run(name+"/"+moment, func(t *testing.T) {
				service := start(t)
				facts := service.Facts()
				var killed, asked atomic.Bool
				p := install(t, func(r llmtest.Request) llmtest.Reply {
					if apptest.Fast(r) {
						return llmtest.Text("Nothing.")
					}
					stall := !killed.Load()
					asked.Store(true)
					return llmtest.Reply{Text: channeltest.Echo(r).Text, Stall: stall}
				}, facts.Setup(), facts.Env...).serve()
				first := channeltest.Said{N: 1, From: facts.Owner, Text: "ping1"}
				service.Say(p.URL, first)
				if moment != "at once" {
					apptest.Until(t, "the model's call", asked.Load)
				}
				p.server.Kill()
				killed.Store(true)
				p.serve()
				channeltest.Await(t, service, "Heard ping1")
				service.Say(p.URL, first)
				service.Say(p.URL, channeltest.Said{N: 2, From: facts.Owner, Text: "ping2"})
				channeltest.Await(t, service, "Heard ping2")
				if sent := service.Sent(); len(sent) != 2 {
					t.Errorf("sent %+v, want one answer to each", sent)
				}
			})
		}
	}
}

func TestOneReplicaHoldsTheChannelsAndAnotherTakesThemOver(t *testing.T) {
	telegram, slack, discord := channeltest.NewTelegram(t, ""), channeltest.NewSlack(t, ""), channeltest.NewDiscord(t)
	services := []channeltest.Service{telegram, slack, discord}
	settings, env := map[string]any{}, []string{"DATABASE_URL=" + dbtest.PostgresURL(t)}
	for _, s := range services {
		maps.Copy(settings, s.Facts().Setup())
		env = append(env, s.Facts().Env...)
	}
	first := install(t, channeltest.Echo, settings, env...).serve()
	ask := func(n int, text string) {
		for _, s := range services {
			s.Say("", channeltest.Said{N: n, From: s.Facts().Owner, Text: text})
			channeltest.Await(t, s, "Heard "+text)
		}
	}
	connections := func() string {
		signs := slices.Concat(slack.Signs(), discord.Signs())
		return strings.Join(slices.DeleteFunc(signs, func(sign string) bool { return strings.Contains(sign, " ") }), " ")
	}
	ask(1, "ping1")
	second, err := first.Serve(t.Output())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(second.Kill)
	ask(2, "ping2")
	apptest.Until(t, "one poller", func() bool { return telegram.Polls() == 1 })
	if got := connections(); got != "connected identify" {
		t.Errorf("with two replicas the services saw %q", got)
	}
	if err := first.server.Signal(os.Interrupt); err != nil {
		t.Skip("this system cannot interrupt a process")
	}
	apptest.Until(t, "the other replica to connect", func() bool { return connections() == "connected connected identify resume" })
	ask(3, "ping3")
	for _, s := range services {
		if sent := s.Sent(); len(sent) != 3 {
			t.Errorf("%s was sent %+v, want three answers", s.Facts().Channel, sent)
		}
	}
}

func TestAKillDuringASendRepeatsNothingAndTellsTheOwner(t *testing.T) {
	fake := channeltest.NewTelegram(t, "")
	facts := fake.Facts()
	p := install(t, channeltest.Echo, facts.Settings, facts.Env...).serve()
	fake.Say(p.URL, channeltest.Said{N: 1, From: "41", Text: p.run("pair")})
	channeltest.Await(t, fake, "Paired")
	fake.Plan(channeltest.Stalled)
	fake.Say(p.URL, channeltest.Said{N: 2, From: "41", Text: "ping1"})
	channeltest.Await(t, fake, "Heard ping1")
	p.crash()
	apptest.Until(t, "the owner's notice", func() bool { return strings.Contains(p.Get("/notices").Body, "may not have arrived") })
	if n := channeltest.Count(fake, "Heard ping1"); n != 1 {
		t.Errorf("the answer arrived %d times", n)
	}
}

func TestAKillWhileAnUpdateIsMailedSendsEachInvestorOne(t *testing.T) {
	mail := channeltest.NewMail(t, nil)
	facts := mail.Facts()
	p := install(t, channeltest.Echo, facts.Setup(), facts.Env...).serve()
	investors := []string{"ana@fund.example", "bo@fund.example", "cy@fund.example"}
	for _, address := range investors {
		p.Do(http.MethodPost, "/people", apptest.Object{"full_name": address[:2], "email": address, "kind": "contact"}).Want(http.StatusCreated)
	}
	made := p.Do(http.MethodPost, "/deliverables", apptest.Object{"content": "# October update\n\nA good month."}).Object()
	sendings := fmt.Sprint("/deliverables/", made["id"], "/sendings")
	prepared := p.Do(http.MethodPost, sendings, apptest.Object{"to": investors, "format": "md"}).Object()
	approve := fmt.Sprint(sendings, "/", prepared["id"], "/approve")

	mail.Plan(channeltest.Stalled) // the first mail arrives, and the server never says so
	p.Do(http.MethodPost, approve, nil).Want(http.StatusOK)
	channeltest.Await(t, mail, "A good month.")
	p.crash()
	p.Do(http.MethodPost, approve, nil).Want(http.StatusOK)
	apptest.Until(t, "a record of every mail", func() bool {
		record := p.Get(sendings).Body
		return strings.Contains(record, `"status":"unknown"`) && !strings.Contains(record, `"pending"`) && !strings.Contains(record, `"sending"`)
	})
	var got []string
	for _, m := range mail.Sent() {
		if strings.Contains(m.Text, "A good month.") && m.To != facts.Owner {
			got = append(got, m.To)
		}
	}
	slices.Sort(got)
	if !slices.Equal(got, investors) {
		t.Errorf("the update went to %v", got)
	}
}
