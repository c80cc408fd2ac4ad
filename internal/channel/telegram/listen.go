package telegram

import (
	"bytes"
	"context"
	"crypto/subtle"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"time"

	tg "github.com/go-telegram/bot"
	"github.com/go-telegram/bot/models"

	"github.com/cabinet/cabinet/internal/channel"
)

var sendableSecret = regexp.MustCompile(`^[A-Za-z0-9_-]{1,256}$`)

func (b *bot) identity(ctx context.Context) (*models.User, error) {
	if self := b.self.Load(); self != nil {
		return self, nil
	}
	self, err := b.api.GetMe(ctx)
	if err == nil {
		b.self.Store(self)
	}
	return self, classify(err)
}

// Listen polls. The library's own poller confirms updates before they are handled, so it would lose them in a crash.
func (b *bot) Listen(ctx context.Context) error {
	if b.WebhookSecret != "" && !sendableSecret.MatchString(b.WebhookSecret) {
		return channel.Misconfigured("channels.telegram.webhookSecret",
			"{setting} must be 1 to 256 of A-Z, a-z, 0-9, _ and -.",
			"Until it is, every update is refused.")
	}
	if _, err := b.identity(ctx); err != nil {
		return err
	}
	if b.WebhookSecret != "" {
		if hook, err := b.api.GetWebhookInfo(ctx); err == nil && hook.URL == "" {
			return channel.Misconfigured("channels.telegram.webhookSecret",
				"Nothing arrives, because no webhook is registered for this bot.",
				"Register it as the manual shows, or remove {setting} to poll.").Notice
		}
		b.inbox.Ready(ctx)
		return nil
	}
	var offset int64
	for wait := 0; ; wait = 50 { // the first poll returns at once, and so shows whether polling works
		began := time.Now()
		updates, err := b.poll(ctx, offset, wait)
		if err != nil {
			return err
		}
		if wait == 0 {
			b.inbox.Ready(ctx)
		}
		for _, raw := range updates {
			var update models.Update
			if json.Unmarshal(raw, &update) == nil { // one that cannot be read is passed over, by its id
				if err := b.receive(ctx, &update); err != nil {
					return err
				}
			}
			var head struct {
				ID int64 `json:"update_id"`
			}
			if err := json.Unmarshal(raw, &head); err != nil {
				return err
			}
			offset = head.ID + 1
		}
		if len(updates) == 0 {
			offset = 0 // all is confirmed, and after a quiet week ids may begin lower
			select {   // a proxy may not hold the request open
			case <-ctx.Done():
			case <-time.After(min(time.Duration(wait)*time.Second, 200*time.Millisecond) - time.Since(began)):
			}
		}
	}
}

func (b *bot) poll(ctx context.Context, offset int64, wait int) ([]json.RawMessage, error) {
	body := fmt.Appendf(nil, `{"offset":%d,"timeout":%d,"allowed_updates":["message","callback_query"]}`, offset, wait)
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, b.APIURL+"/bot"+b.api.Token()+"/getUpdates", bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	req.Header.Set("Content-Type", "application/json")
	resp, err := b.http.Do(req)
	if err != nil {
		return nil, err
	}
	defer resp.Body.Close()
	var answer struct {
		OK          bool
		Result      []json.RawMessage
		Description string
		Parameters  struct {
			RetryAfter int `json:"retry_after"`
		}
	}
	switch err := json.NewDecoder(resp.Body).Decode(&answer); {
	case err == nil && answer.OK:
		return answer.Result, nil
	case resp.StatusCode == http.StatusUnauthorized:
		return nil, errToken()
	case resp.StatusCode == http.StatusConflict && bytes.Contains([]byte(answer.Description), []byte("webhook is active")):
		_, err := b.api.DeleteWebhook(ctx, &tg.DeleteWebhookParams{})
		return nil, classify(err)
	case resp.StatusCode == http.StatusConflict:
		return nil, errors.New("another program is polling with this bot's token: stop it, or give Cabinet a bot of its own")
	}
	return nil, channel.Delay{Cause: errUnwell, After: time.Duration(answer.Parameters.RetryAfter) * time.Second}
}

// ServeHTTP is the webhook. Without a secret that Telegram can send, only a guess could match, so nothing does.
func (b *bot) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	given := r.Header.Get("X-Telegram-Bot-Api-Secret-Token")
	var update models.Update
	switch {
	case !sendableSecret.MatchString(b.WebhookSecret) || subtle.ConstantTimeCompare([]byte(given), []byte(b.WebhookSecret)) != 1:
		http.Error(w, "The secret token is wrong.", http.StatusUnauthorized)
	case json.NewDecoder(r.Body).Decode(&update) != nil:
		http.Error(w, "The update is not valid JSON.", http.StatusBadRequest)
	case b.receive(r.Context(), &update) != nil:
		http.Error(w, "The update was not stored.", http.StatusServiceUnavailable)
	default:
		w.Header().Set("Content-Type", "application/json")
		_, _ = w.Write([]byte(`{"ok":true}`)) // it is stored, so a repeat does no harm
	}
}
