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
	// Notice is set where a program or a page can do more with the parts than with the sentence.
	Notice      *fault.Notice `json:"notice,omitempty" doc:"The code, the setting and the remedy, for a fault that has them."`
	SettingName string        `json:"setting_name,omitempty" doc:"The notice's setting, as the pages call it."`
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
			return &Problem{Status: status, Detail: "A JSON body may have at most 2 MiB. Send large content as a file."}
		case message == "request body is required":
			return &Problem{Status: http.StatusUnprocessableEntity, Detail: []Violation{{[]string{"body"}, message, "missing"}}}
		case len(violations) > 0 && status != http.StatusUnsupportedMediaType:
			return &Problem{Status: http.StatusUnprocessableEntity, Detail: violations}
		}
		return &Problem{Status: status, Detail: message}
	}
})

// as422 gives a fault of invalid input the status 422 in place of 400. Other errors pass through.
func as422(err error) error {
	if _, ok := fault.Message(err); ok && errors.Is(err, fault.ErrInvalid) {
		return problemOf(http.StatusUnprocessableEntity, err)
	}
	return err
}

func problemOf(status int, err error) *Problem {
	notice := fault.NoticeOf(err)
	p := &Problem{Status: status, Detail: notice.Error()}
	if notice.Code != "" || notice.Setting != "" {
		p.Notice = &notice
	}
	return p
}

// Said returns the problem as a notice.
func (p *Problem) Said() fault.Notice {
	if p.Notice != nil {
		return *p.Notice
	}
	return fault.Notice{Cause: p.Error()}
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
			p := problemOf(kind.status, err)
			if p.Notice != nil && p.Notice.Setting != "" && s.NameSetting != nil {
				p.SettingName = s.NameSetting(p.Notice.Setting)
			}
			return p
		}
	}
	if !errors.Is(err, context.Canceled) {
		s.Log.Error("a request failed", "error", err)
	}
	return &Problem{Status: http.StatusInternalServerError, Detail: text}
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
