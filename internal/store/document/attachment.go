package document

import (
	"context"
	"errors"
	"fmt"
	"path"

	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/platform/source"
	"github.com/cabinet/cabinet/internal/text/extract"
)

// attachedBytes bounds how much of one attachment goes into a message.
const attachedBytes = 40_000

// An Attachment is a file sent with a message.
type Attachment struct {
	Name    string
	Data    []byte
	Tainted bool // it came from outside the company
}

// Attach reads a file sent into a conversation with the given clearance. It
// returns the opening pages as sources, and notices for both the user and the model.
//
// A file that has more pages, sheets to query or tracked changes is also stored,
// for those who can read that conversation alone, so that tools can reach the rest.
func (s *Store) Attach(ctx context.Context, c access.Clearance, a Attachment) (sources []source.Source, notices []string, err error) {
	name, err := CleanName(a.Name)
	if err != nil {
		return nil, nil, err
	}
	err = s.reader.Use(ctx, name, a.Data, func(content *extract.Document) (err error) {
		sources, notices, err = s.attach(ctx, c, name, a, content)
		return err
	})
	return sources, notices, err
}

func (s *Store) attach(ctx context.Context, c access.Clearance, name string, a Attachment, content *extract.Document) (sources []source.Source, notices []string, err error) {
	shown, whole := opening(content.Parts)
	d := Document{Name: name, Date: s.clock.Now(), Tainted: a.Tainted || content.Outside}
	for _, notice := range content.Notices {
		notices = append(notices, name+": "+notice)
	}
	cut := fmt.Sprintf("%s: only pages 1-%d of %d fit in the message.", name, shown[len(shown)-1].Page, content.Pages)
	if c.Level < access.LevelTeam || whole && len(content.Sheets) == 0 && len(content.Review) == 0 {
		if !whole {
			notices = append(notices, cut+" Send the rest as separate files.")
		}
		return sourcesOf(d, shown), notices, nil
	}
	if d, err = s.keep(ctx, c, Upload{Name: name, Data: a.Data, Tainted: a.Tainted}, content); err != nil {
		return nil, nil, err
	}
	switch {
	case !whole:
		notices = append(notices, fmt.Sprintf("%s It is kept as the %s document %q, where read_document reads every page.", cut, d.Label.Visibility, d.Name))
	case d.Reviewed:
		notices = append(notices, fmt.Sprintf("%s has tracked changes or comments. It is kept as the %s document %q, where read_document gives them.", name, d.Label.Visibility, d.Name))
	default:
		notices = append(notices, fmt.Sprintf("%s is kept as the %s document %q, so that its rows can be queried.", name, d.Label.Visibility, d.Name))
	}
	return sourcesOf(d, shown), notices, nil
}

// opening returns the whole pages that fit in a message, or what fits of an outsize first one.
func opening(parts []extract.Part) (shown []extract.Part, whole bool) {
	used := 0
	for _, page := range byPage(parts) {
		if used += weight(page); used > attachedBytes {
			if len(shown) == 0 {
				shown = extract.Cut(page[0], attachedBytes)[:1]
			}
			return shown, false
		}
		shown = append(shown, page...)
	}
	return shown, true
}

// keep stores an attachment, never as a version of a document that others read or own.
func (s *Store) keep(ctx context.Context, c access.Clearance, u Upload, content *extract.Document) (Document, error) {
	switch {
	case c.PersonID != 0:
		u.Visibility = access.Private
	case c.Level == access.LevelLeadership:
		u.Visibility = access.Leadership
	default:
		u.Visibility = access.Team
	}
	for n, name := 2, u.Name; ; n++ {
		other, err := s.Get(ctx, c, u.Name)
		if errors.Is(err, fault.ErrNotFound) || err == nil && other.Label == (access.Label{Visibility: u.Visibility, OwnerID: c.PersonID}) {
			break
		} else if err != nil {
			return Document{}, err
		}
		if other.digest == digestOf(u.Data, content) {
			return other, nil
		}
		u.Name = fmt.Sprintf("%s (%d)%s", stemOf(name), n, path.Ext(name))
	}
	receipt, err := s.put(ctx, c, u, content)
	return receipt.Document, err
}
