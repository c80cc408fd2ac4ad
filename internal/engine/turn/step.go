package turn

import (
	"context"
	"slices"

	"github.com/cabinet/cabinet/internal/engine/figure"
	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/platform/db"
	"github.com/cabinet/cabinet/internal/platform/lineage"
	"github.com/cabinet/cabinet/internal/platform/owner"
	"github.com/cabinet/cabinet/internal/platform/source"
	"github.com/cabinet/cabinet/internal/store/conversation"
	"github.com/cabinet/cabinet/internal/tool"
)

// A Step is one feature's part in a turn. A turn goes through the stages below
// from top to bottom, and at each one calls the steps that have it, in their order.
type Step struct {
	// Name is stored with a Finish that has to be tried again, so it must not change.
	Name string
	// Owns limits the step to the turns of these owners. Without any, it is for every turn.
	Owns []owner.Kind

	// Lapsed reports whether a person's message to an idle conversation's address should open a new one.
	Lapsed func(context.Context, conversation.Conversation) bool
	// Tools are offered to the agents that name them.
	Tools []tool.Tool
	// Commands are answered by code, in every interface.
	Commands []Command
	// LocalOnly names what is local only, among what Tools and Brief could reach, and bears on
	// the words. Without words it names some of all there is. See routeQuestion.
	LocalOnly func(ctx context.Context, c access.Clearance, words string) ([]string, error)
	// Prepare may move the conversation's start. It runs before the turn begins,
	// and once more if the prompt overflows. An error fails the turn.
	Prepare func(context.Context, *Situation) error
	// System adds to the system text. What it returns must rarely change, or the prompt cache is lost.
	System func(*Situation) string
	// Brief adds to the input, also of a consultation. An error is logged, and the turn goes on without.
	Brief func(context.Context, *Situation) (Briefing, error)
	// Evidence adds to what the figure check may use, beside the sources. It is for every text that is checked.
	Evidence func(context.Context, access.Clearance, *figure.Input) error
	// Revise brings a stored answer's report up to date, each time that it is read.
	Revise func(context.Context, access.Clearance, lineage.Ref, *figure.Report) error
	// Finish runs inside the transaction that ends the turn, whatever its status, but not for a
	// consultation or a command. If it fails, the turn still ends and Finish is tried again later.
	Finish func(context.Context, *db.Tx, conversation.Conversation, conversation.Turn) error
}

// A Briefing is what a step adds to a turn's input.
type Briefing struct {
	Text    string          // with its own tags
	Sources []source.Source // those that the prompt already holds are left out; memories go in <past_decisions>
	Label   access.Label    // the marks of Text
}

// Use appends steps to the list that every turn goes through. Call it before the queue starts.
func (e *Engine) Use(steps ...Step) {
	e.steps = append(e.steps, steps...)
	for _, step := range steps {
		for _, command := range step.Commands {
			e.commands[command.Name] = command
		}
	}
}

// stepsOf returns the steps that apply to a turn, in their order.
func (e *Engine) stepsOf(t conversation.Turn) []Step {
	return slices.DeleteFunc(slices.Clone(e.steps), func(step Step) bool {
		return len(step.Owns) > 0 && !slices.Contains(step.Owns, t.Owner.Kind)
	})
}
