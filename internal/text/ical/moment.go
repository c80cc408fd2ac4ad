package ical

import (
	"errors"
	"regexp"
	"strconv"
	"strings"
	"time"

	ics "github.com/arran4/golang-ical"
)

const (
	day         = 24 * time.Hour
	dateFormat  = "20060102"
	clockFormat = "20060102T150405"
)

var errTime = errors.New("its date or time cannot be read")

// A moment is a date, or a time in a zone.
type moment struct {
	clock time.Time // as written, held in UTC
	zone  zone
	date  bool
}

func (m moment) instant() time.Time { return m.zone(m.clock) }

// parseMoment reads a date or a time. The zone is for a time that is not in UTC.
func parseMoment(text string, in zone) (moment, error) {
	text = strings.TrimSpace(text)
	if date, err := time.Parse(dateFormat, text); err == nil {
		return moment{clock: date, zone: utc, date: true}, nil
	}
	text, inUTC := strings.CutSuffix(text, "Z")
	if inUTC {
		in = utc
	}
	clock, err := time.Parse(clockFormat, text)
	if err != nil {
		return moment{}, errTime
	}
	return moment{clock: clock, zone: in}, nil
}

// moments reads the dates or times of a property. One that names no zone is in the given one.
func (z *zones) moments(p *ics.IANAProperty, in zone) ([]moment, error) {
	if p == nil {
		return nil, errTime
	}
	if name := parameterOf(p, "TZID"); name != "" && len(p.Value) > len(dateFormat) {
		named, err := z.find(name)
		if err != nil {
			return nil, err
		}
		in = named
	}
	var all []moment
	for text := range strings.SplitSeq(p.Value, ",") {
		text, _, _ = strings.Cut(text, "/") // the start of a period
		m, err := parseMoment(text, in)
		if err != nil {
			return nil, err
		}
		all = append(all, m)
	}
	return all, nil
}

func (z *zones) moment(p *ics.IANAProperty, in zone) (moment, error) {
	all, err := z.moments(p, in)
	if err != nil {
		return moment{}, err
	}
	return all[0], nil
}

var durationPattern = regexp.MustCompile(`^\+?P(?:(\d{1,4})W)?(?:(\d{1,4})D)?T?(?:(\d{1,6})H)?(?:(\d{1,6})M)?(?:(\d{1,8})S)?$`)

// parseDuration reads a length such as PT1H30M.
func parseDuration(text string) (time.Duration, error) {
	parts := durationPattern.FindStringSubmatch(text)
	if parts == nil {
		return 0, errTime
	}
	var total time.Duration
	for i, unit := range []time.Duration{7 * day, day, time.Hour, time.Minute, time.Second} {
		count, _ := strconv.Atoi(parts[i+1]) // an absent part is 0
		total += time.Duration(count) * unit
	}
	return total, nil
}
