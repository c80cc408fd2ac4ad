package feed

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"time"

	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/platform/fetch"
	"github.com/cabinet/cabinet/internal/text/extract"
)

// Patience is how long one request may take, with its answer.
const Patience = 2 * time.Minute

// Get fetches an address that a user gave, under the rule for public addresses. Its errors name only the host.
func Get(ctx context.Context, client *fetch.Client, address string) (fetch.Page, error) {
	page, err := client.Within(Patience).Get(ctx, address, "*/*", func(string) int64 { return extract.MaxBytes })
	if err == nil && page.Truncated {
		return page, extract.CheckSize("What the address gives", extract.MaxBytes+1)
	}
	refusal, isRefusal := errors.AsType[fetch.Refusal](err)
	if !isRefusal {
		return page, err
	}
	switch refusal.Status {
	case http.StatusTooManyRequests:
		return page, Busy{Service: refusal.Host, Wait: RetryAfter(refusal.Header)}
	case http.StatusUnauthorized, http.StatusForbidden:
		const refused = "%s no longer accepts the address, or wants a sign-in. Share it by link again, and give the new address."
		return page, fault.Forbidden(refused, refusal.Host)
	case http.StatusNotFound, http.StatusGone:
		const absent = "%s has nothing at the address. It may have been deleted or reset: give the new address."
		return page, fault.Invalid(absent, refusal.Host)
	}
	return page, Passing("%s answered HTTP %d.", refusal.Host, refusal.Status)
}

// RetryAfter returns the wait that an answer asks for, or zero.
func RetryAfter(header http.Header) time.Duration {
	asked := header.Get("Retry-After")
	seconds, err := strconv.ParseInt(asked, 10, 32)
	if err == nil {
		return time.Duration(seconds) * time.Second
	}
	until, untilErr := http.ParseTime(asked)
	now, nowErr := http.ParseTime(header.Get("Date"))
	if untilErr != nil || nowErr != nil {
		return 0
	}
	return until.Sub(now)
}

// Call gets an address of a service's API with a bearer token. The caller closes the body.
func Call(ctx context.Context, service, address, token string, header http.Header) (*http.Response, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return nil, fault.Invalid("The address of %s's API is not valid. Check baseUrl.", service)
	}
	if header != nil {
		request.Header = header
	}
	request.Header.Set("Authorization", "Bearer "+token)
	response, err := (&http.Client{Timeout: Patience}).Do(request)
	if _, isNetwork := errors.AsType[*url.Error](err); isNetwork {
		return nil, Unreachable(service)
	}
	return response, err
}

// PassingCode is that of a fault which the next run may not meet.
const PassingCode = "source_unavailable"

// Passing returns such a fault.
func Passing(format string, args ...any) error {
	notice := fault.Notice{Code: PassingCode, Cause: fmt.Sprintf(format, args...), Remedy: "Cabinet will try again."}
	return notice.Fault(fault.ErrUnavailable)
}

// Unreachable is the error of a service that gave no answer, or only part of one.
func Unreachable(service string) error {
	return Passing("%s could not be reached, or broke off.", service)
}
