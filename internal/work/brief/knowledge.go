package brief

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/store/memory"
	"github.com/cabinet/cabinet/internal/store/people"
	"github.com/cabinet/cabinet/internal/text/deadline"
	"github.com/cabinet/cabinet/internal/text/ical"
)

// knowledge is what the reader may see of all that could bear on a meeting.
type knowledge struct {
	reader   people.Person
	roster   []people.Person
	ownNames []string // the words in the company's and its people's names, in lower case
	records  []record
}

type record struct {
	Item
	mention  mention
	assignee int64
}

func (k knowledge) find(guest ical.Guest) people.Person {
	at := slices.IndexFunc(k.roster, func(p people.Person) bool { return hasAddress(p, guest.Email) })
	if at < 0 {
		return people.Person{}
	}
	return k.roster[at]
}

// isOurs reports whether a guest is of the company: on its staff, or with an address at the reader's own domain.
func (k knowledge) isOurs(guest ical.Guest) bool {
	if person := k.find(guest); person.ID != 0 {
		return person.Role != access.RoleContact
	}
	theirs := companyOf(guest.Email)
	return theirs != "" && (theirs == companyOf(k.reader.Email) || slices.Contains(k.ownNames, theirs))
}

// about returns the first few records of each kind that speak of a party, or are a colleague's to do.
func (k knowledge) about(p party, colleagues []int64) []Item {
	const mostOfAKind = 3
	var items []Item
	count := map[string]int{}
	for _, r := range k.records {
		isColleagues := r.assignee != 0 && slices.Contains(colleagues, r.assignee)
		if count[r.Kind] < mostOfAKind && (isColleagues || p.isIn(r.mention)) {
			count[r.Kind]++
			r.Minor = true // whether it is news is for its own list to say
			items = append(items, r.Item)
		}
	}
	return items
}

func (d Diary) know(ctx context.Context, p people.Person, now time.Time) (knowledge, error) {
	c := p.Clearance()
	roster, rosterErr := d.People.List(ctx, c, people.Filter{Contacts: true})
	profile, _ := d.Company.Profile(c) // one that cannot be read is reported by itself
	ownNames := []string{profile.Name}
	for _, person := range roster {
		if person.Role != access.RoleContact {
			ownNames = append(ownNames, person.Name)
		}
	}
	obligations, obligationsErr := d.obligations(ctx, c)
	commitments, commitmentsErr := d.commitments(ctx, c, now)
	mail, mailErr := d.recentMail(ctx, c, now)
	k := knowledge{
		reader:   p,
		roster:   roster,
		ownNames: wordsOf(spaced(ownNames)),
		records:  slices.Concat(obligations, commitments, mail),
	}
	return k, errors.Join(rosterErr, obligationsErr, commitmentsErr, mailErr)
}

func (d Diary) obligations(ctx context.Context, c access.Clearance) (records []record, err error) {
	all, err := d.Obligations.List(ctx, c)
	for _, o := range all {
		if o.Done() {
			continue
		}
		var files []string
		for _, clause := range o.Clauses {
			files = append(files, clause.Document)
		}
		item := Item{
			Kind: "obligation", ID: fmt.Sprint(o.ID), Text: line(o.Title), Note: "obligation, " + o.Standing(),
			URL: fmt.Sprint("/app/obligations/", o.ID), Ref: o.Ref(), Label: o.Label, Overdue: o.DaysLeft < 0,
		}
		records = append(records, record{Item: item, mention: mentionOf(o.Title, files...)})
	}
	return records, err
}

func (d Diary) commitments(ctx context.Context, c access.Clearance, now time.Time) (records []record, err error) {
	const most = 500
	open, err := d.Memory.List(ctx, c, memory.Filter{Kind: memory.Commitment, Status: memory.Open, Limit: most})
	never := now.AddDate(100, 0, 0)
	slices.SortStableFunc(open, func(a, b memory.Memory) int { return cmp.Or(a.Due, never).Compare(cmp.Or(b.Due, never)) })
	for _, m := range open {
		note := "open commitment"
		if m.Assignee != "" {
			note += " of " + m.Assignee
		}
		if !m.Due.IsZero() {
			standing, _ := dueness(m.Due, deadline.DayOf(now))
			note += ", " + standing
		}
		item := remembered(m, "", note)
		item.Overdue = !m.Due.IsZero() && m.Due.Before(deadline.DayOf(now))
		records = append(records, record{item, mentionOf(m.Summary, m.Assignee), m.AssigneeID})
	}
	return records, err
}

func (d Diary) recentMail(ctx context.Context, c access.Clearance, now time.Time) (records []record, err error) {
	all, err := d.Alerts.Mail(ctx, c, now.AddDate(0, 0, -recentDays))
	for _, m := range all {
		records = append(records, record{Item: mailItem(m, now), mention: mentionOf(m.Subject+" "+m.Headline, m.From)})
	}
	return records, err
}
