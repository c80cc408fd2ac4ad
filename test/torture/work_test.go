//go:build linux

package torture

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/cabinet/cabinet/internal/app/apptest"
	"github.com/cabinet/cabinet/internal/channel/channeltest"
	"github.com/cabinet/cabinet/internal/llm/llmtest"
	"github.com/cabinet/cabinet/test/rig"
)

const secret = "hook-secret"

const diamond = `
title: Diamond
description: Two steps side by side, and one after both.
section: Risk, Legal & Crisis
steps:
  - {id: left, title: Left, agent: cfo, prompt: Look left.}
  - {id: right, title: Right, agent: coo, prompt: Look right.}
  - {id: both, title: Both, agent: cso, needs: [left, right], prompt: Compare.}
document: Sum it up.
`

// A marker names one piece of work, in letters only so that no figure check adds to its answer.
var marker = regexp.MustCompile(`\b(chat|consult|hook|job|effect)_[a-j]+\b`)

func mark(kind string, round int) string {
	return kind + "_" + strings.Map(func(digit rune) rune { return digit - '0' + 'a' }, fmt.Sprint(round))
}

// play answers each marker by name. Until the calm, one reply in eight fails, stalls or is cut.
func (c *cluster) play(r llmtest.Request) llmtest.Reply {
	c.step()
	c.model.Forget()
	last := r.Messages[len(r.Messages)-1]
	said := last.Blocks[len(last.Blocks)-1].Text
	name := marker.FindString(said)
	reply := llmtest.Text("Answer to " + name + ".")
	switch {
	case apptest.Fast(r):
		reply = llmtest.Text("Nothing.")
	case said != name || len(r.Results()) > 0 || !r.HasTool("consult_specialist"):
	case strings.HasPrefix(name, "effect"):
		// Each run of this command leaves one more file.
		reply = llmtest.Call("shell_exec", llmtest.Args{"command": "cp --backup=numbered original " + name})
	case strings.HasPrefix(name, "consult"):
		reply = llmtest.Call("consult_specialist", llmtest.Args{"specialist": "cfo", "query": name}).
			And("consult_specialist", llmtest.Args{"specialist": "gc", "query": name})
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if mishap := c.mishaps.IntN(40); !c.calm && mishap < 2 {
		return llmtest.Fail(529, "Overloaded")
	} else if !c.calm {
		reply.Cut, reply.Stall = mishap == 2 || mishap == 3, mishap == 4
	}
	c.answered++
	return reply
}

func (c *cluster) step() {
	select {
	case c.progress <- struct{}{}:
	default:
	}
}

// send makes a request of any replica.
func (c *cluster) send(method, path string, body, reply any) error {
	c.mu.Lock()
	url := c.servers[rand.IntN(len(c.servers))].URL
	c.mu.Unlock()
	data, _ := json.Marshal(body)
	req, err := http.NewRequest(method, url+path, bytes.NewReader(data))
	if err != nil {
		return err
	}
	req.Header = http.Header{"Authorization": {"Bearer " + rig.Token}, "Content-Type": {"application/json"}, "X-Telegram-Bot-Api-Secret-Token": {secret}}
	resp, err := (&http.Client{Timeout: time.Minute}).Do(req)
	if err != nil {
		return err
	}
	defer resp.Body.Close()
	if data, err = io.ReadAll(resp.Body); err == nil && resp.StatusCode >= 300 {
		return fmt.Errorf("%s: %s: %s", path, resp.Status, data)
	}
	if err != nil || reply == nil {
		return err
	}
	return json.Unmarshal(data, reply)
}

func (c *cluster) post(path string, body, reply any) error {
	return c.send(http.MethodPost, path, body, reply)
}

func (c *cluster) accept(kind, name string, err error) {
	if err == nil {
		c.step()
		c.mu.Lock()
		defer c.mu.Unlock()
		c.accepted[kind] = append(c.accepted[kind], name)
	}
}

// submit starts one round's work, and does not wait for it.
func (c *cluster) submit(round int) {
	chat := func(kind, session string) {
		name := mark(kind, round)
		c.accept("message", name, c.post("/chat/background", apptest.Object{"message": name, "session_id": session}, nil))
	}
	work := []func(){
		func() { chat("consult", fmt.Sprint("talk", round/8)) },
		func() { chat("effect", fmt.Sprint("act", round/8)) },
		func() {
			name := mark("job", round)
			c.accept("job", name, c.post("/scheduled", apptest.Object{"intent_text": name, "run_at": time.Now().Add(2 * time.Second).Format(time.RFC3339)}, nil))
		},
		func() {
			var run apptest.Object
			err := c.post("/workflows/diamond/runs?stream=false", apptest.Object{}, &run)
			c.accept("run", fmt.Sprint(run["run_id"]), err)
		},
	}
	c.busy.Go(work[round%len(work)])
	c.busy.Go(func() { chat("chat", fmt.Sprint("talk", round/8)) })
	c.busy.Go(c.approve)
	c.busy.Go(func() {
		// Telegram delivers an update again until it is acknowledged, and sometimes after that.
		name := mark("hook", round)
		update := c.telegram.Update(channeltest.Said{N: round, From: c.telegram.Facts().Owner, Text: name})
		for tries, wanted := 0, 1+round%2; wanted > 0 && tries < 100; tries++ {
			if err := c.post("/webhook/telegram", update, nil); err != nil {
				time.Sleep(100 * time.Millisecond)
			} else if wanted--; wanted == 0 {
				c.accept("message", name, nil)
			}
		}
	})
}

// approve approves whatever is held, twice at once.
func (c *cluster) approve() {
	var list struct{ Approvals []apptest.Object }
	_ = c.send(http.MethodGet, "/approvals", nil, &list) // the next round tries again
	for _, held := range slices.Concat(list.Approvals, list.Approvals) {
		c.busy.Go(func() {
			id := fmt.Sprint(held["id"])
			c.accept("approval", id, c.post("/approvals/"+id, apptest.Object{"decision": "approve"}, nil))
		})
	}
}
