package fault

import (
	"bytes"
	"database/sql/driver"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// A Notice is something that Cabinet itself has to say, kept as data so that each
// surface can word it: the terminal names a setting's key, and a page its label.
type Notice struct {
	// Code names the kind of trouble for programs, such as "budget_spent".
	Code string `json:"code,omitempty"`
	// Cause says what happened, in words that suit every surface.
	Cause string `json:"cause"`
	// Remedy says what to do. In it and in Cause, "{setting}" stands for the name of Setting.
	Remedy string `json:"remedy,omitempty"`
	// Setting is the key of the setting that mends it, such as "budget.dailyUsd".
	Setting string `json:"setting,omitempty"`
	// Model is the id of a model that Cause names, which a page writes as its maker does.
	Model string `json:"model,omitempty"`
	// Terminal is a further sentence for someone at a terminal, with a command, a variable or a file. Pages leave it out.
	Terminal string `json:"terminal,omitempty"`
}

// Say returns a notice that has only a cause.
func Say(format string, args ...any) Notice { return Notice{Cause: fmt.Sprintf(format, args...)} }

// After returns the notice with some words before its cause.
func (n Notice) After(lead string) Notice {
	n.Cause = sentences(lead, n.Cause)
	return n
}

// Then returns the notice with a further sentence after its remedy.
func (n Notice) Then(remedy string) Notice {
	n.Remedy = sentences(n.Remedy, remedy)
	return n
}

// Fault returns the notice as a fault of a kind, such as ErrInvalid. errors.Is also matches it to the causes.
func (n Notice) Fault(kind error, causes ...error) error {
	return fault{errors.Join(append(causes, kind)...), n}
}

// Error words the notice for the terminal, the API and chat, which name settings by their keys.
func (n Notice) Error() string { return sentences(n.Words(n.Setting), n.Terminal) }

// Words returns the cause and the remedy, with the given name for the setting.
func (n Notice) Words(setting string) string {
	return strings.ReplaceAll(sentences(n.Cause, n.Remedy), "{setting}", setting)
}

// IsZero reports whether there is nothing to say.
func (n Notice) IsZero() bool { return n == Notice{} }

func sentences(parts ...string) string {
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), " ")
}

// NoticeOf returns what to tell a user of an error. That of an internal one gives no details.
func NoticeOf(err error) Notice {
	n, found := errors.AsType[Notice](err)
	text, meant := Message(err)
	if found && !meant {
		return n
	}
	if before, after, wraps := strings.Cut(text, n.Error()); found && wraps {
		return n.After(strings.TrimSpace(before)).Then(strings.TrimSpace(after))
	}
	return Notice{Code: n.Code, Cause: text, Setting: n.Setting}
}

// noticeFields is a Notice without its methods.
type noticeFields Notice

// UnmarshalJSON also reads a plain string, as the cause.
func (n *Notice) UnmarshalJSON(data []byte) error {
	if bytes.HasPrefix(data, []byte(`"`)) {
		*n = Notice{}
		return json.Unmarshal(data, &n.Cause)
	}
	return json.Unmarshal(data, (*noticeFields)(n))
}

// Value stores the notice in a text column, which stays empty for the zero Notice.
func (n Notice) Value() (driver.Value, error) {
	if n.IsZero() {
		return "", nil
	}
	data, err := json.Marshal(n)
	return string(data), err
}

// Scan reads what Value stored. Any other text is the cause.
func (n *Notice) Scan(value any) error {
	text := fmt.Sprintf("%s", value)
	*n = Notice{}
	if !strings.HasPrefix(text, "{") || json.Unmarshal([]byte(text), n) != nil {
		*n = Notice{Cause: text}
	}
	return nil
}
