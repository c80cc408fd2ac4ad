package wire

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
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
// Providers share one status and type among several causes, so words decide there.
func Classify(status int, header http.Header, body []byte) *llm.Failure {
	e := parseError(body)
	if status == http.StatusOK {
		status = streamStatus(e)
	}
	said := strings.ToLower(fmt.Sprint(e.Type, " ", e.Code, " ", e.Message, " ", string(e.Details)))
	says := func(phrases ...string) bool {
		return slices.ContainsFunc(phrases, func(phrase string) bool { return strings.Contains(said, phrase) })
	}
	failure := &llm.Failure{Status: status, Detail: e.Message, RetryAfter: retryAfter(header)}
	switch {
	case status == http.StatusPaymentRequired,
		says("billing_error", "insufficient_quota", "enforced_spend_limit_reached", "budget_exceeded"),
		(status == http.StatusBadRequest || status == http.StatusForbidden) &&
			says("credit", "billing", "spend limit", "spending limit", "usage limit", "key limit", "budget limit", "budget exceeded", "budget has been exceeded", "insufficient balance"),
		status == http.StatusForbidden && says("budget"):
		failure.Kind = llm.NoCredit
	case status == http.StatusUnauthorized, status == http.StatusForbidden, says("api key not valid", "incorrect api key"):
		failure.Kind = llm.BadKey
	case status == http.StatusRequestEntityTooLarge, status != http.StatusTooManyRequests &&
		says("prompt is too long", "context_length_exceeded", "exceed_context_size", "context length", "context window", "context size", "maximum prompt length", "input token count"):
		failure.Kind = llm.TooLong
	case status == http.StatusNotFound, says("model_not_found"):
		failure.Kind = llm.NoSuchModel
	case status >= 500, status == http.StatusTooManyRequests, status == http.StatusRequestTimeout, status == http.StatusConflict:
		failure.Kind = llm.Busy
	case says("tool_use_failed"):
		failure.Kind = llm.Broken
	case says("bound to a different conversation", "cannot be modified", "signature", "encrypted_content", "encrypted content"):
		failure.Kind = llm.BadThinking
	default:
		failure.Kind = llm.BadRequest
	}
	return failure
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
