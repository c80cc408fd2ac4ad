package drive

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/oauth2"
	"golang.org/x/oauth2/jwt"

	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/text/extract"
	"github.com/cabinet/cabinet/internal/work/sync/feed"
)

const service = "Google Drive"

// An api calls Drive as a service account. It uses the given key and no other credential.
type api struct {
	base    string
	account *jwt.Config
	token   *oauth2.Token
}

func newAPI(setup feed.Setup) (*api, error) {
	text := []byte(strings.TrimSpace(setup.Key))
	if len(text) > 0 && text[0] != '{' {
		file := string(text)
		if !filepath.IsAbs(file) {
			file = filepath.Join(setup.Home, file)
		}
		text, _ = os.ReadFile(file) // no key is reported below, without repeating what may be a secret
	}
	var key struct {
		Email      string `json:"client_email"`
		PrivateKey string `json:"private_key"`
		KeyID      string `json:"private_key_id"`
		TokenURL   string `json:"token_uri"`
	}
	if json.Unmarshal(text, &key) != nil || key.Email == "" || !strings.Contains(key.PrivateKey, "PRIVATE KEY") {
		return nil, fault.Invalid("The key is not a service account's. " +
			"Give all of the JSON file that Google Cloud made for it, or that file's path on the server.")
	}
	return &api{
		base: cmp.Or(setup.BaseURL, "https://www.googleapis.com"),
		account: &jwt.Config{
			Email:        key.Email,
			PrivateKey:   []byte(key.PrivateKey),
			PrivateKeyID: key.KeyID,
			TokenURL:     cmp.Or(key.TokenURL, "https://oauth2.googleapis.com/token"),
			Scopes:       []string{"https://www.googleapis.com/auth/drive.readonly"},
		},
	}, nil
}

var errKey = fault.Forbidden("Google refused the service account's key. It may have been deleted or damaged, " +
	"or the server's clock may be wrong. Make a new key in Google Cloud, and give that.")

func (a *api) signIn(ctx context.Context) error {
	if a.token.Valid() {
		return nil
	}
	ctx = context.WithValue(ctx, oauth2.HTTPClient, &http.Client{Timeout: feed.Patience})
	token, err := a.account.TokenSource(ctx).Token()
	refusal, isRefusal := errors.AsType[*oauth2.RetrieveError](err)
	switch {
	case err == nil:
		a.token = token
		return nil
	case isRefusal && refusal.Response.StatusCode == http.StatusTooManyRequests:
		return feed.Busy{Service: service, Wait: feed.RetryAfter(refusal.Response.Header)}
	case isRefusal && refusal.Response.StatusCode < http.StatusInternalServerError,
		strings.Contains(err.Error(), "private key"): // the library has no type for a key that it cannot parse
		return errKey
	}
	return feed.Unreachable(service)
}

// A refusal is Drive's answer about one file or folder, as against the whole account.
type refusal struct {
	status int
	reason string
}

func (r refusal) Error() string { return r.Unwrap().Error() }

func (r refusal) Unwrap() error {
	return feed.Passing("%s answered HTTP %d.", service, r.status)
}

func (a *api) address(path string, query url.Values) string {
	return a.base + "/drive/v3/" + path + "?" + query.Encode()
}

// get returns the body at an address, of which it reads one byte more than a file may have.
func (a *api) get(ctx context.Context, address string) ([]byte, error) {
	if err := a.signIn(ctx); err != nil {
		return nil, err
	}
	response, err := feed.Call(ctx, service, address, a.token.AccessToken, nil)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(io.LimitReader(response.Body, extract.MaxBytes+1))
	if err != nil {
		return nil, feed.Unreachable(service)
	}
	if response.StatusCode != http.StatusOK {
		return nil, explain(response, body)
	}
	return body, nil
}

func (a *api) getJSON(ctx context.Context, path string, query url.Values, into any) error {
	query.Set("supportsAllDrives", "true")
	body, err := a.get(ctx, a.address(path, query))
	if err == nil && json.Unmarshal(body, into) != nil {
		return feed.Unreachable(service)
	}
	return err
}

// explain goes by the reason in the body, since Drive answers 403 for a rate limit too.
func explain(response *http.Response, body []byte) error {
	var answer struct {
		Error struct {
			Errors []struct {
				Reason string `json:"reason"`
			} `json:"errors"`
		} `json:"error"`
	}
	refused := refusal{status: response.StatusCode}
	if json.Unmarshal(body, &answer) == nil && len(answer.Error.Errors) > 0 {
		refused.reason = answer.Error.Errors[0].Reason
	}
	limits := []string{"rateLimitExceeded", "userRateLimitExceeded", "dailyLimitExceeded"}
	switch {
	case refused.status == http.StatusTooManyRequests || slices.Contains(limits, refused.reason):
		return feed.Busy{Service: service, Wait: feed.RetryAfter(response.Header)}
	case refused.status == http.StatusUnauthorized:
		return errKey
	case refused.reason == "accessNotConfigured":
		return fault.Forbidden("The Google Drive API is not enabled for the key's project. Enable it in Google Cloud.")
	}
	return refused
}
