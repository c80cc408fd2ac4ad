package alert

import (
	"context"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/platform/db"
	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/store/people"
)

// The channels that are not a chat service or email.
const (
	Web       = "web"
	Preferred = "preferred" // whichever the person prefers on the roster
)

// slackDM is Open Executive's name for Slack.
const slackDM = "slack_dm"

// Channels returns the names that Preferences.Channels may hold.
func Channels() []string {
	return []string{Web, Preferred, slackDM, people.Email, "telegram", "discord", "googlechat"}
}

const (
	clockTime = "15:04"
	maxMuted  = 200
)

// Preferences say which alerts interrupt one person, where and when.
type Preferences struct {
	Threshold   Severity `json:"severity_threshold" enum:"low,medium,high,urgent" doc:"Lesser alerts are listed, and not sent."`
	QuietStart  string   `json:"quiet_hours_start" doc:"HH:MM, or empty."`
	QuietEnd    string   `json:"quiet_hours_end" doc:"HH:MM, or empty."`
	QuietZone   string   `json:"quiet_hours_tz" doc:"An IANA zone; empty for the person's own."`
	UrgentWakes bool     `json:"urgent_in_quiet_hours" doc:"Send urgent alerts during quiet hours too."`
	Channels    []string `json:"channels_enabled" doc:"Of web, preferred, slack_dm, email, telegram, discord and googlechat."`
	MutedTopics []string `json:"muted_topics"`
}

// Preferences returns a person's. By default leadership hears on the web and their preferred channel, and the team on the web.
func (s *Service) Preferences(ctx context.Context, p people.Person) (Preferences, error) {
	return preferences(ctx, s.DB, p)
}

func preferences(ctx context.Context, q db.Querier, p people.Person) (Preferences, error) {
	prefs := Preferences{Threshold: Medium, Channels: []string{Web}, MutedTopics: []string{}}
	if p.Role.Level() == access.LevelLeadership {
		prefs.Channels = append(prefs.Channels, Preferred)
	}
	err := q.QueryRow(ctx, `SELECT preferences FROM alert_preferences WHERE person_id = $1`, p.ID).Scan(db.JSON(&prefs))
	return prefs, db.IfNoRows(err, nil)
}

// UpdatePreferences changes a person's preferences by calling edit on them.
func (s *Service) UpdatePreferences(ctx context.Context, p people.Person, edit func(*Preferences) error) (prefs Preferences, err error) {
	err = s.write(ctx, func(tx *db.Tx) (err error) {
		prefs, err = s.UpdatePreferencesTx(ctx, tx, p, edit)
		return err
	})
	return prefs, err
}

// UpdatePreferencesTx is UpdatePreferences inside the caller's transaction.
func (s *Service) UpdatePreferencesTx(ctx context.Context, tx *db.Tx, p people.Person, edit func(*Preferences) error) (Preferences, error) {
	prefs, err := preferences(ctx, tx, p)
	if err == nil {
		err = edit(&prefs)
	}
	if err == nil {
		err = prefs.tidy()
	}
	if err != nil {
		return prefs, err
	}
	// What was held under the old quiet hours is weighed again.
	if _, err := tx.Exec(ctx, `UPDATE alert_holds SET due_at = $2 WHERE person_id = $1`, p.ID, s.Clock.Now()); err != nil {
		return prefs, err
	}
	s.Queue.Wake(tx, delivering)
	s.announce(tx, access.PrivateTo(p.ID), Change{})
	_, err = tx.Exec(ctx, `INSERT INTO alert_preferences (person_id, preferences) VALUES ($1, $2)
		ON CONFLICT (person_id) DO UPDATE SET preferences = excluded.preferences`, p.ID, db.JSON(prefs))
	return prefs, err
}

func (p *Preferences) tidy() error {
	if len(p.MutedTopics) > maxMuted {
		return fault.Invalid("At most %d topics can be muted. Unmute some first.", maxMuted)
	}
	p.MutedTopics, p.QuietZone = topics(p.MutedTopics), strings.TrimSpace(p.QuietZone)
	channels := []string{}
	for _, name := range p.Channels {
		if name = strings.ToLower(strings.TrimSpace(name)); name == "slack" {
			name = slackDM
		}
		switch {
		case name == "persisted", slices.Contains(channels, name): // every alert is stored
		case slices.Contains(Channels(), name):
			channels = append(channels, name)
		default:
			return fault.Invalid("A channel must be one of %s.", strings.Join(Channels(), ", "))
		}
	}
	p.Channels = channels
	for _, text := range []*string{&p.QuietStart, &p.QuietEnd} {
		if *text = strings.TrimSpace(*text); *text == "" {
			continue
		}
		t, err := time.Parse(clockTime, *text)
		if err != nil {
			return fault.Invalid("Quiet hours need times such as 22:00 and 07:00.")
		}
		*text = t.Format(clockTime)
	}
	switch {
	case p.Threshold.rank() < 0:
		return fault.Invalid("The lowest severity must be low, medium, high or urgent.")
	case (p.QuietStart == "") != (p.QuietEnd == ""), p.QuietStart != "" && p.QuietStart == p.QuietEnd:
		return fault.Invalid("Quiet hours need a start and a different end. Leave both empty for none.")
	}
	return people.CheckZone(p.QuietZone)
}

// mutes reports whether a muted topic is among the alert's own, or in its headline as whole words.
func (p Preferences) mutes(a Alert) bool {
	about := words(a.Headline) + words(strings.Join(a.Topics, " "))
	return slices.ContainsFunc(p.MutedTopics, func(topic string) bool { return strings.Contains(about, words(topic)) })
}

// words returns the text's words in lower case, with a space before, between and after them.
func words(text string) string {
	fields := strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return !unicode.In(r, unicode.Letter, unicode.Number, unicode.Mark) })
	if len(fields) == 0 {
		return ""
	}
	return " " + strings.Join(fields, " ") + " "
}

// quietUntil returns the end of the quiet hours that now falls in, or the zero time.
func (p Preferences) quietUntil(now time.Time, own *time.Location) time.Time {
	if zone, err := time.LoadLocation(p.QuietZone); err == nil && p.QuietZone != "" {
		own = zone
	}
	quiet := func(t time.Time) bool {
		clock := t.In(own).Format(clockTime)
		if p.QuietStart <= p.QuietEnd {
			return p.QuietStart <= clock && clock < p.QuietEnd
		}
		return p.QuietStart <= clock || clock < p.QuietEnd
	}
	if !quiet(now) {
		return time.Time{}
	}
	// Walking is right also on a night when the clocks skip or repeat the end.
	end := now.Truncate(time.Minute)
	for quiet(end) {
		end = end.Add(time.Minute)
	}
	return end
}
