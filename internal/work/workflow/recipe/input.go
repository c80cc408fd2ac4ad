package recipe

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/text/phrase"
)

// MaxInput is the most characters that one input may have.
const MaxInput = 32000

// An Input is one field of a workflow's form. Its value is always text.
type Input struct {
	Name      string
	Label     string
	Help      string
	Type      string // "text" (several lines), "line", "number", "date" or "choice"
	Choices   []string
	Required  bool
	MinLength int
	Sample    string
}

// A Problem is what is wrong with one input.
type Problem struct{ Input, Text string }

// Problems are all that is wrong with a form. Accept returns them inside a fault.
type Problems []Problem

func (p Problems) Error() string {
	return phrase.List(p, "\n", func(problem Problem) string { return problem.Input + ": " + problem.Text })
}

// Sample returns inputs with which the workflow can be tried.
func (r Recipe) Sample() map[string]string {
	sample := map[string]string{}
	for _, in := range r.Inputs {
		sample[in.Name] = in.Sample
	}
	return sample
}

// Accept checks a form, and returns a value for every input. Names that the
// workflow does not have are left out, and named if something is missing.
func (r Recipe) Accept(given map[string]string) (map[string]string, error) {
	values, problems := map[string]string{}, Problems{}
	for _, in := range r.Inputs {
		var err error
		if values[in.Name], err = in.accept(given[in.Name]); err != nil {
			problems = append(problems, Problem{in.Name, err.Error() + "."})
		}
	}
	if len(problems) == 0 {
		return values, nil
	}
	for _, name := range slices.Sorted(maps.Keys(given)) {
		if _, known := values[name]; !known {
			problems = append(problems, Problem{name, "this workflow has no such input."})
		}
	}
	return nil, fault.Invalid("%w", problems)
}

var amount = regexp.MustCompile(`(?i)^[-+(]?\p{Sc}?\s?-?\d[\d.,' ]*(k|m|bn)?\s?[%\p{Sc}]?\)?$`)

func (in Input) accept(value string) (string, error) {
	value = strings.TrimSpace(strings.NewReplacer("\r\n", "\n", "\x00", "").Replace(value))
	switch length := utf8.RuneCountInString(value); {
	case length == 0 && in.Required:
		return "", errors.New("this is required")
	case length == 0:
		return "", nil
	case length < in.MinLength:
		return "", fmt.Errorf("write at least %d characters", in.MinLength)
	case length > MaxInput:
		return "", errors.New("an input may have at most 32,000 characters. Upload the rest as a document")
	}
	switch in.Type {
	case "number":
		if !amount.MatchString(value) {
			return "", errors.New("write a number, such as 1,200 or 4.5%")
		}
	case "date":
		for _, layout := range []string{"2006-1-2", "2006/1/2", "2.1.2006", "2 January 2006", "2 Jan 2006", "January 2 2006", "Jan 2 2006"} {
			if day, err := time.Parse(layout, strings.ReplaceAll(value, ",", "")); err == nil {
				return day.Format(time.DateOnly), nil
			}
		}
		return "", errors.New("write a date whose day and month cannot be confused, such as 2027-03-04 or 4 March 2027")
	case "choice":
		at := slices.IndexFunc(in.Choices, func(choice string) bool { return strings.EqualFold(choice, value) })
		if at < 0 {
			return "", fmt.Errorf("choose one of %s", strings.Join(in.Choices, ", "))
		}
		return in.Choices[at], nil
	}
	return value, nil
}
