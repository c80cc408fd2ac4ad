package schedule

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"
	"time"

	cron "github.com/netresearch/go-cron"

	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/store/company"
	"github.com/cabinet/cabinet/internal/store/people"
)

// When says when a job is due. It has exactly one of Cron, Every and At.
type When struct {
	Cron        string `json:"cron,omitempty"`
	Every       string `json:"every,omitempty"`
	At          string `json:"at,omitempty"`
	ActiveHours *Hours `json:"activeHours,omitempty"`
	Zone        string `json:"timezone,omitempty"` // empty for the person's
}

// Hours are a part of each day, from Start up to End, as HH:MM. They may cross midnight, and an empty bound is midnight.
type Hours struct {
	Start string `json:"start,omitempty"`
	End   string `json:"end,omitempty"`
}

func (w When) same(o When) bool {
	hours, others := *cmp.Or(w.ActiveHours, &Hours{}), *cmp.Or(o.ActiveHours, &Hours{})
	w.ActiveHours, o.ActiveHours = nil, nil
	return w == o && hours == others
}

// A timetable is a When that has been read, in a zone.
type timetable struct {
	zone       *time.Location
	cron       *cron.SpecSchedule
	every      time.Duration
	at         time.Time
	open, shut time.Duration // equal for the whole day
}

func (t timetable) zoneName() string { return company.ZoneName(cmp.Or(t.zone, time.UTC)) }

const day = 24 * time.Hour

// read checks the schedule. A relative At counts from now, and zone is the person's.
func (w When) read(zone *time.Location, now time.Time) (t timetable, err error) {
	t.zone = zone
	if w.Zone != "" {
		if err := people.CheckZone(w.Zone); err != nil {
			return t, fault.Invalid("schedule.timezone: %w", err)
		}
		t.zone, _ = time.LoadLocation(w.Zone)
	}
	if h := w.ActiveHours; h != nil {
		open, okOpen := timeOfDay(cmp.Or(h.Start, "00:00"))
		shut, okShut := timeOfDay(cmp.Or(h.End, "00:00"))
		t.open, t.shut = open%day, shut%day
		if !okOpen || !okShut {
			return t, fault.Invalid("schedule.activeHours must have a start and an end as HH:MM, such as 08:00 and 18:00.")
		}
	}
	ok := false
	switch {
	case w.Cron != "" && w.Every == "" && w.At == "":
		t.cron, err = readCron(w.Cron)
	case w.Every != "" && w.Cron == "" && w.At == "":
		if t.every, ok = interval(strings.TrimPrefix(tidy(w.Every), "every ")); !ok || t.every < time.Minute {
			err = fault.Invalid("schedule.every must be a number and m, h or d, such as 30m, from one minute to ten years.")
		}
	case w.At != "" && w.Cron == "" && w.Every == "":
		t.open, t.shut = 0, 0
		t.at, err = moment(w.At, now.In(t.zone))
	default:
		err = fault.Invalid(`schedule must have exactly one of cron, every and at, such as {"cron": "0 9 * * MON"}.`)
	}
	return t, err
}

func readCron(text string) (*cron.SpecSchedule, error) {
	const fields = cron.SecondOptional | cron.Minute | cron.Hour | cron.Dom | cron.Month | cron.Dow
	parsed, err := cron.MustNewParser(fields | cron.Descriptor | cron.Extended | cron.DowOrDom).WithMaxSearchYears(9).Parse(strings.TrimSpace(text))
	spec, ok := parsed.(*cron.SpecSchedule)
	if err != nil || !ok || strings.Contains(text, "=") {
		return nil, fault.Invalid("schedule.cron is not valid. Give minute, hour, day of the month, month and weekday, such as \"0 9 * * MON-FRI\".")
	}
	return spec, nil
}

// first returns the first instant of a job that starts now, or the zero time if there is none.
func (t timetable) first(now time.Time) time.Time { return cmp.Or(t.at, t.next(now)) }

