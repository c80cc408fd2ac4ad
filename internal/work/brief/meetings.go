package brief

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/store/company"
	"github.com/cabinet/cabinet/internal/store/memory"
	"github.com/cabinet/cabinet/internal/store/obligation"
	"github.com/cabinet/cabinet/internal/store/people"
	"github.com/cabinet/cabinet/internal/text/ical"
	"github.com/cabinet/cabinet/internal/work/alert"
	"github.com/cabinet/cabinet/internal/work/sync"
	"github.com/cabinet/cabinet/internal/work/sync/calendar"
)

// A diaryCalendar is one of a person's own calendars, as it was last read.
type diaryCalendar struct {
	ical.Agenda
	name  string
	label access.Label
	// isCurrent says that it was read lately, and so has all of today and tomorrow.
	isCurrent bool
}

// A Diary gathers a person's meetings, each with what is known of its people.
type Diary struct {
	Sources     *sync.Service
	People      *people.Store
	Company     *company.Store
	Memory      *memory.Store
	Obligations *obligation.Store
	Alerts      *alert.Service
}

// Gather is a Gatherer.
func (d Diary) Gather(ctx context.Context, p people.Person, f *Facts) error {
	calendars, err := d.calendarsOf(ctx, p, f.now)
	if err != nil {
		f.Calendar = CalendarUnread
		return err
	}
	if len(calendars) == 0 {
		return nil
	}
	f.Calendar = CalendarRead
	var meetings []meeting
	for _, own := range calendars {
		if !own.isCurrent || len(own.Skipped) > 0 || !p.Clearance().Sees(own.label) {
			f.Calendar = CalendarUnread
		}
		if p.Clearance().Sees(own.label) {
			meetings = appendMeetings(meetings, own, p)
			f.Unchecked = append(f.Unchecked, skippedEvents(own)...)
		}
	}
	slices.SortStableFunc(meetings, func(a, b meeting) int { return a.sortTime().Compare(b.sortTime()) })

	known, err := d.know(ctx, p, f.now) // the meetings are listed even without it
	today := ical.Day(f.now)
	tomorrow := ical.Day(today.To)
	for _, m := range meetings {
		if today.Holds(m.Event) {
			f.Meetings = append(f.Meetings, known.describe(m, today))
		}
		if tomorrow.Holds(m.Event) {
			item := known.describe(m, tomorrow)
			item.Minor = true // it is the next morning's news
			f.Tomorrow = append(f.Tomorrow, item)
		}
	}
	return err
}

// CatchUp waits briefly for those of a person's calendars that are overdue. On a computer
// that has just woken, the brief would otherwise be written a moment before they are read.
func (d Diary) CatchUp(ctx context.Context, p people.Person) {
	const patience = 15 * time.Second
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	sources, _ := sourcesOf(ctx, d.Sources, p) // Gather reports a failure
	now := d.Sources.Clock.Now()
	for _, s := range sources {
		isDue := !s.NextRun.After(now) || healthOf(s, now) == sync.Stale
		if isCalendarOf(s, p) && isDue {
			_, _ = d.Sources.Run(ctx, p, s.Name) // the last line names one that could not be read
		}
	}
}

// calendarsOf returns a person's own calendars. Nobody gets a colleague's, whatever its source's label.
func (d Diary) calendarsOf(ctx context.Context, p people.Person, now time.Time) ([]diaryCalendar, error) {
	sources, err := sourcesOf(ctx, d.Sources, p)
	if err != nil {
		return nil, err
	}
	var calendars []diaryCalendar
	for _, s := range sources {
		if !isCalendarOf(s, p) {
			continue
		}
		own := diaryCalendar{
			name:      s.Name,
			label:     access.PrivateTo(p.ID).Join(s.Label.Marks()).Join(access.Outside()),
			isCurrent: healthOf(s, now) == sync.Current,
		}
		// Until a new address has been read, what is stored is from the old one.
		if s.Health != sync.Unread {
			own.Agenda, err = calendar.Stored(ctx, d.Sources.Memo(s.Name))
			if err != nil {
				return nil, err
			}
		}
		calendars = append(calendars, own)
	}
	return calendars, nil
}

