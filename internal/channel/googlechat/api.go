package googlechat

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"strconv"
	"strings"
	"time"

	"golang.org/x/oauth2"
	"golang.org/x/oauth2/google"

	"github.com/cabinet/cabinet/internal/channel"
	"github.com/cabinet/cabinet/internal/platform/jsonvalue"
)

const (
	botScope   = "https://www.googleapis.com/auth/chat.bot"
	cloudScope = "https://www.googleapis.com/auth/cloud-platform"
)

// credentials returns the app's tokens: from its key file, by impersonation, or the machine's own.
func (b *bot) credentials() (oauth2.TokenSource, error) {
	// A source keeps its context for every later token.
	ctx := context.WithValue(context.Background(), oauth2.HTTPClient, &http.Client{Timeout: 10 * time.Second})
	if b.ServiceAccountFile != "" {
		data, err := os.ReadFile(b.ServiceAccountFile)
		if err != nil {
			return nil, channel.Misconfigured("channels.googlechat.serviceAccountFile",
				"The key file "+b.ServiceAccountFile+" cannot be read.",
				"Correct {setting}.")
		}
		key, err := google.JWTConfigFromJSON(data, botScope)
		if err != nil {
			return nil, channel.Refuse("%s is not a service account's key. Create a JSON key for it in the Google Cloud console.", b.ServiceAccountFile)
		}
		return key.TokenSource(ctx), nil
	}
	find, scope := b.Ambient, botScope
	if find == nil {
		find = google.DefaultTokenSource
	}
	if b.ServiceAccountEmail != "" {
		scope = cloudScope
	}
	own, err := find(ctx, scope)
	if err != nil {
		return nil, channel.Misconfigured("channels.googlechat.serviceAccountFile",
			"This machine has no Google credentials.",
			"Enter {setting}, or sign the machine in with gcloud.")
	} else if b.ServiceAccountEmail == "" {
		return own, nil
	}
	address := b.host("iamcredentials") + "/v1/projects/-/serviceAccounts/" + url.PathEscape(b.ServiceAccountEmail) + ":generateAccessToken"
	return oauth2.ReuseTokenSource(nil, impersonator{oauth2.NewClient(ctx, own), address}), nil
}

// An impersonator trades the machine's credentials for a service account's token.
type impersonator struct {
	client  *http.Client
	address string
}

func (i impersonator) Token() (*oauth2.Token, error) {
	resp, err := i.client.Post(i.address, "application/json", bytes.NewReader([]byte(`{"scope":["`+botScope+`"]}`)))
	if err != nil {
		return nil, err
	}
	var granted struct {
		AccessToken string
		ExpireTime  time.Time
	}
	err = read(resp, &granted, "Give this machine's identity the role Service Account Token Creator on the app's service account.")
	return &oauth2.Token{AccessToken: granted.AccessToken, Expiry: granted.ExpireTime}, err
}

// token returns an access token. After a failure the credentials are read afresh.
func (b *bot) token() (token *oauth2.Token, err error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.tokens == nil {
		if b.tokens, err = b.credentials(); err != nil {
			return nil, err
		}
	}
	if token, err = b.tokens.Token(); err == nil {
		return token, nil
	}
	b.tokens = nil
	if refusal, ok := errors.AsType[channel.Refusal](err); ok {
		return nil, refusal
	} else if no, ok := errors.AsType[*oauth2.RetrieveError](err); ok && no.Response.StatusCode < http.StatusTooManyRequests {
		return nil, channel.Refuse("Google refuses the app's credentials (status %d). Check that its key still exists, and that this machine's clock is right.", no.Response.StatusCode)
	}
	return nil, channel.Delay{Cause: fmt.Errorf("signing in to Google failed: %w", err)}
}

func (b *bot) request(ctx context.Context, method, path string, body object) (*http.Request, error) {
	token, err := b.token()
	if err != nil {
		return nil, err
	}
	var content string
	if body != nil {
		if content, err = jsonvalue.Encode(body); err != nil {
			return nil, err
		}
	}
	req, err := http.NewRequestWithContext(ctx, method, b.APIURL+"/v1/"+path, strings.NewReader(content))
	if err == nil {
		req.Header.Set("Content-Type", "application/json")
		token.SetAuthHeader(req)
	}
	return req, err
}

func (b *bot) call(ctx context.Context, method, path string, body object, into any) error {
	req, err := b.request(ctx, method, path, body)
	if err != nil {
		return err
	}
	resp, err := b.http.Do(req)
	if err != nil {
		return err
	}
	if resp.StatusCode == http.StatusUnauthorized {
		b.mu.Lock()
		b.tokens = nil
		b.mu.Unlock()
	}
	return read(resp, into, "Check that the Chat API is enabled and configured in the service account's project, and that the app is in that chat.")
}

// read decodes an answer of Google's, or says whether its error is worth another try.
func read(resp *http.Response, into any, remedy string) error {
	defer resp.Body.Close()
	body := json.NewDecoder(io.LimitReader(resp.Body, 2<<20))
	if resp.StatusCode == http.StatusOK {
		return body.Decode(into)
	}
	var failure struct{ Error struct{ Message string } }
	_ = body.Decode(&failure) // a proxy's error has no message
	if code := resp.StatusCode; code == http.StatusTooManyRequests || code == http.StatusUnauthorized || code >= http.StatusInternalServerError {
		seconds, _ := strconv.Atoi(resp.Header.Get("Retry-After"))
		return channel.Delay{Cause: fmt.Errorf("status %d from Google: %s", code, failure.Error.Message), After: time.Duration(seconds) * time.Second}
	}
	return channel.Refuse("Google says: %d %s %s", resp.StatusCode, failure.Error.Message, remedy)
}
