// Package ui is the web app's set of components. They know nothing of the
// product: pages give them words, values and the API routes to call.
package ui

import (
	"cmp"
	"encoding/json"
	"net/url"
	"strconv"
	"strings"

	"github.com/a-h/templ"
)

// A Tone colours a badge, a notice or a meter.
type Tone string

// The tones.
const (
	Plain Tone = "plain"
	Info  Tone = "info"
	Good  Tone = "good"
	Warn  Tone = "warn"
	Bad   Tone = "bad"
)

// A Call is the request that a form or a button makes to the JSON API.
// Unless Then or Reveal says otherwise, success redraws the page.
type Call struct {
	API     string // such as "PATCH /people/7"
	Body    Values // sent along with the form's fields
	Files   bool   // send a multipart form
	Confirm string // a question to ask first
	Done    string // what to announce on success
	Then    string // where to go on success; {name} stands for that field of the response
	Reveal  string // a field of the response to show in the form's Secret
	Blame   string // the field beside which to put an error that names none
	Shape   string // the name of a function in shapes.js that turns the fields into the body
	Auto    bool   // send on every change
	// Edits says that the fields show stored values, which someone else may change while the form is open.
	// Such changes are then kept. A PATCH or a PUT always counts as that.
	Edits bool
}

// Values are the fixed part of a request's body.
type Values = map[string]any

func (c Call) attributes() templ.Attributes {
	edits := c.Edits || strings.HasPrefix(c.API, "PATCH ") || strings.HasPrefix(c.API, "PUT ")
	attrs := templ.Attributes{"data-files": c.Files, "data-auto": c.Auto, "data-edits": edits}
	for name, value := range map[string]string{"api": c.API, "confirm": c.Confirm, "done": c.Done, "then": c.Then, "reveal": c.Reveal, "blame": c.Blame, "shape": c.Shape} {
		if value != "" {
			attrs["data-"+name] = value
		}
	}
	if body, err := json.Marshal(c.Body); err == nil && c.Body != nil {
		attrs["data-body"] = string(body)
	}
	return attrs
}

// An Input is one labelled field.
type Input struct {
	// Name is the field's path in the body, such as "financials.runway_months" or "people.0.full_name".
	Name  string
	Label string
	Value string
	// Type is an HTML input type, "area" for several lines, "code" for several in a fixed
	// width, "lines" for a list with an item on each line, or "pairs" for an object with a
	// "name: value" on each line. With Options it is a menu.
	Type        string
	Options     []Option
	Hint        string
	Placeholder string
	Accept      string // for files
	Rows        int
	Checked     bool
	Required    bool
	Number      bool // send a number, or null for nothing
	NotNegative bool
	Optional    bool // leave it out of the body when empty
	Bare        bool // only screen readers get the label
	Wide        bool // take a whole row
	// RowsOf names the list, such as "people", whose rows a menu's choices stand for, by their numbers.
	// The choices then follow those rows as they are renamed or removed.
	RowsOf string
}

// An Option is a choice in a menu.
type Option struct{ Value, Label string }

// Options makes a menu's choices from alternating values and labels.
func Options(pairs ...string) []Option {
	options := make([]Option, len(pairs)/2)
	for i := range options {
		options[i] = Option{pairs[2*i], pairs[2*i+1]}
	}
	return options
}

// Named makes a menu's choices from internal names.
func Named(names ...string) []Option {
	options := make([]Option, len(names))
	for i, name := range names {
		options[i] = Option{name, Words(name)}
	}
	return options
}

// rows is the height of a text area: enough to show each of its lines, within reason.
func (in Input) rows() int {
	const usual, most = 3, 20
	return max(cmp.Or(in.Rows, usual), min(strings.Count(in.Value, "\n")+1, most))
}

func (in Input) attributes() templ.Attributes {
	attrs := templ.Attributes{
		"name": in.Name, "required": in.Required, "data-number": in.Number || in.Type == "number",
		"data-optional": in.Optional, "data-lines": in.Type == "lines", "data-pairs": in.Type == "pairs",
	}
	if in.NotNegative {
		attrs["min"] = "0"
	}
	if in.RowsOf != "" {
		attrs["data-rows-of"] = in.RowsOf
	}
	if in.Placeholder != "" {
		attrs["placeholder"] = in.Placeholder
	}
	switch in.Type {
	case "number":
		attrs["step"] = "any"
	case "password":
		attrs["autocomplete"] = "off"
	case "file":
		attrs["multiple"], attrs["accept"] = true, in.Accept
	}
	return attrs
}

// A Link is a tab, or the way back from a page.
type Link struct {
	Label, URL string
	Current    bool
}

// A Paging is the place of one page in a long list.
type Paging struct {
	URL                 *url.URL
	Offset, Size, Total int
	Open                bool // there is more, and nobody has counted it
}

// PagingOf reads the page's number from its address. Set Total once it is known.
func PagingOf(u *url.URL, size int) Paging {
	page, _ := strconv.Atoi(u.Query().Get("page"))
	return Paging{URL: u, Size: size, Offset: (min(max(page, 1), 1_000_000) - 1) * size}
}

// Cut returns the page's part of a whole list, and sets the total.
func Cut[T any](p *Paging, all []T) []T {
	p.Total = len(all)
	return all[min(p.Offset, len(all)):min(p.Offset+p.Size, len(all))]
}

func (p Paging) step(by int) string {
	query := p.URL.Query()
	query.Set("page", strconv.Itoa(p.Offset/p.Size+1+by))
	return p.URL.EscapedPath() + "?" + query.Encode()
}
