package sync

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/store/document"
	"github.com/cabinet/cabinet/internal/store/number"
	"github.com/cabinet/cabinet/internal/store/number/book"
)

// An entry says what became of a file in a source with books. The values are stored.
type entry string

const (
	notBooks entry = ""
	entered  entry = "entered"
	// A file that is only offered has the role that it could be given.
	offeredAsBudget = entry(book.Budget)
	offeredAsActual = entry(book.Actual)
)

// An Offer is a file that a person may add to the books: a model, or a statement that names another company.
type Offer struct {
	DocumentID int64  `json:"document_id"`
	Name       string `json:"name"`
	Books      string `json:"books" enum:"actual,budget"`
}

// keepBooks decides on each version that has not been looked at, in the order of arrival.
func (r *run) keepBooks(ctx context.Context) error {
	if r.outcome.Changed > 0 {
		// A new version of a file in the books follows it there.
		if err := r.Books.CatchUp(ctx); err != nil {
			return err
		}
	}
	role := book.Scenario(r.src.books())
	if role == "" {
		return nil
	}
	byArrival := func(a, b *record) int { return cmp.Compare(a.document, b.document) }
	for _, rec := range slices.SortedFunc(maps.Values(r.records), byArrival) {
		if rec.document == 0 || rec.gone {
			continue
		}
		if err := r.decide(ctx, rec, role); err != nil {
			return err
		}
		switch rec.entry {
		case notBooks:
		case entered:
			r.outcome.InBooks++
		default:
			offer := Offer{DocumentID: rec.document, Name: rec.name, Books: string(rec.entry)}
			r.outcome.Offers = append(r.outcome.Offers, offer)
		}
	}
	return nil
}

func (r *run) decide(ctx context.Context, rec *record, role book.Scenario) error {
	thisVersion := fmt.Sprint(role, "@", rec.version)
	if rec.booked == thisVersion {
		return nil
	}
	result, err := r.enter(ctx, rec.document, role)
	if reason, isFault := fault.Message(err); isFault {
		r.outcome.skip(rec.path, "It is stored, but not in the books. "+reason)
		return nil
	}
	if err != nil {
		return err
	}
	rec.entry, rec.booked = result, thisVersion
	return r.save(ctx, rec)
}

// enter marks a document with the role if it is a statement or an export. What a person has said of it stands.
func (r *run) enter(ctx context.Context, id int64, role book.Scenario) (entry, error) {
	c := r.keeper.Clearance()
	versions, err := r.Documents.Versions(ctx, c, id)
	if err != nil || len(versions) == 0 {
		return notBooks, err
	}
	now, err := r.Books.Look(ctx, c, versions[0])
	switch {
	case err != nil:
		return notBooks, err
	case now.IsBooks():
		return entered, nil
	case now.Offer == "":
		return notBooks, nil
	}
	wasTakenOut, err := r.wasTakenOut(ctx, versions[1:])
	if err != nil || wasTakenOut {
		return notBooks, err
	}
	isRecord := func(kind book.Kind) bool {
		return kind == book.Bank || kind == book.Invoices || kind == book.Subscriptions
	}
	switch {
	case role == book.Actual && now.Summary.Suggested == book.Budget:
		return offeredAsBudget, nil
	case role == book.Budget && slices.ContainsFunc(now.Summary.Kinds, isRecord):
		return offeredAsActual, nil
	case now.Foreign && !r.isInGroup(now.Summary.Entity):
		return entry(role), nil
	}
	_, err = r.Books.Mark(ctx, c, id, number.Marking{Role: role})
	return entered, err
}

// isInGroup reports whether a company's name starts as the workspace's does, as a subsidiary's would.
func (r *run) isInGroup(entity string) bool {
	profile, _ := r.Books.Company.Profile(r.keeper.Clearance()) // without one, no name is in the group
	firstWord := func(name string) string {
		word, _, _ := strings.Cut(strings.TrimPrefix(strings.ToLower(name), "the "), " ")
		return strings.TrimRight(word, ",.")
	}
	return firstWord(entity) == firstWord(profile.Name)
}

// wasTakenOut reports whether the last word on some versions, the newest first, was that they are not the books.
func (r *run) wasTakenOut(ctx context.Context, versions []document.Document) (bool, error) {
	for _, version := range versions {
		standing, err := r.Books.Look(ctx, r.keeper.Clearance(), version)
		if err != nil || standing.Role != "" {
			return standing.Role == number.NotBooks, err
		}
	}
	return false, nil
}

// stillOffered leaves out the offers that have been answered, and those that the reader may not see.
func (s *Service) stillOffered(ctx context.Context, c access.Clearance, offers []Offer) (open []Offer, err error) {
	for _, offer := range offers {
		d, err := s.Documents.ByID(ctx, c, offer.DocumentID)
		if errors.Is(err, fault.ErrNotFound) {
			continue
		}
		if err != nil {
			return nil, err
		}
		standing, err := s.Books.Look(ctx, c, d)
		if err != nil {
			return nil, err
		}
		if standing.Role == "" {
			open = append(open, offer)
		}
	}
	return open, nil
}
