package api

import (
	"context"
	"encoding/json"
	"errors"

	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/store/company"
	"github.com/cabinet/cabinet/internal/store/people"
)

type profileChanges struct {
	Body json.RawMessage `doc:"Any fields of the profile. A section that is given replaces the old one whole."`
}

type workspaceView struct {
	company.Workspace
	EffectiveTimezone string `json:"effective_timezone"`
	CustomDomains     bool   `json:"company_domains_custom"`
}

type zoneView struct {
	Timezone string `json:"timezone" minLength:"1" example:"America/Los_Angeles"`
}

// Company adds the routes of the company's profile and of the workspace.
func Company(s *Server, store *company.Store) {
	none := fault.Notice{
		Code: "no_profile", Cause: "There is no company profile yet.", Remedy: "Describe the company first.",
		Terminal: "Run `cabinet onboard`, or write company/profile.yaml with at least a name.",
	}.Fault(fault.ErrNotFound)
	Route(s, "GET /company-profile", "Show the company profile", func(ctx context.Context, by people.Person, _ *None) (company.Profile, error) {
		p, err := store.Current(ctx, by.Clearance())
		if errors.Is(err, fault.ErrInvalid) || errors.Is(err, fault.ErrTooLarge) {
			return p, fault.Conflict("%v", err)
		} else if err == nil && p.Name == "" {
			err = none
		}
		return p, err
	})
	Route(s, "PATCH /company-profile", "Change the company profile", func(ctx context.Context, by people.Person, in *profileChanges) (company.Profile, error) {
		p, err := store.UpdateProfile(ctx, by.Clearance(), func(p *company.Profile) error {
			if p.Name == "" {
				return none
			}
			return p.Patch(in.Body)
		})
		return p, s.noteChange(ctx, by, "company_profile_changed", "Changed the company profile", err)
	}, ForLeadership)
	Route(s, "POST /company-profile", "Make the company profile, if there is none", func(ctx context.Context, by people.Person, in *profileChanges) (company.Profile, error) {
		p, err := store.UpdateProfile(ctx, by.Clearance(), func(p *company.Profile) error {
			if p.Name != "" {
				return fault.Conflict("There is a profile already. Change it instead.")
			}
			if err := p.Patch(in.Body); err != nil || p.Name != "" {
				return err
			}
			return fault.Invalid("Give the company's name.")
		})
		return p, s.noteChange(ctx, by, "company_profile_changed", "Made the company profile", err)
	}, ForLeadership, Status(201))
	s.AddHealth(func(_ context.Context, by people.Person, fields map[string]any) error {
		p, err := store.Profile(by.Clearance())
		fields["company_profile_loaded"], fields["company_name"] = p.Name != "", OrNull(p.Name)
		if problem, ok := fault.Message(err); ok {
			fields["company_profile_problem"] = problem
		}
		return nil
	})

	Route(s, "POST /people/me/browser-zone", "Tell the browser's time zone, which counts only the first time",
		func(ctx context.Context, by people.Person, in *struct{ Body zoneView }) (zoneView, error) {
			by, err := store.AdoptBrowserZone(ctx, by, in.Body.Timezone)
			return zoneView{company.ZoneName(store.Zone(ctx, by))}, as422(err)
		}, ForAnyone)

	view := func(ctx context.Context, w company.Workspace) workspaceView {
		return workspaceView{w, company.ZoneName(store.Zone(ctx, people.Person{})), len(w.Domains) > 0}
	}
	Route(s, "GET /workspace", "Show the workspace's mode and time zone", func(ctx context.Context, _ people.Person, _ *None) (workspaceView, error) {
		w, err := store.Workspace(ctx)
		return view(ctx, w), err
	})
	Route(s, "PUT /workspace", "Change some of the workspace's settings", func(ctx context.Context, by people.Person, in *struct{ Body someOf[company.Workspace] }) (workspaceView, error) {
		w, err := store.UpdateWorkspace(ctx, func(w *company.Workspace) error {
			if !in.Body.only("mode", "timezone", "role_kind", "role_title", "reports_to", "remit", "measured_on", "company_domains") {
				return fault.Invalid("Only mode, timezone, role_kind, role_title, reports_to, remit, measured_on and company_domains can be set.")
			}
			return in.Body.onto(w)
		})
		return view(ctx, w), s.noteChange(ctx, by, "workspace_settings_changed", "Changed the workspace", err)
	}, ForOwner)
}

// noteChange audits a change that succeeded, and returns the error of one that did not.
func (s *Server) noteChange(ctx context.Context, by people.Person, kind, summary string, err error) error {
	if err == nil {
		s.record(ctx, kind, by.Name, summary)
	}
	return as422(err)
}

func zeroIfNil[T any](pointer *T) (value T) {
	if pointer != nil {
		value = *pointer
	}
	return value
}
