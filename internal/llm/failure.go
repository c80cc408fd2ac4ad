package llm

import (
	"fmt"
	"strings"
	"time"

	"github.com/cabinet/cabinet/internal/platform/fault"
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
	case BadKey, NoCredit:
		return target == ErrAccount
	case TooLong:
		return target == ErrTooLong
	case Empty:
		return target == ErrEmpty
	default:
		return false
	}
}

// explain gives the cause and the remedy.
func (f *Failure) explain(m Model) string {
	provider, _, _ := strings.Cut(m.Name, "/")
	switch f.Kind {
	case Busy:
		return m.Name + " is overloaded or failing. Try again in a few minutes, or name another model in defaultFallback."
	case Unreachable:
		return fmt.Sprintf("%s could not be reached. Check that its server is up, and the address in %s.", m.Name, m.URLSetting)
	case Stalled:
		return fmt.Sprintf("%s went silent for %s. Try again, or name another model in defaultFallback.", m.Name, m.Idle)
	case Empty:
		return m.Name + " gave an empty answer. Ask again in other words."
	case CutOff:
		return m.Name + " reached its output limit before it finished. Ask for less at once."
	case Declined:
		return m.Name + " declined to answer. Ask in other words."
	case TooLong:
		return fmt.Sprintf("The conversation is too long for %s. Send less at once, start again with /new, or use a model with a larger context window.", m.Name)
	case BadKey:
		return fmt.Sprintf("The provider %s rejected the API key for %s. Set %s to a current key that may use this model.", provider, m.Name, m.KeySetting)
	case NoCredit:
		return fmt.Sprintf("The %s account is out of credit or at its spending limit, so %s cannot answer. Add credit or raise the limit in the provider's billing settings.", provider, m.Name)
	case NoSuchModel:
		return fmt.Sprintf("The provider %s has no model %q. Check the name in the settings and the address in %s; a local model must be downloaded first.", provider, m.ID, m.URLSetting)
	case BadRequest, BadThinking:
		detail := f.Detail
		if m.Key != "" {
			detail = strings.ReplaceAll(detail, m.Key, "[key]")
		}
		return fmt.Sprintf("%s rejected the request (HTTP %d), saying %.300q. Mend that, or choose another model.", m.Name, f.Status, detail)
	default:
		return m.Name + " kept sending replies that were broken or incomplete. Try again, or choose another model."
	}
}

// An explained error shows its text and matches its causes.
type explained struct {
	text   string
	causes []error
}

func (e explained) Error() string   { return e.text }
func (e explained) Unwrap() []error { return e.causes }

// Explain returns an error with the given text that errors.Is matches to the
// causes. Wrapped in a fault, it carries a sentinel without printing it.
func Explain(text string, causes ...error) error { return explained{text, causes} }

// NoModel returns the fault for a model that has no key, naming the setting.
func NoModel(name, setting string) error {
	return fault.Unavailable("%w", Explain(fmt.Sprintf(
		"No model is connected: %s needs %s. Set it, or set defaultModel to a local model such as ollama/qwen3.", name, setting), ErrNoModel))
}
