package schedule

import (
	"context"
	"errors"

	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/platform/lineage"
	"github.com/cabinet/cabinet/internal/store/outbox"
	"github.com/cabinet/cabinet/internal/store/people"
	"github.com/cabinet/cabinet/internal/tool"
)

// Channels returns the names that a job's Channel may have.
func Channels() []string {
	return []string{Web, "telegram", "slack", "discord", "googlechat", people.Email}
}

// Post knows the channels' addresses and who reads there. Its methods may write.
type Post interface {
	// Resolve returns the destination of a person's or a room's id on a channel.
	Resolve(ctx context.Context, channel, agent, id string) (string, access.Clearance, error)
	Audience(ctx context.Context, destination string) (access.Clearance, error)
	// Address returns where a person is reached on a channel, or with none named, on the one they prefer.
	Address(person people.Person, channel, agent string) (destination, on string, ok bool)
}

// An Audience is where a run's output goes, and what it may draw on.
type Audience struct {
	Destination string           `json:"destination"` // in the outbox
	Clearance   access.Clearance `json:"clearance"`   // never more than the job's person has
	Label       access.Label     `json:"label"`       // of what is sent there
	// Unreached says why the job's channel cannot be used. The output then stays on the web.
	Unreached string `json:"unreached,omitempty"`
}

// Caller returns the job as the starter of other work.
func (d Due) Caller() tool.Caller {
	return tool.Caller{
		Agent: d.Agent, PersonID: d.PersonID, Role: d.Person.Role, Clearance: d.Audience.Clearance, Label: d.Audience.Label.Join(d.Label.Marks()),
		Cause: cause, ReplyTo: d.Audience.Destination, Unattended: true, From: lineage.Given(d.Ref()),
	}
}

// own reports whether the job's person is the only reader.
func (d Due) own() bool { return d.Audience.Clearance.PersonID == d.PersonID }

// situate works out for whom a job would run now.
func (s *Scheduler) situate(ctx context.Context, j Job) (d Due, err error) {
	d.Job = j
	if d.Person, err = s.People.Get(ctx, j.PersonID); err != nil {
		return d, err
	}
	own := d.Person.Clearance()
	if own.Level == access.LevelNone {
		return d, fault.Forbidden("The person for whom it runs is not one of the company's people.")
	}
	to, reader := &d.Audience, own
	switch {
	case j.Destination != "":
		to.Destination = j.Destination
		reader, err = s.Post.Audience(ctx, j.Destination)
	case j.Channel == Web:
		to.Destination = outbox.Web
	case j.Recipient != "":
		to.Destination, reader, err = s.Post.Resolve(ctx, j.Channel, j.Agent, j.Recipient)
	case j.Channel == "":
		to.Destination = outbox.ToPerson(j.PersonID)
	default:
		var ok bool
		if to.Destination, _, ok = s.Post.Address(d.Person, j.Channel, j.Agent); !ok {
			to.Destination = outbox.Web
			to.Unreached = "Its channel, " + j.Channel + ", is not set up or does not know its reader, so its output stays on the web."
		}
	}
	if errors.Is(err, fault.ErrNotFound) {
		return d, fault.NotFound("Its reader is not on the roster. Add them, or give the job another channel.")
	} else if err != nil {
		return d, err
	}
	// Someone may send their own words anywhere, but not what a model wrote with leadership's clearance.
	theirOwn := j.Label.Visibility == access.Private && j.Label.Level < access.LevelLeadership
	if !theirOwn && !reader.Sees(j.Label) {
		return d, fault.Forbidden("Its readers may no longer see all that they could when it was made. Make it again.")
	}
	to.Clearance = access.Clearance{Level: min(reader.Level, own.Level)}
	switch {
	case reader.PersonID == j.PersonID:
		to.Clearance, to.Label = own, access.PrivateTo(j.PersonID)
	case reader.PersonID != 0:
		to.Label = access.PrivateTo(reader.PersonID)
	case to.Clearance.Level > access.LevelNone:
		to.Label = access.Label{Visibility: access.Team}.At(to.Clearance.Level)
	}
	return d, nil
}

// PreferredChannel returns the channel on which a person would be written to now.
func (s *Scheduler) PreferredChannel(person people.Person) string {
	if _, on, ok := s.Post.Address(person, "", ""); ok {
		return on
	}
	return Web
}
