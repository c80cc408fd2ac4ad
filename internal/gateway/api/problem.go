package api

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/validation"

	"github.com/cabinet/cabinet/internal/platform/fault"
)

// A Problem is the body of every error.
type Problem struct {
	Status int `json:"-"`
	Detail any `json:"detail" doc:"A sentence or, when the request does not fit its schema, a list of {loc, msg, type}."`
}

func (p *Problem) Error() string { return fmt.Sprint(p.Detail) }

// GetStatus implements huma.StatusError.
func (p *Problem) GetStatus() int { return p.Status }

// A Violation is one way in which a request does not fit its schema. It never repeats the value.
type Violation struct {
	Loc  []string `json:"loc"`
	Msg  string   `json:"msg"`
	Type string   `json:"type"`
}

// violationOf follows FastAPI, whose loc begins with the part of the request and ends with the field, also a missing one.
func violationOf(detail *huma.ErrorDetail) Violation {
	v := Violation{strings.Split(detail.Location, "."), detail.Message, "value_error"}
	if part, _, _ := strings.Cut(v.Loc[0], "["); part == "form" {
		v.Loc[0] = "body"
	} else if !slices.Contains([]string{"body", "query", "path", "header"}, part) {
		v.Loc = slices.Insert(v.Loc, 0, "body") // a form's file
	}
	var field string
	if _, err := fmt.Sscanf(detail.Message, validation.MsgExpectedRequiredProperty, &field); err == nil {
		v.Loc, v.Msg, v.Type = append(v.Loc, field), "this is required", "missing"
	}
	return v
}

// useProblems replaces huma's error type, which it keeps in a package variable.
var useProblems = sync.OnceFunc(func() {
	huma.NewError = func(status int, message string, causes ...error) huma.StatusError {
		var violations []Violation
		for _, cause := range causes {
			if detail, ok := errors.AsType[*huma.ErrorDetail](cause); ok {
				violations = append(violations, violationOf(detail))
			}
		}
		switch {
		case status == http.StatusRequestEntityTooLarge:
			return &Problem{status, "A JSON body may have at most 2 MiB. Send large content as a file."}
		case message == "request body is required":
			return &Problem{http.StatusUnprocessableEntity, []Violation{{[]string{"body"}, message, "missing"}}}
		case len(violations) > 0 && status != http.StatusUnsupportedMediaType:
			return &Problem{http.StatusUnprocessableEntity, violations}
		}
		return &Problem{status, message}
	}
})

// WithStatus gives a fault of invalid input another status than 400. Other errors pass through.
func WithStatus(status int, err error) error {
	if text, ok := fault.Message(err); ok && errors.Is(err, fault.ErrInvalid) {
		return &Problem{status, text}
	}
	return err
}

// Problem returns what a caller is told of an error. An internal one is logged and hidden.
func (s *Server) Problem(err error) *Problem {
	if p, ok := errors.AsType[*Problem](err); ok {
		return p
	}
	text, meant := fault.Message(err)
	for _, kind := range []struct {
		err    error
		status int
	}{
		{fault.ErrTooLarge, http.StatusRequestEntityTooLarge},
		{fault.ErrLimited, http.StatusTooManyRequests},
		{fault.ErrUnavailable, http.StatusServiceUnavailable},
		{fault.ErrInvalid, http.StatusBadRequest},
		{fault.ErrForbidden, http.StatusForbidden},
		{fault.ErrNotFound, http.StatusNotFound},
		{fault.ErrConflict, http.StatusConflict},
	} {
		if meant && errors.Is(err, kind.err) {
			return &Problem{kind.status, text}
		}
	}
	if !errors.Is(err, context.Canceled) {
		s.Log.Error("a request failed", "error", err)
	}
	return &Problem{http.StatusInternalServerError, text}
}

// Fail answers a request with an error.
func (s *Server) Fail(w http.ResponseWriter, err error) {
	p := s.Problem(err)
	WriteJSON(w, p.Status, p)
}

// WriteJSON answers a request outside huma.
func WriteJSON(w http.ResponseWriter, status int, body any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body) // the caller has gone
}
