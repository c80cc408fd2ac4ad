package company

import (
	"context"

	"github.com/cabinet/cabinet/internal/platform/access"
)

// Books are the company's accounts, whose figures come before those that were written into the profile.
// The file is never changed for them, so they keep their own label and go when their files do.
type Books interface {
	// Follow returns a profile with the books' figures in place of its own.
	Follow(ctx context.Context, c access.Clearance, p Profile) (Profile, error)
	// Without returns a profile without the figures that the books have.
	Without(ctx context.Context, c access.Clearance, p Profile) (Profile, error)
}

// Current is Profile with its financials as the books have them.
func (s *Store) Current(ctx context.Context, c access.Clearance) (Profile, error) {
	p, err := s.Profile(c)
	if err != nil || s.Books == nil {
		return p, err
	}
	return s.Books.Follow(ctx, c, p)
}

// Prompt returns the profile as system text for the clearance. It leaves out the figures that the books have, which
// come with the question. So the text stays the same from month to month, which keeps the prompt cache warm.
func (s *Store) Prompt(c access.Clearance) string {
	c = forPrompt(c)
	p, _ := s.Profile(c) // as in Stage
	if s.Books != nil {
		without, err := s.Books.Without(context.Background(), c, p)
		if err != nil {
			s.Log.Warn("the books could not be read, so a prompt has the profile's own figures", "error", err)
		}
		p = without
	}
	return block("company_profile", p.Text())
}

// forPrompt makes a person's clearance that of a hosted model, since any model may get their prompt.
func forPrompt(c access.Clearance) access.Clearance {
	if c.Reader == access.Person {
		c.Reader = access.HostedModel
	}
	return c
}
