package ical

import (
	"errors"
	"strings"
	"time"

	"github.com/teambition/rrule-go"
)

var (
	errRule     = errors.New("its rule of repetition cannot be read")
	errTooOften = errors.New("it repeats too often")
)

// A rule says when an event repeats.
type rule struct {
	options rrule.ROption
	first   moment
	until   *moment // nil if it names no last time
}

func parseRule(text string, first moment) (rule, error) {
	r := rule{first: first}
	var parts []string
	for part := range strings.SplitSeq(strings.ToUpper(text), ";") {
		written, isUntil := strings.CutPrefix(part, "UNTIL=")
		if isUntil {
			until, err := parseMoment(written, first.zone)
			if err != nil {
				return r, errRule
			}
			r.until = &until
		} else if part != "" && !strings.HasPrefix(part, "X-") {
			parts = append(parts, part)
		}
	}
	options, err := rrule.StrToROption(strings.Join(parts, ";"))
	if err != nil {
		return r, errRule
	}
	r.options = *options
	r.options.Dtstart = first.clock
	return r, nil
}

// endsBefore reports whether the rule's last time lies before a reading of the clock.
func (r rule) endsBefore(clock time.Time) bool {
	switch {
	case r.until == nil:
		return false
	case r.until.date:
		return !clock.Before(r.until.clock.Add(day))
	default:
		return r.first.zone(clock).After(r.until.instant())
	}
}

// starts returns the readings of the clock at which the rule repeats between two others.
// It refuses a rule that has repeated more than limit times by then.
func (r rule) starts(from, to time.Time, limit int) ([]time.Time, error) {
	if r.endsBefore(from) || r.first.clock.After(to) {
		return nil, nil
	}
	// No calendar program writes these, and the library never returns from some of them.
	if r.options.Freq > rrule.DAILY {
		return nil, errTooOften
	}
	r.options.Until = to
	expansion, err := rrule.NewRRule(r.options)
	if err != nil {
		return nil, errRule
	}
	var starts []time.Time
	next := expansion.Iterator()
	for range limit {
		clock, more := next()
		if !more {
			return starts, nil
		}
		if !clock.Before(from) && !r.endsBefore(clock) {
			starts = append(starts, clock)
		}
	}
	return nil, errTooOften
}
