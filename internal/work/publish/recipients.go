package publish

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/store/deliverable"
	"github.com/cabinet/cabinet/internal/store/people"
	"github.com/cabinet/cabinet/internal/text/phrase"
)

// A Roster is whom someone can send to.
type Roster struct {
	People []people.Person
	Lists  []deliverable.List
}

// Roster returns the people and the lists that the clearance may see. A list has only those who are still on the roster.
func (s *Service) Roster(ctx context.Context, c access.Clearance) (r Roster, err error) {
	r.People, err = s.People.List(ctx, c, people.Filter{Contacts: true})
	if err != nil || c.Level < access.LevelLeadership {
		return r, err
	}
	r.Lists, err = s.Store.Lists(ctx)
	for i, list := range r.Lists {
		r.Lists[i].Members = slices.DeleteFunc(list.Members, func(id int64) bool { return r.Person(id).ID == 0 })
	}
	return r, err
}

// Person returns the person with an id, or the zero Person.
func (r Roster) Person(id int64) people.Person {
	if at := slices.IndexFunc(r.People, func(p people.Person) bool { return p.ID == id }); at >= 0 {
		return r.People[at]
	}
	return people.Person{}
}

// find returns the one person whom a name, an address or an id means. A first name will do if nobody else has it.
func (r Roster) find(words string) (people.Person, error) {
	named := people.Named(r.People, words, nil)
	switch len(named) {
	case 0:
		return people.Person{}, fault.NotFound("%q is neither a list nor a person on the roster, and documents go to nobody else. %s "+
			"Lists are made under Deliverables, and contacts are added under Company, People.", words, r.listNames())
	case 1:
		return named[0], nil
	}
	return people.Person{}, fault.Invalid("%q could be %s or %s. Give the whole name or the address.", words, named[0].Name, named[1].Name)
}

func (r Roster) listNames() string {
	var names []string
	for _, list := range r.Lists {
		names = append(names, fmt.Sprintf("%s (%s)", list.Name, phrase.Count(len(list.Members), "person")))
	}
	if len(names) == 0 {
		return "There are no lists yet."
	}
	return "The lists are: " + strings.Join(names, ", ") + "."
}

// PutList stores a list of the people whom some names, addresses or ids mean.
func (s *Service) PutList(ctx context.Context, by people.Person, name string, members []string) (deliverable.List, error) {
	roster, err := s.Roster(ctx, by.Clearance())
	if err != nil {
		return deliverable.List{}, err
	}
	list := deliverable.List{Name: name}
	for _, words := range members {
		person, err := roster.find(strings.TrimSpace(words))
		if err != nil {
			return list, err
		}
		list.Members = append(list.Members, person.ID)
	}
	return s.Store.PutList(ctx, list)
}

// address fills in a sending's recipients, each once. It refuses if any of them cannot be reached, so that nobody is left out unnoticed.
func (s *Service) address(ctx context.Context, c access.Clearance, sending *deliverable.Sending, to []string) error {
	roster, err := s.Roster(ctx, c)
	if err != nil {
		return err
	}
	var ids []int64
	var lists []string
	for _, words := range to {
		if at := slices.IndexFunc(roster.Lists, func(l deliverable.List) bool { return l.Called(words) }); at >= 0 {
			ids, lists = append(ids, roster.Lists[at].Members...), append(lists, roster.Lists[at].Name)
			continue
		}
		person, err := roster.find(strings.TrimSpace(words))
		if err != nil {
			return err
		}
		ids = append(ids, person.ID)
	}
	if len(ids) == 0 {
		return fault.Invalid("Say whom it is for: a list, or people on the roster. %s", roster.listNames())
	}
	sending.List = strings.Join(lists, ", ")
	for _, id := range slices.Compact(slices.Sorted(slices.Values(ids))) {
		person := roster.Person(id)
		recipient, reached := s.Reach(person)
		if !reached {
			remedy := "Connect a mailbox under Settings, Channels."
			if person.Email == "" {
				remedy = "Give them an email address under Company, People, and connect a mailbox if there is none."
			}
			return fault.Conflict("No channel reaches %s, so nothing was sent. %s Or download the file and send it yourself.", person.Name, remedy)
		}
		recipient.Linked = recipient.Linked || sending.Format == deliverable.Linked
		sending.Recipients = append(sending.Recipients, recipient)
	}
	return nil
}
