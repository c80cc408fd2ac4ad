package llm

import (
	"fmt"
	"net/http"
	"time"
)

// A Failure is an attempt that a provider, a model or the network spoiled.
type Failure struct {
	Kind       FailureKind
	Status     int            // of the HTTP response, if it was an error
	Detail     string         // the provider's words, which may quote the request
	RetryAfter *time.Duration // if the provider named a wait
}

// A FailureKind decides what the chain does next.
type FailureKind string

// The kinds of failure.
const (
	Busy        FailureKind = "busy"
	Unreachable FailureKind = "unreachable"
	Stalled     FailureKind = "stalled"
	Broken      FailureKind = "broken"
	Empty       FailureKind = "empty"
	CutOff      FailureKind = "cut off"
	Declined    FailureKind = "declined"
	TooLong     FailureKind = "too long"
	BadThinking FailureKind = "thinking rejected"
	BadKey      FailureKind = "key rejected"
	NoCredit    FailureKind = "no credit"
	NoSuchModel FailureKind = "no such model"
	BadRequest  FailureKind = "request rejected"
	RateLimited FailureKind = "rate limited"
	NoQuota     FailureKind = "no quota" // the account's plan leaves the model out
	DayQuota    FailureKind = "day's quota used"
	SmallPlan   FailureKind = "over the tokens a minute" // in this one request, so waiting does not help
	NoTools     FailureKind = "no tool use"
	NoWorkspace FailureKind = "no workspace" // of Anthropic's, for a key that can act in several
)

// Error leaves out Detail, so that it is safe to log.
func (f *Failure) Error() string {
	if f.Status == 0 {
		return string(f.Kind)
	}
	return fmt.Sprintf("%s (HTTP %d)", f.Kind, f.Status)
}

// Is ties failures to the package's sentinels.
func (f *Failure) Is(target error) bool {
	switch f.Kind {
	case BadKey, NoCredit, NoQuota, NoWorkspace:
		return target == ErrAccount
	case TooLong:
		return target == ErrTooLong
	case Declined:
		return target == ErrRefused
	case BadRequest:
		return target == ErrRefused && f.Status != http.StatusNotFound && f.Status >= http.StatusBadRequest
	case Empty:
		return target == ErrEmpty
	default:
		return false
	}
}
