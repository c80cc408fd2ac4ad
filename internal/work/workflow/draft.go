package workflow

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"maps"
	"regexp"
	"strings"

	"github.com/cabinet/cabinet/internal/engine/agent"
	"github.com/cabinet/cabinet/internal/engine/figure"
	"github.com/cabinet/cabinet/internal/engine/turn"
	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/store/conversation"
	"github.com/cabinet/cabinet/internal/store/people"
	"github.com/cabinet/cabinet/internal/text/phrase"
	"github.com/cabinet/cabinet/internal/work/publish"
)

const draftRules = `Fill them in from the company's profile, documents, past decisions and notes, so that the user need not paste what is already here. ` +
	`Search and read before you write. Give facts and figures with their periods, each followed by its citation as [S12], and use calculate for arithmetic. ` +
	`Leave an input empty where the records say nothing: the user will write it. Send or save nothing. ` +
	`Answer with one element for each input and nothing else, such as <input name="wins">the text</input>.`

var draftedInput = regexp.MustCompile(`(?s)<input name="([^"]+)">(.*?)</input>`)

// Draft fills in the inputs that are still empty from what Cabinet knows, for the
// person to look over. Untraced figures are marked, and the answer has the sources.
func (s *Service) Draft(ctx context.Context, by people.Person, name string, given map[string]string) (map[string]string, turn.Answer, error) {
	def, err := s.recipeFor(Starter(by), name)
	if err != nil {
		return nil, turn.Answer{}, err
	}
	values := map[string]string{}
	var wanted, query []string
	for _, in := range def.Inputs {
		if values[in.Name] = strings.TrimSpace(given[in.Name]); values[in.Name] == "" {
			wanted, query = append(wanted, describe(in)), append(query, in.Label)
		}
	}
	if len(wanted) == 0 {
		return values, turn.Answer{}, nil
	}
	known := setOut(def, values)
	if len(known) > 4*turn.MaxMessage {
		return nil, turn.Answer{}, fault.TooLarge("The inputs are too long to draft from. Shorten them, or upload them as a document.")
	}
	prompt := phrase.Paragraphs(fmt.Sprintf("The user is about to run the workflow %q. %s", def.Title, def.Description), known,
		publish.Wrap("task", "draft", "These inputs are still empty:\n"+strings.Join(wanted, "\n")), draftRules)
	in := s.newRun(Starter(by)).input("draft~"+strings.ToLower(rand.Text()), agent.Executive, "Draft "+def.Title, prompt, Evidence{Said: known})
	in.Options.Query = def.Title + " " + strings.Join(query, " ")
	answer, err := s.ask(ctx, by.Clearance(), in)
	if err != nil {
		return nil, answer, err
	}
	drafted := maps.Clone(values)
	for _, found := range draftedInput.FindAllStringSubmatch(figure.Mark(answer.Turn.Answer, answer.Report), -1) {
		if value, exists := values[found[1]]; exists && value == "" {
			drafted[found[1]] = strings.TrimSpace(found[2])
		}
	}
	return drafted, answer, nil
}

// ask submits an input and waits for its answer.
func (s *Service) ask(ctx context.Context, c access.Clearance, in turn.Input) (turn.Answer, error) {
	watch, err := s.Engine.Ask(ctx, c, in)
	if err != nil {
		return turn.Answer{}, err
	}
	defer watch.Close()
	answer, err := watch.Wait(ctx, nil)
	switch t := answer.Turn; {
	case err != nil || t.Status == conversation.Done && strings.TrimSpace(t.Answer) != "":
		return answer, err
	case t.Outcome.Reason == conversation.ReasonBudget:
		return answer, t.Outcome.Error.Fault(fault.ErrLimited)
	default:
		return answer, cmp.Or(t.Outcome.Error, fault.Say("The model gave no answer. Try again.")).Fault(fault.ErrUnavailable)
	}
}
