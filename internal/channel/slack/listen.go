package slack

import (
	"context"
	"encoding/json"
	"io"
	"net/http"
	"net/url"
	"strings"
	"sync"

	sdk "github.com/slack-go/slack"
	"github.com/slack-go/slack/socketmode"

	"github.com/cabinet/cabinet/internal/channel"
)

func (b *bot) identity(ctx context.Context) (*sdk.AuthTestResponse, error) {
	if self := b.self.Load(); self != nil {
		return self, nil
	}
	self, err := b.api.AuthTestContext(ctx)
	if err == nil {
		b.self.Store(self)
	}
	return self, classify(err)
}

func (b *bot) Listen(ctx context.Context) error {
	if b.appToken+b.signingSecret == "" {
		return channel.Misconfigured("channels.slack.appToken",
			"The bot has no way to hear messages.",
			"Enter {setting} or a signing secret. A further agent's app needs its own.")
	}
	if _, err := b.identity(ctx); err != nil {
		return err
	}
	if b.appToken == "" {
		b.inbox.Ready(ctx)
		return nil
	}
	var running sync.WaitGroup
	defer running.Wait()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	socket, ended := socketmode.New(b.api), make(chan error, 1)
	running.Go(func() { ended <- socket.RunContext(ctx) })
	for {
		select {
		case err := <-ended:
			return classify(err)
		case e := <-socket.Events:
			if err := b.hear(ctx, socket, e); err != nil {
				return err
			}
		}
	}
}

func (b *bot) hear(ctx context.Context, socket *socketmode.Client, e socketmode.Event) error {
	if failed, ok := e.Data.(*sdk.ConnectionErrorEvent); ok {
		return classify(failed.ErrorObj)
	}
	if e.Type == socketmode.EventTypeHello {
		b.inbox.Ready(ctx)
	}
	if e.Request == nil || e.Request.EnvelopeID == "" {
		return nil
	}
	var p payload
	if json.Unmarshal(e.Request.Payload, &p) == nil {
		if err := b.receive(ctx, p); err != nil {
			return err
		}
	}
	return socket.AckCtx(ctx, e.Request.EnvelopeID, nil)
}

// ServeHTTP takes the Events API and button presses.
func (b *bot) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	verifier, err := sdk.NewSecretsVerifier(r.Header, b.signingSecret)
	var body []byte
	if err == nil {
		body, err = io.ReadAll(io.TeeReader(r.Body, &verifier))
	}
	if err != nil || b.signingSecret == "" || verifier.Ensure() != nil {
		http.Error(w, "The signature is wrong or too old.", http.StatusUnauthorized)
		return
	}
	if strings.HasPrefix(string(body), "payload=") {
		form, _ := url.ParseQuery(string(body)) // what cannot be read fails as JSON below
		body = []byte(form.Get("payload"))
	}
	var p payload
	switch {
	case !json.Valid(body):
		http.Error(w, "The event is not valid JSON.", http.StatusBadRequest)
	case json.Unmarshal(body, &p) != nil: // an event of another shape than a message's
	case p.Type == "url_verification":
		w.Header().Set("Content-Type", "application/json")
		_ = json.NewEncoder(w).Encode(map[string]string{"challenge": p.Challenge}) // Slack will ask again
	case b.receive(r.Context(), p) != nil:
		http.Error(w, "The event was not stored.", http.StatusServiceUnavailable)
	}
}

// Contact implements channel.Named.
func (b *bot) Contact(ctx context.Context) (channel.Contact, error) {
	self, err := b.identity(ctx)
	if err != nil || self.User == "" {
		return channel.Contact{}, err
	}
	return channel.Contact{Name: "@" + self.User}, nil
}
