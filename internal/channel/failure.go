package channel

import (
	"crypto/tls"
	"errors"
	"io"
	"net"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/cabinet/cabinet/internal/platform/config"
	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/text/extract"
)

// A Refusal is an answer that trying again will not change. Its text gives the cause and the remedy.
type Refusal struct{ fault.Notice }

// Refuse returns a Refusal that no setting mends.
func Refuse(format string, args ...any) error { return Refusal{fault.Say(format, args...)} }

// Misconfigured returns a Refusal that a setting mends, for which "{setting}" stands in the cause and the remedy.
func Misconfigured(setting, cause, remedy string) Refusal {
	notice := fault.Notice{Code: "channel_setting", Cause: cause, Remedy: remedy, Setting: setting}
	for _, key := range config.Keys() {
		if key.Name == setting && len(key.Env) > 0 {
			notice.Terminal = "Its variable is " + key.Env[0] + "."
		}
	}
	return Refusal{notice}
}

// A Delay means that nothing was sent, and that a later try may work.
type Delay struct {
	Cause error
	After time.Duration // the wait that the service asked for, if it did
}

func (d Delay) Error() string { return d.Cause.Error() }

// delayOf reports whether an error is a Delay, or a connection that was never made.
func delayOf(err error) (time.Duration, bool) {
	if delay, ok := errors.AsType[Delay](err); ok {
		return delay.After, true
	}
	_, badCertificate := errors.AsType[*tls.CertificateVerificationError](err)
	op, ok := errors.AsType[*net.OpError](err)
	return 0, badCertificate || ok && (op.Op == "dial" || op.Op == "proxyconnect")
}

// backoff doubles from a second to five minutes.
func backoff(failures int) time.Duration { return min(time.Second<<min(failures, 9), 5*time.Minute) }

// describe words an error for the status, without the secrets that a service's URL may hold.
func (h *Hub) describe(err error) fault.Notice {
	if delay, ok := errors.AsType[Delay](err); ok {
		err = delay.Cause
	}
	notice := fault.Notice{Cause: err.Error()}
	if refusal, ok := errors.AsType[Refusal](err); ok {
		notice = refusal.Notice
	} else if own, ok := errors.AsType[fault.Notice](err); ok {
		notice = own
	} else if failed, ok := errors.AsType[*url.Error](err); ok {
		notice.Cause = "The service cannot be reached: " + failed.Err.Error()
	}
	for _, secret := range h.Settings().Secrets() {
		notice.Cause = strings.ReplaceAll(notice.Cause, secret, "***")
	}
	return notice
}

// Download returns the body that a request for an attachment gives, up to the size that Cabinet reads.
func Download(client *http.Client, req *http.Request, name string) ([]byte, error) {
	const most = 50 << 20
	resp, err := client.Do(req)
	if err != nil {
		return nil, err
	}
	defer resp.Body.Close()
	if resp.StatusCode != http.StatusOK {
		return nil, fault.Unavailable("%s could not be downloaded (status %d). Check that the bot may read files, and send it again.", name, resp.StatusCode)
	}
	data, err := io.ReadAll(io.LimitReader(resp.Body, most+1))
	if err != nil {
		return nil, err
	}
	return data, extract.CheckSize(name, int64(len(data)))
}
