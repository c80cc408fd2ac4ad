package email

import (
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/cabinet/cabinet/internal/channel"
)

// microsoftSMTP is the server whose sign-in a tenant's security defaults switch off.
const microsoftSMTP = "smtp.office365.com"

// graphToken returns the token with which to send through Microsoft Graph, or "" to use SMTP:
// for another provider, a relay of the owner's, or a sign-in that was not given Mail.Send.
func (b *bot) graphToken(ctx context.Context) (string, error) {
	if b.OAuth.Provider != microsoft || !strings.EqualFold(b.SMTP.Host, microsoftSMTP) {
		return "", nil
	}
	token, err := b.accessToken(ctx, graphScope)
	if _, refused := errors.AsType[channel.Refusal](err); refused {
		return "", nil
	}
	return token, err
}

func (b *bot) sendByGraph(ctx context.Context, token string, raw []byte) error {
	body := strings.NewReader(base64.StdEncoding.EncodeToString(raw))
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, b.OAuth.GraphURL+"/me/sendMail", body)
	if err != nil {
		return channel.Delay{Cause: err}
	}
	req.Header.Set("Authorization", "Bearer "+token)
	req.Header.Set("Content-Type", "text/plain") // which says that the body is MIME
	resp, err := http.DefaultClient.Do(req)
	if err != nil {
		return err
	}
	defer resp.Body.Close()
	var failure struct{ Error struct{ Message string } }
	_ = json.NewDecoder(io.LimitReader(resp.Body, 1<<16)).Decode(&failure) // the status is the verdict
	trouble := fmt.Errorf("a server of Microsoft answered %s", resp.Status)
	switch resp.StatusCode {
	case http.StatusAccepted:
		return nil
	case http.StatusUnauthorized:
		b.forgetToken()
		return channel.Delay{Cause: trouble}
	case http.StatusTooManyRequests, http.StatusServiceUnavailable:
		seconds, _ := strconv.Atoi(resp.Header.Get("Retry-After"))
		return channel.Delay{Cause: trouble, After: time.Duration(seconds) * time.Second}
	}
	if resp.StatusCode >= http.StatusInternalServerError {
		return trouble // it may have been sent
	}
	return channel.Refuse("Microsoft refuses to send the mail, saying %.200q. %s", failure.Error.Message, b.remedy())
}
