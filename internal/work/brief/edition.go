package brief

import "github.com/cabinet/cabinet/internal/platform/config"

// An edition is one of the daily briefs.
type edition struct {
	slug, kind, name string
	time             func(config.Briefs) string
	// twin is the brief whose news is not news in this one. The edition without one keeps to the long view.
	twin string
	// narrow takes out of the facts what is not for this edition.
	narrow func(*Facts)
	prompt string
}

func editions() []edition {
	reflection := edition{
		slug:   "brief-reflection",
		kind:   "principal_reflection",
		name:   "Reflection",
		time:   func(b config.Briefs) string { return b.Reflection },
		narrow: keepLongView,
		prompt: "Write a short reflection, a step back from the day. Set what is up for review, has gone quiet or is in " +
			"trouble against the company's priorities, and say what pattern you see, if any. End with the one question " +
			"that is most worth their thought.",
	}
	morning := edition{
		slug:   "brief-morning",
		kind:   "principal_brief_morning",
		name:   "Morning brief",
		time:   func(b config.Briefs) string { return b.Morning },
		twin:   "brief-end-of-day",
		narrow: func(f *Facts) { f.Tomorrow = nil },
		prompt: "Write the morning brief. Open with the one thing that matters most today, and why. Then give each of " +
			"today's meetings with its time and what they should know before it. Then the mail that waits, what needs " +
			"their decision, what is due and who owns it, corrections, numbers that moved, and what else is new.",
	}
	endOfDay := edition{
		slug:   "brief-end-of-day",
		kind:   "principal_brief_eod",
		name:   "End-of-day brief",
		time:   func(b config.Briefs) string { return b.EndOfDay },
		twin:   "brief-morning",
		narrow: func(f *Facts) { f.Meetings = nil },
		prompt: "Write the end-of-day brief: what was decided, what is still open or waits for them, and what tomorrow brings.",
	}
	return []edition{reflection, morning, endOfDay}
}

func keepLongView(f *Facts) {
	f.Meetings, f.Tomorrow, f.Upcoming = nil, nil, nil
	f.Due, f.Mail, f.Waiting, f.Alerts, f.Corrected = nil, nil, nil, nil, nil
	f.Calendar = NoCalendar // since it is shown no meetings, it must say nothing of them
	// These are background. The morning brief brings them, so they are no cause to reflect.
	for _, background := range [][]Item{f.Decided, f.Numbers} {
		for i := range background {
			background[i].Minor = true
		}
	}
}

const briefRules = " It is for the owner, on a phone: at most 200 words and two lines for each meeting, without a title " +
	"or a greeting. Code has gathered the facts in the sources above. Use only those and the company profile, lead with " +
	"what is marked as new, and invent no event or figure. If there are no such sources, say that you found nothing that " +
	"needs attention, and name the priority to work on. Leave out what could not be checked, which is added for you."

var calendarRules = map[CalendarState]string{
	CalendarRead: " Their calendar was read: the meetings in the sources are all that it has for that day.",
	CalendarUnread: " Their calendar could not be read in full, so there may be other meetings. " +
		"Never call a day free, clear or quiet.",
	NoCalendar: " You have not seen their calendar, so say nothing of meetings or of how free a day is.",
}

// freeDay matches a claim that there are no meetings, which only a calendar that was read can bear out.
const freeDay = `(?i)\b(` +
	`(no|zero|without( any)?|(\w+n['’]t|not) have any) (\w+ )?(meetings|appointments|calls (today|tomorrow))|meeting-free` +
	`|(calendar|diary|schedule|agenda|day|today|tomorrow|morning|afternoon)(['’]s| is| looks| seems| stays| remains) ` +
	`(\w+ )?(free|clear|empty|open|yours)` +
	`|(free|clear|empty|open) (day|calendar|diary|schedule|agenda|morning|afternoon)` +
	`|(day|morning|afternoon) (free|clear)` +
	`|(free|clear) (all day|today|tomorrow)` +
	`|nothing( else)?( is)? (on|in) (your|the) (calendar|diary|schedule|agenda)` +
	`|nothing( is)? (booked|scheduled)` +
	`|meetings( today| tomorrow)?\W+none` +
	`)\b`
