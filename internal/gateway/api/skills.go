package api

import (
	"cmp"
	"context"
	"net/http"
	"slices"

	"github.com/cabinet/cabinet/internal/engine/skill"
	"github.com/cabinet/cabinet/internal/store/people"
)

// A FileEditor runs an edit of the workspace's files, one at a time across replicas, and records who made it
// and any settings that it changes.
type FileEditor func(ctx context.Context, by people.Person, summary string, edit func() error, settings ...string) error

type skillView struct {
	Name        string   `json:"name"`
	Category    string   `json:"category"`
	Description string   `json:"description"`
	WhenToUse   string   `json:"when_to_use"`
	Source      string   `json:"source" enum:"builtin,company"`
	Filename    string   `json:"filename"`
	Customized  bool     `json:"customized" doc:"It replaces a bundled skill."`
	Hidden      bool     `json:"hidden" doc:"It is switched off."`
	Autoload    bool     `json:"autoload"`
	UsedBy      []string `json:"used_by" doc:"The agents that are offered it when the caller talks to them."`
	Body        string   `json:"body,omitempty"`
	Score       float64  `json:"score,omitempty"`
}

type skillList struct {
	Skills []skillView `json:"skills"`
}

type skillResults struct {
	Results []skillView `json:"results"`
}

type skillQuery struct {
	Query string `query:"q" required:"true" maxLength:"500"`
	Count int    `query:"n" default:"5" minimum:"1" maximum:"100"`
}

type skillEdit struct {
	Name string `path:"name"`
	Body skill.Draft
}

type skillDeletion struct {
	Name    string `json:"name"`
	Outcome string `json:"outcome" enum:"deleted,reverted,hidden"`
}

// Skills adds the routes of the skills that all agents share. Situations gives one for each agent, as the person would meet it.
func Skills(s *Server, catalog *skill.Catalog, situations func(people.Person) []skill.Situation, editFiles FileEditor) {
	views := func(by people.Person, skills ...skill.Skill) []skillView {
		users := map[string][]string{}
		for _, in := range situations(by) {
			for _, open := range catalog.Open(in) {
				users[open.Name] = append(users[open.Name], in.Agent)
			}
		}
		return List(skills, func(sk skill.Skill) skillView {
			v := skillView{
				Name: sk.Name, Category: cmp.Or(sk.Category, "general"), Description: sk.Description, WhenToUse: sk.WhenToUse, Source: "company",
				Filename: sk.Filename(), Customized: sk.Customized, Hidden: !catalog.Enabled(sk, ""), Autoload: sk.Autoload,
				UsedBy: append([]string{}, users[sk.Name]...),
			}
			if sk.Source == skill.Bundled {
				v.Source = "builtin"
			}
			return v
		})
	}
	show := func(by people.Person, name string) (skillView, error) {
		sk, err := catalog.Get(name)
		v := views(by, sk)[0]
		v.Body = sk.Body
		return v, err
	}
	save := func(ctx context.Context, by people.Person, d skill.Draft, write func(skill.Draft) (skill.Skill, error)) (skillView, error) {
		err := editFiles(ctx, by, "Saved the skill "+d.Name, func() error {
			_, err := write(d)
			return err
		})
		if err != nil {
			return skillView{}, err
		}
		return show(by, d.Name)
	}

	s.AddHealth(func(_ context.Context, _ people.Person, fields map[string]any) error {
		all := catalog.All("")
		total, own := len(all), len(slices.DeleteFunc(all, func(sk skill.Skill) bool { return sk.Source == skill.Bundled }))
		fields["builtin_skills"], fields["company_skills"] = total-own, own
		return nil
	})
	Route(s, "GET /skills", "List the skills", func(_ context.Context, by people.Person, _ *None) (skillList, error) {
		return skillList{views(by, catalog.All("")...)}, nil
	})
	Route(s, "GET /skills/search", "Search the skills", func(_ context.Context, by people.Person, in *skillQuery) (skillResults, error) {
		all := catalog.All("")
		found := views(by, all...)
		for i, sk := range all {
			found[i].Score = sk.Score(in.Query)
		}
		found = slices.DeleteFunc(found, func(v skillView) bool { return v.Score == 0 || v.Hidden })
		slices.SortStableFunc(found, func(a, b skillView) int { return cmp.Compare(b.Score, a.Score) })
		return skillResults{found[:min(len(found), in.Count)]}, nil
	})
	Route(s, "GET /skills/{name}", "Show a skill", func(_ context.Context, by people.Person, in *NamePath) (skillView, error) {
		return show(by, in.Name)
	})
	Route(s, "POST /skills", "Add a skill", func(ctx context.Context, by people.Person, in *struct{ Body skill.Draft }) (skillView, error) {
		return save(ctx, by, in.Body, catalog.Create)
	}, ForLeadership, Status(http.StatusCreated))
	Route(s, "PUT /skills/{name}", "Edit a skill", func(ctx context.Context, by people.Person, in *skillEdit) (skillView, error) {
		if cmp.Or(in.Body.Name, in.Name) != in.Name {
			return skillView{}, &Problem{Status: http.StatusBadRequest, Detail: "A skill cannot be renamed. Add it under the new name, and delete this one."}
		}
		in.Body.Name = in.Name
		return save(ctx, by, in.Body, catalog.Update)
	}, ForLeadership)
	Route(s, "DELETE /skills/{name}", "Delete, revert or hide a skill", func(ctx context.Context, by people.Person, in *NamePath) (skillDeletion, error) {
		done := skillDeletion{Name: in.Name}
		err := editFiles(ctx, by, "Deleted the skill "+in.Name, func() (err error) {
			done.Outcome, err = catalog.Delete(in.Name)
			return err
		})
		return done, err
	}, ForLeadership)
}
