package web

import (
	"github.com/cabinet/cabinet/internal/llm/provider"
	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/store/number"
	"github.com/cabinet/cabinet/internal/work/onboard"
)

// Setup adds the owner's first run: the books, a model, the company, documents.
func Setup(s *Site, models *provider.Models, interviews *onboard.Service, books *number.Store) {
	step := func(path string, render func(*Visit) (View, error)) {
		s.Page("/app/setup"+path, access.LevelLeadership, func(v *Visit) (View, error) {
			if !v.Owns() {
				return View{}, fault.Forbidden("Setting Cabinet up is for the owner.")
			}
			view, err := render(v)
			view.Layout = Alone
			return view, err
		})
	}
	step("/books", func(v *Visit) (View, error) {
		l, err := books.Books(v.Ctx, v.Clearance)
		if err != nil {
			return View{}, err
		}
		p := numbersPage{Visit: v, Ledger: l, month: l.LatestMonth()}
		p.offers, err = books.Offers(v.Ctx, v.Clearance)
		next := "/app/setup"
		if models.Connected() {
			next = "/app/setup/company"
		}
		return View{Title: "Your numbers", Body: setupBooks(p, next)}, err
	})
	step("", func(v *Visit) (View, error) {
		return View{Title: "Connect a model", Body: setupModel(s.connecting(v, models, "/app/setup", "/app/setup/price"))}, nil
	})
	step("/price", func(v *Visit) (View, error) {
		c := s.connecting(v, models, "/app/setup", "")
		if len(c.unpriced()) == 0 {
			return View{Redirect: "/app/setup/company"}, nil
		}
		return View{Title: "The model’s price", Body: setupPrice(c)}, nil
	})
	step("/company", func(v *Visit) (View, error) {
		unfinished, err := interviews.Unfinished(v.Ctx, v.By)
		if unfinished != "" && v.Query("start") != "again" {
			return View{Redirect: interviewURL(unfinished)}, err
		}
		if !models.Connected() {
			return View{Redirect: "/app/setup/form"}, err
		}
		return View{Title: "Your company", Body: setupCompany()}, err
	})
	step("/company/{id}", func(v *Visit) (View, error) {
		interview, err := interviews.Interview(v.Ctx, v.By, v.Request.PathValue("id"))
		if interview.Saved {
			return View{Redirect: "/app/setup/documents"}, nil
		}
		return View{Title: "Your company", Body: setupInterview(v, interview)}, err
	})
	step("/form", func(v *Visit) (View, error) {
		profile, err := s.Company.Profile(v.Clearance)
		return View{Title: "Your company", Body: setupForm(v.By, profile)}, err
	})
	step("/documents", func(*Visit) (View, error) { return View{Title: "Add documents", Body: setupDocuments()}, nil })
}

// firstRunStep returns where an owner who has not yet asked anything should go, or nothing.
// With books, Today is of use even without a model.
func (s *Site) firstRunStep(v *Visit, connected bool, books *number.Store) string {
	if !v.Owns() {
		return ""
	}
	// The next page reports a failure of any of these.
	asked, _ := s.Conversations.List(v.Ctx, v.Clearance, 1, 0)
	profile, _ := s.Company.Profile(v.Clearance)
	if len(asked) > 0 || connected && profile.Name != "" {
		return ""
	}
	l, err := books.Books(v.Ctx, v.Clearance)
	switch {
	case err != nil || l.Empty():
		return "/app/setup/books"
	case connected:
		return "/app/setup/company"
	}
	return ""
}