// next returns the instant that follows another, or the zero time.
func (t timetable) next(after time.Time) time.Time {
	if t.every > 0 {
		return t.opening(after.Add(t.every))
	}
	const longestSearch = 1000 // in days on which the cron line falls outside the hours
	for i := 0; t.cron != nil && i < longestSearch; i++ {
		if after = t.nextCron(after); after.IsZero() || t.opening(after).Equal(after) {
			return after
		}
		after = t.opening(after).Add(-time.Second)
	}
	return time.Time{}
}

// nextCron works on the wall clock, so that a time of day comes once on a day when
// the clocks change. What runs in every hour keeps its pace through the change.
func (t timetable) nextCron(after time.Time) time.Time {
	const everyHour = 1<<24 - 1
	spec := *t.cron
	if spec.Hour&everyHour == everyHour {
		spec.Location = t.zone
		return spec.Next(after.In(t.zone))
	}
	spec.Location = time.UTC
	for wall := spec.Next(wallOf(after.In(t.zone))); !wall.IsZero(); wall = spec.Next(wall) {
		if next := instantOf(wall, t.zone); next.After(after) {
			return next
		}
	}
	return time.Time{}
}

// opening returns at, or the start of the next active hours if it lies outside them.
func (t timetable) opening(at time.Time) time.Time {
	wall := wallOf(at.In(t.zone))
	since := (wall.Sub(wall.Truncate(day)) - t.open + day) % day
	if t.open == t.shut || since < (t.shut-t.open+day)%day {
		return at
	}
	if open := instantOf(wall.Add(day-since), t.zone); open.After(at) {
		return open
	}
	return at // the hours opened in the first pass of a repeated hour
}

// wallOf returns what the clocks show at t, as a time in UTC.
func wallOf(t time.Time) time.Time {
	_, offset := t.Zone()
	return t.UTC().Add(time.Duration(offset) * time.Second)
}

// instantOf returns the first instant at which the zone's clocks show wall or, if they skip it, the instant when they jump.
func instantOf(wall time.Time, zone *time.Location) time.Time {
	var guesses [2]time.Time
	for i, near := range []time.Duration{-day, day} {
		_, offset := wall.Add(near).In(zone).Zone()
		if guesses[i] = wall.Add(-time.Duration(offset) * time.Second).In(zone); wallOf(guesses[i]).Equal(wall) {
			return guesses[i]
		}
	}
	jump, _ := guesses[0].ZoneBounds()
	return jump
}

// fold counts the instants after due and up to now, and returns the one that follows them.
func (t timetable) fold(due, now time.Time) (folded int64, next time.Time) {
	const most = 200_000 // beyond which counting would hold up other jobs
	for next = t.next(due); !next.IsZero() && !next.After(now); next = t.next(next) {
		if folded++; folded == most {
			return folded, t.next(now)
		}
	}
	return folded, next
}

func tidy(text string) string { return strings.Join(strings.Fields(strings.ToLower(text)), " ") }

// interval reads "30m", "2 hours" or "1h 30m".
func interval(text string) (total time.Duration, ok bool) {
	const longest = 3660 * day
	part := regexp.MustCompile(`^(\d{1,6}|an?\b) ?(s(?:ec(?:ond)?s?)?|m(?:in(?:ute)?s?)?|h(?:(?:ou)?rs?)?|d(?:ays?)?|w(?:eeks?)?) ?`)
	units := map[byte]time.Duration{'s': time.Second, 'm': time.Minute, 'h': time.Hour, 'd': day, 'w': 7 * day}
	for text != "" {
		found := part.FindStringSubmatch(text)
		if found == nil {
			return 0, false
		}
		n, err := strconv.Atoi(found[1])
		if err != nil {
			n = 1
		}
		unit := units[found[2][0]]
		if time.Duration(n) > (longest-total)/unit {
			return 0, false
		}
		total, text = total+time.Duration(n)*unit, text[len(found[0]):]
	}
	return total, total > 0
}
