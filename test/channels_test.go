package test

import (
	"sync/atomic"
	"testing"

	"github.com/cabinet/cabinet/internal/app/apptest"
	"github.com/cabinet/cabinet/internal/channel/channeltest"
	"github.com/cabinet/cabinet/internal/llm/llmtest"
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
