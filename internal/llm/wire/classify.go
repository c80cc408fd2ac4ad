package wire

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/cabinet/cabinet/internal/llm"
)

// An apiError holds the fields in which providers describe an error.
type apiError struct {
	Type    string
	Message string
	Code    any // a word, or an HTTP status
	Details json.RawMessage
	Error   json.RawMessage // the same again, or just the message
}

func parseError(body []byte) apiError {
	var list []json.RawMessage
	if json.Unmarshal(body, &list) == nil && len(list) > 0 {
		body = list[0]
	}
	var parsed apiError
	if json.Unmarshal(body, &parsed.Message) == nil {
		return parsed
	}
	if json.Unmarshal(body, &parsed) == nil && len(parsed.Error) > 0 {
		return parseError(parsed.Error)
	}
	return parsed
}

// Classify sorts an error body. Status is 200 for an error inside a stream.
func Classify(status int, header http.Header, body []byte) *llm.Failure {
	e := parseError(body)
	if status == http.StatusOK {
		status = streamStatus(e)
	}
	said := words(strings.ToLower(fmt.Sprint(e.Type, " ", e.Code, " ", e.Message, " ", string(e.Details))))
	return &llm.Failure{
		Kind:       cmp.Or(said.accountTrouble(status), said.requestTrouble(status)),
		Status:     status,
		Detail:     e.Message,
		RetryAfter: cmp.Or(retryAfter(header), retryDelay(e.Details)),
	}
}

// words are all that an error says, in lower case. Providers share one status
// and type among several causes, so the words must decide.
type words string

func (w words) say(phrases ...string) bool {
	return slices.ContainsFunc(phrases, func(phrase string) bool { return strings.Contains(string(w), phrase) })
}

// accountTrouble returns what is wrong with the key or its plan, if anything is.
func (w words) accountTrouble(status int) llm.FailureKind {
	limited := status == http.StatusTooManyRequests
	refused := status == http.StatusBadRequest || status == http.StatusForbidden
	switch {
	case w.say("anthropic-workspace-id"), status == http.StatusNotFound && w.say("not_found_error") && w.say("workspace"):
		return llm.NoWorkspace
	case w.say("api key not valid", "valid api key", "api key expired", "api_key_invalid", "incorrect api key"):
		return llm.BadKey
	case status == http.StatusPaymentRequired,
		w.say("billing_error", "insufficient_quota", "enforced_spend_limit_reached", "budget_exceeded"),
		refused && w.say("credit", "billing", "spend limit", "spending limit", "usage limit", "key limit",
			"budget limit", "budget exceeded", "budget has been exceeded", "insufficient balance"),
		limited && w.say("credits are depleted"),
		status == http.StatusForbidden && w.say("budget"):
		return llm.NoCredit
	case status == http.StatusUnauthorized, status == http.StatusForbidden:
		return llm.BadKey
	case limited && zeroLimit.MatchString(string(w)):
		return llm.NoQuota
	case limited && w.say("perday"): // in the id of Gemini's quota; its retryDelay is still under a minute
		return llm.DayQuota
	case w.say("tokens per min") && (status == http.StatusRequestEntityTooLarge || w.say("request too large")):
		return llm.SmallPlan
	default:
		return ""
	}
}

var zeroLimit = regexp.MustCompile(`limit: 0\b|"quotavalue": ?"0"`)

func (w words) requestTrouble(status int) llm.FailureKind {
	switch {
	case status == http.StatusTooManyRequests:
		return llm.RateLimited
	case status == http.StatusRequestEntityTooLarge,
		w.say("prompt is too long", "context_length_exceeded", "exceed_context_size", "context length",
			"context window", "context size", "maximum prompt length", "input token count"):
		return llm.TooLong
	case w.say("support tool use", "does not support tools"):
		return llm.NoTools
	case w.say("no endpoints found that", "no endpoints found matching"): // the model exists, and the words say what bars it
		return llm.BadRequest
	case status == http.StatusNotFound, w.say("model_not_found"):
		return llm.NoSuchModel
	case status >= 500, status == http.StatusRequestTimeout, status == http.StatusConflict:
		return llm.Busy
	case w.say("tool_use_failed"):
		return llm.Broken
	case w.say("bound to a different conversation", "cannot be modified", "signature", "encrypted_content", "encrypted content"):
		return llm.BadThinking
	default:
		return llm.BadRequest
	}
}

// streamStatus returns the status that an error would have had before the stream began.
func streamStatus(e apiError) int {
	if code, ok := e.Code.(float64); ok && code >= 400 {
		return int(code)
	}
	return cmp.Or(map[string]int{
		"invalid_request_error": http.StatusBadRequest,
		"authentication_error":  http.StatusUnauthorized,
		"permission_error":      http.StatusForbidden,
	}[e.Type], http.StatusInternalServerError)
}

func retryAfter(header http.Header) *time.Duration {
	const day = 24 * 60 * 60
	if ms, err := strconv.ParseFloat(header.Get("Retry-After-Ms"), 64); err == nil {
		return new(time.Duration(min(ms, day*1000) * float64(time.Millisecond)))
	}
	if seconds, err := strconv.ParseFloat(header.Get("Retry-After"), 64); err == nil {
		return new(time.Duration(min(seconds, day) * float64(time.Second)))
	}
	return nil
}

// retryDelay returns the wait that Google names among an error's details.
func retryDelay(details json.RawMessage) *time.Duration {
	var list []struct{ RetryDelay string }
	_ = json.Unmarshal(details, &list) // other providers' details have another shape
	for _, detail := range list {
		if delay, err := time.ParseDuration(detail.RetryDelay); err == nil {
			return new(min(delay+time.Second, 24*time.Hour)) // it is rounded down
		}
	}
	return nil
}
