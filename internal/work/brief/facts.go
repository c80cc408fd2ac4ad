package brief

import (
	"slices"
	"time"

	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/platform/lineage"
	"github.com/cabinet/cabinet/internal/platform/source"
)

// An Item is one thing to know.
type Item struct {
	Kind string `json:"kind" doc:"meeting, commitment, obligation, decision, approval, alert, number, source or the like."`
	ID   string `json:"id,omitempty" doc:"Its id among those of its kind."`
	Text string `json:"text"`
	Note string `json:"note,omitempty" doc:"How it stands, such as: overdue since 2 March."`
	URL  string `json:"url,omitempty" doc:"Its page, where that does not follow from its kind."`
	// Known is what Cabinet knows of a meeting's people and their company.
	Known []Item `json:"known,omitempty" doc:"For a meeting: the obligations, open commitments and recent mail that bear on it."`

	// Overdue says that the day on which it was due has passed.
	Overdue bool `json:"-"`
	// Notice is Note as data, where that tells of a fault.
	Notice fault.Notice `json:"-"`
	// Ref names the record that the text is from, if a model wrote that, and Label is its label.
	Ref   lineage.Ref  `json:"-"`
	Label access.Label `json:"-"`
	// Source is given to a model in place of Text, so that it can be cited, and blanked when its record is deleted.
	Source *source.Source `json:"-"`
	// Stage makes a known item news again when it changes. An item that is Minor is never news.
	Stage string `json:"-"`
	Minor bool   `json:"-"`
}

func (i Item) String() string {
	if i.Note == "" {
		return i.Text
	}
	return i.Text + " (" + i.Note + ")"
}

// Because returns the item with a fault as its note.
func (i Item) Because(notice fault.Notice) Item {
	i.Note, i.Notice = line(notice.Error()), notice
	return i
}

// A CalendarState says whether the meetings in the facts are all that there are. The values are public.
type CalendarState string

// The states.
const (
	NoCalendar     CalendarState = "none"
	CalendarRead   CalendarState = "read"
	CalendarUnread CalendarState = "unread" // wholly or in part, so there may be other meetings
)

// Facts are what one person needs to know now.
type Facts struct {
	Date     string        `json:"date"`
	Timezone string        `json:"timezone"`
	Calendar CalendarState `json:"calendar" enum:"none,read,unread" doc:"Only with read are the meetings all that there are."`

	Meetings  []Item `json:"meetings" doc:"Today's, from the reader's own calendars."`
	Tomorrow  []Item `json:"tomorrow" doc:"Tomorrow's meetings."`
	Due       []Item `json:"due" doc:"Open commitments that are overdue or due within a week, and contracts' deadlines."`
	Mail      []Item `json:"mail" doc:"Mail that nobody has dealt with. What became an alert is among the alerts too."`
	Waiting   []Item `json:"waiting" doc:"What waits for approval."`
	Corrected []Item `json:"corrected" doc:"Figures that have changed since they were used."`
	Reopened  []Item `json:"reopened" doc:"Decisions whose grounds no longer hold."`
	Numbers   []Item `json:"numbers" doc:"What moved in the books, and whether they are more than a month old."`
	Alerts    []Item `json:"alerts"`
	Decided   []Item `json:"decided" doc:"The decisions of the last week."`
	Review    []Item `json:"review" doc:"Decisions whose review date has come."`
	Quiet     []Item `json:"quiet" doc:"Active initiatives of which nothing has been said for two weeks."`
	Goals     []Item `json:"goals" doc:"Those at risk or off track."`
	Upcoming  []Item `json:"upcoming" doc:"Schedules that run within a day."`
	Unchecked []Item `json:"unchecked" doc:"What could not be checked."`

	now time.Time // in the person's zone
}

// Now returns the time at which the facts are gathered, in the reader's zone.
func (f Facts) Now() time.Time { return f.now }

const uncheckedTitle = "Could not be checked"

type titledList struct {
	title string
	items *[]Item
}

// lists returns all the lists, the most pressing first.
func (f *Facts) lists() []titledList {
	return []titledList{
		{"Meetings today", &f.Meetings},
		{"Due", &f.Due},
		{"Mail that waits", &f.Mail},
		{"Waiting for approval", &f.Waiting},
		{"Corrections", &f.Corrected},
		{"Reopened decisions", &f.Reopened},
		{"Numbers", &f.Numbers},
		{"Alerts", &f.Alerts},
		{"Newly decided", &f.Decided},
		{"Up for review", &f.Review},
		{"Gone quiet", &f.Quiet},
		{"Goals in trouble", &f.Goals},
		{"Meetings tomorrow", &f.Tomorrow},
		{"Scheduled", &f.Upcoming},
		{uncheckedTitle, &f.Unchecked},
	}
}

// A Section is one list of the facts, under its heading.
type Section struct {
	Title string
	Items []Item
}

// Sections returns the lists that are not empty, the most pressing first. A mail is not repeated among the alerts.
func (f Facts) Sections() []Section {
	f.Alerts = slices.DeleteFunc(slices.Clone(f.Alerts), func(alert Item) bool {
		return slices.ContainsFunc(f.Mail, func(mail Item) bool { return mail.Kind == alert.Kind && mail.ID == alert.ID })
	})
	var sections []Section
	for _, l := range f.lists() {
		if len(*l.items) > 0 {
			sections = append(sections, Section{l.title, *l.items})
		}
	}
	return sections
}

// localOnly returns the items that no hosted model or chat service may get, each once.
func localOnly(f Facts) []Item {
	var found []Item
	listed := map[string]bool{}
	for _, s := range f.Sections() {
		for _, item := range s.Items {
			for _, i := range append([]Item{item}, item.Known...) {
				id := i.Kind + ":" + i.ID
				if i.Label.LocalOnly && !listed[id] {
					listed[id] = true
					found = append(found, i)
				}
			}
		}
	}
	return found
}