func skippedEvents(own diaryCalendar) (items []Item) {
	for _, event := range own.Skipped {
		items = append(items, Item{
			Kind: "event", ID: digest(event.Title), Text: fmt.Sprintf("%q in the calendar %s", event.Title, own.name),
			Note: event.Reason, URL: sourceURL(own.name), Label: own.label,
		})
	}
	return items
}

type meeting struct {
	ical.Event
	label access.Label
}

// sortTime puts what lasts all day first.
func (m meeting) sortTime() time.Time {
	if m.AllDay {
		return time.Time{}
	}
	return m.Start
}

func hasAddress(p people.Person, address string) bool {
	same := func(own string) bool { return own != "" && strings.EqualFold(own, address) }
	return same(p.Email) || slices.ContainsFunc(p.EmailAliases, same)
}

// appendMeetings adds a calendar's events, but not those that the person declined or that another calendar has too.
func appendMeetings(meetings []meeting, own diaryCalendar, p people.Person) []meeting {
	declined := func(g ical.Guest) bool { return g.Declined && hasAddress(p, g.Email) }
	listed := map[string]bool{}
	for _, m := range meetings {
		listed[m.ID+m.Title] = true
	}
	for _, event := range own.Events {
		if !listed[event.ID+event.Title] && !slices.ContainsFunc(event.Guests, declined) {
			meetings = append(meetings, meeting{event, own.label})
		}
	}
	return meetings
}

// hours says when a meeting is on one of its days.
func (m meeting) hours(day ical.Window) string {
	const clock = "15:04"
	zone := day.From.Location()
	start, end := m.Start.In(zone).Format(clock), m.End.In(zone).Format(clock)
	beganBefore, endsAfter := m.Start.Before(day.From), m.End.After(day.To)
	switch {
	case m.AllDay, beganBefore && endsAfter:
		return "all day"
	case beganBefore:
		return "until " + end
	case endsAfter, m.Start.Equal(m.End):
		return "from " + start
	}
	return start + "–" + end
}

// describe returns a meeting on one of its days, with what bears on it.
func (k knowledge) describe(m meeting, day ical.Window) Item {
	const mostNamed = 4
	var names []string
	var outsiders []ical.Guest
	var colleagues []int64
	for _, guest := range m.Guests {
		if guest.Declined || hasAddress(k.reader, guest.Email) {
			continue
		}
		person := k.find(guest)
		name := cmp.Or(person.Name, guest.Name, guest.Email)
		if k.isOurs(guest) {
			names, colleagues = append(names, name), append(colleagues, person.ID)
			continue
		}
		guest.Name = cmp.Or(person.Name, guest.Name)
		outsiders = append(outsiders, guest)
		_, domain, _ := strings.Cut(guest.Email, "@")
		if companyOf(guest.Email) != "" && name != guest.Email {
			name += " of " + domain
		}
		names = slices.Insert(names, len(outsiders)-1, name)
	}
	note := m.hours(day)
	if len(names) > 0 {
		note += ", with " + strings.Join(names[:min(len(names), mostNamed)], ", ")
	}
	if len(names) > mostNamed {
		note += fmt.Sprintf(" and %d more", len(names)-mostNamed)
	}
	if m.Location != "" && !strings.Contains(m.Location, "://") { // a link to a call often holds its password
		note += ", at " + m.Location
	}
	// What a colleague owes bears on a small meeting of our own, not on one with a customer or with everybody.
	if len(outsiders) > 0 || len(colleagues) > mostNamed {
		colleagues = nil
	}
	return Item{
		Kind:  "meeting",
		ID:    digest(m.ID),
		Text:  m.Title,
		Note:  line(note),
		Known: k.about(partyOf(m.Title, outsiders, k.ownNames), colleagues),
		Label: m.label,
		Stage: fmt.Sprint(day.From.Unix(), m.Start.Unix()),
		Minor: m.AllDay && len(names) == 0, // such as where they work today
	}
}
