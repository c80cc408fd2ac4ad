package provider_test

import (
	"bytes"
	"errors"
	"image"
	"image/png"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/cabinet/cabinet/internal/llm"
	"github.com/cabinet/cabinet/internal/llm/llmtest"
	"github.com/cabinet/cabinet/internal/platform/config"
	"github.com/cabinet/cabinet/internal/platform/db/dbtest"
)

const gemini, groq = "google/gemini-3.5-flash", "groq/openai/gpt-oss-120b"

// geminiQuota is Gemini's 429. It has no Retry-After header.
func geminiQuota(limit, quota string) llmtest.Reply {
	return llmtest.Reply{Status: 429, Body: `[{"error":{"code":429,"status":"RESOURCE_EXHAUSTED","message":
		"You exceeded your current quota, please check your plan and billing details.\n* Quota exceeded for metric: ` +
		`generativelanguage.googleapis.com/generate_content_free_tier_requests, limit: ` + limit + `, model: gemini","details":[
		{"@type":"type.googleapis.com/google.rpc.QuotaFailure","violations":[{"quotaId":"` + quota + `-FreeTier"}]},
		{"@type":"type.googleapis.com/google.rpc.RetryInfo","retryDelay":"41s"}]}}]`}
}

// patiently asks with a limit on waiting. The clock jumps whenever a wait has begun.
func (r *rig) patiently(limit time.Duration, req llm.Request) (said []string, took time.Duration, err error) {
	for name, account := range r.settings.Providers {
		account.IdleSeconds = 3600
		r.settings.Providers[name] = account
	}
	ctx := llm.WithPatience(r.t.Context(), llm.Patience{Limit: limit, OnWait: func(why string) func() {
		said = append(said, why)
		return func() {}
	}})
	start, done := r.clock.Now(), make(chan error)
	go func() {
		_, err := r.Complete(ctx, req, nil)
		done <- err
	}()
	for {
		select {
		case err := <-done:
			return said, r.clock.Since(start), err
		case <-time.After(time.Millisecond):
			r.clock.Advance(max(100*time.Millisecond, r.clock.Since(start)/100))
		}
	}
}

func TestEachRefusalGetsItsRemedy(t *testing.T) {
	for name, tt := range map[string]struct {
		model   string
		reply   llmtest.Reply
		want    string
		account bool
	}{
		"no quota":    {gemini, geminiQuota("0", "GenerateRequestsPerMinute"), "Turn on billing", true},
		"day's quota": {gemini, geminiQuota("20", "GenerateRequestsPerDay"), "for today", false},
		"bad key":     {gemini, llmtest.Fail(400, "Please pass a valid API key"), "rejected the API key", true},
		"expired key": {gemini, llmtest.Fail(400, "API key expired. Please renew the API key."), "rejected the API key", true},
		"long wait":   {sonnet, llmtest.Reply{Status: 429, RetryAfter: 5 * time.Minute}, "Try again in 5 minutes", false},
		"small plan": {groq, llmtest.Fail(413, "Request too large for model `x` in organization `o` service tier `on_demand` "+
			"on tokens per minute (TPM): Limit 8000, Requested 22307, please reduce your message size"), "tokens a minute", false},
		"no tools":    {"openrouter/a/b", llmtest.Fail(404, "No endpoints found that support tool use."), "does not support tools", false},
		"data policy": {"openrouter/a/b", llmtest.Fail(404, "No endpoints found matching your data policy"), "data policy", false},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, dbtest.SQLite(t), llmtest.Sequence(tt.reply))
			_, _, err := r.patiently(time.Minute, question(tt.model))
			if err == nil || !strings.Contains(err.Error(), tt.want) || r.calls() != 1 {
				t.Fatalf("%d calls, error %v", r.calls(), err)
			}
			if errors.Is(err, llm.ErrAccount) != tt.account || errors.Is(err, llm.ErrTooLong) || errors.Is(err, llm.ErrRefused) {
				t.Errorf("%v is of the wrong kind", err)
			}
		})
	}
}

func TestANamedWaitIsKept(t *testing.T) {
	for model, reply := range map[string]llmtest.Reply{
		sonnet: {Status: 429, RetryAfter: 35 * time.Second},
		gemini: geminiQuota("5", "GenerateRequestsPerMinute"),
	} {
		r := newRig(t, dbtest.SQLite(t), llmtest.Sequence(reply, llmtest.Text("OK.")))
		said, took, err := r.patiently(time.Minute, question(model))
		if err != nil || r.calls() != 2 || took < 35*time.Second || len(said) != 1 {
			t.Errorf("%s: %d calls in %v, said %q, error %v", model, r.calls(), took, said, err)
		}
	}
}

func TestAnOutageIsWaitedOut(t *testing.T) {
	for _, tt := range []struct {
		outage, limit time.Duration
		answered      bool
	}{{10 * time.Second, time.Minute, true}, {time.Hour, time.Minute, false}, {time.Hour, 6 * time.Hour, true}} {
		r := newRig(t, dbtest.SQLite(t), nil)
		back := r.clock.Now().Add(tt.outage)
		network := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, hr *http.Request) {
			if r.clock.Now().Before(back) {
				panic(http.ErrAbortHandler)
			}
			r.server.ServeHTTP(w, hr)
		}))
		defer network.Close()
		r.settings.Providers["anthropic"] = config.Provider{BaseURL: network.URL, APIKey: llmtest.Key}
		_, took, err := r.patiently(tt.limit, question(sonnet))
		if (err == nil) != tt.answered || took < min(tt.outage, tt.limit) {
			t.Errorf("%+v: after %v, error %v", tt, took, err)
		}
	}
}

func TestAModelThatStallsRests(t *testing.T) {
	for _, model := range everyProvider {
		r := newRig(t, dbtest.SQLite(t), llmtest.Sequence(llmtest.Reply{Text: "Two words", Stall: true}))
		r.settings.DefaultModel = model
		_, err := r.Complete(t.Context(), question(model), func(d llm.Delta) {
			r.watch(d)
			if r.shown == "Two words" {
				r.clock.Advance(10 * time.Minute)
			}
		})
		if r.calls() != 2 || !strings.Contains(err.Error(), "silent") || r.Statuses()[0].RestingUntil.IsZero() {
			t.Errorf("%s: %d calls, error %v", model, r.calls(), err)
		}
	}
}

func TestStoredPicturesNeverSpoilARequest(t *testing.T) {
	picture := func(width int) llm.Block {
		var data bytes.Buffer
		_ = png.Encode(&data, image.NewGray(image.Rect(0, 0, width, 1)))
		return llm.Block{Type: llm.ImageBlock, MediaType: "image/png", Data: data.Bytes()}
	}
	r := newRig(t, dbtest.SQLite(t), nil) // the server fails the test if it must refuse one
	for _, tt := range []struct{ width, small, leftOut int }{{8001, 0, 1}, {2001, 19, 0}, {2001, 20, 1}, {10, 101, 2}} {
		req := question(sonnet)
		req.Messages[0].Blocks = append(slices.Repeat([]llm.Block{picture(10)}, tt.small), picture(tt.width))
		r.ask(&req)
		if got := strings.Count(r.last().Prompt(), "left out"); got != tt.leftOut {
			t.Errorf("%+v: %d were left out", tt, got)
		}
	}
}
