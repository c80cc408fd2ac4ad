package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/cabinet/cabinet/internal/cli/client"
	"github.com/cabinet/cabinet/internal/work/onboard"
)

func onboardCommand(c *console) *cobra.Command {
	var paths []string
	var form bool
	var resume string
	cmd := &cobra.Command{
		Use:   "onboard [DESCRIPTION]",
		Short: "Tell Cabinet about your company",
		Long: `Set up the company's profile, people and departments. From a description or a
deck, a model asks at most eight questions and shows a draft for you to correct.
Without either, a form of twelve steps does it with no model. Nothing is saved
until the end.`,
		Example: "  cabinet onboard\n  cabinet onboard \"We sell route planning to bakeries\" --file deck.pdf\n  cabinet onboard --form",
		RunE: c.withAPI(func(ctx context.Context, server *client.Client, args []string) error {
			o := onboarding{c, server}
			switch {
			case form && len(args) > 0:
				return misuse{errors.New("the form takes no description")}
			case form:
				return o.form(ctx)
			case resume != "":
				return o.resume(ctx, resume)
			default:
				return o.start(ctx, strings.Join(args, " "), paths)
			}
		}),
	}
	cmd.Flags().StringArrayVarP(&paths, "file", "f", nil, "a deck or one-pager for the interview to read")
	cmd.Flags().BoolVar(&form, "form", false, "use the form, which needs no model")
	cmd.Flags().StringVar(&resume, "resume", "", "go on with the interview that has this id")
	cmd.MarkFlagsMutuallyExclusive("form", "file", "resume")
	return cmd
}

type onboarding struct {
	*console
	server *client.Client
}

func (o onboarding) question(ctx context.Context, text string) (string, error) {
	o.note("\n%s", text)
	answer, err := o.prompt(ctx, "> ")
	if errors.Is(err, io.EOF) {
		err = errors.New("the input ended before the last question, so nothing was saved")
	}
	return answer, err
}

func (o onboarding) form(ctx context.Context) error {
	var status onboard.Status
	err := o.server.Get(ctx, "/onboard/start", &status)
	for err == nil && !status.Completed {
		text := fmt.Sprintf("%d of %d. %s", status.Step+1, status.Steps, *status.Question)
		if status.Optional {
			text += " (Enter skips.)"
		}
		var answer string
		if answer, err = o.question(ctx, text); err == nil {
			err = o.server.Post(ctx, "/onboard/answer", map[string]string{"session_id": status.SessionID, "answer": answer}, &status)
		}
	}
	return o.saved(err)
}

func (o onboarding) saved(err error) error {
	if err == nil {
		o.say("Saved. The Executive knows the company from its next answer. To change something, tell it, or edit company/profile.yaml.")
	}
	return err
}

func (o onboarding) start(ctx context.Context, description string, paths []string) (err error) {
	if description == "" && len(paths) == 0 && o.interactive() {
		if description, err = o.question(ctx, "Describe your company in a few sentences, or press Enter for a form that needs no model."); err != nil {
			return err
		}
	}
	if description == "" && len(paths) == 0 {
		return o.form(ctx)
	}
	body := client.Form{Fields: map[string]string{"description": description}}
	for _, path := range paths {
		data, err := os.ReadFile(path)
		if err != nil {
			return err
		}
		body.Files = append(body.Files, client.File{Field: "files", Name: filepath.Base(path), Data: data})
	}
	var turn onboard.Turn
	if err = o.send(ctx, "start", body, &turn); client.Status(err) == http.StatusBadGateway && o.interactive() {
		o.note("%v", err)
		return o.form(ctx)
	} else if err != nil {
		return err
	}
	return o.interview(ctx, turn)
}

func (o onboarding) resume(ctx context.Context, id string) error {
	var found onboard.Interview
	if err := o.server.Get(ctx, "/onboard/interview/"+url.PathEscape(id), &found); err != nil || found.Saved {
		return o.saved(err)
	}
	return o.interview(ctx, found.Turn)
}

func (o onboarding) send(ctx context.Context, step string, body, out any) error {
	o.status("Thinking")
	defer o.status("")
	return o.server.Post(ctx, "/onboard/interview/"+step, body, out)
}

func (o onboarding) interview(ctx context.Context, turn onboard.Turn) (err error) {
	id := turn.SessionID
	defer func() {
		if err != nil {
			o.note("To go on later: cabinet onboard --resume %s", id)
		}
	}()
	for {
		text := "Press Enter to accept this draft, or say what to change."
		if turn.Phase == "question" {
			text = *turn.Question + " (Enter goes to the draft.)"
		} else {
			o.show(turn)
		}
		answer, err := o.question(ctx, text)
		var next onboard.Turn
		switch accepted := slices.Contains([]string{"", "y", "yes", "ok", "save"}, strings.ToLower(answer)); {
		case err != nil:
		case turn.Phase == "draft" && accepted:
			if err = o.commit(ctx, turn); err == nil {
				return o.saved(nil)
			}
		case answer == "":
			err = o.send(ctx, "draft", map[string]string{"session_id": id}, &next)
		default:
			err = o.send(ctx, "message", map[string]string{"session_id": id, "message": answer}, &next)
		}
		switch {
		case err == nil:
			turn = next
		case client.Status(err) == http.StatusUnprocessableEntity:
			o.note("%v", err)
		default:
			return err
		}
	}
}

func (o onboarding) show(turn onboard.Turn) {
	o.say("\n%s", turn.Draft.Text())
	rows := [][]string{}
	for _, p := range turn.People {
		standing := "team"
		if p.Principal {
			standing = "you, the owner"
		} else if p.Leads() {
			standing = "leadership"
		}
		rows = append(rows, []string{"Person", p.Name, p.Title, standing, p.Email})
	}
	for _, d := range turn.Departments {
		rows = append(rows, []string{"Department", d.Title, d.Head, d.Mission, strings.ReplaceAll(d.Authority, "_", " ")})
	}
	for _, g := range turn.Goals {
		rows = append(rows, []string{"Goal", g.Title, g.Owner, g.Target, g.Department})
	}
	o.table(rows)
	for _, doubt := range turn.Notes {
		o.say("Check: %s", doubt)
	}
}

// commit settles who is leadership, where the interview did not, and saves the draft.
func (o onboarding) commit(ctx context.Context, turn onboard.Turn) error {
	for i, p := range turn.People {
		if p.Leadership != nil {
			continue
		}
		answer, err := o.question(ctx, "Is "+p.Name+" leadership, who may see financials and confidential files? [y/N]")
		if err != nil {
			return err
		}
		turn.People[i].Leadership = new(strings.HasPrefix(strings.ToLower(answer), "y"))
	}
	return o.send(ctx, "commit", map[string]any{
		"session_id": turn.SessionID, "profile": turn.Draft, "people": turn.People, "departments": turn.Departments, "goals": turn.Goals,
	}, nil)
}
