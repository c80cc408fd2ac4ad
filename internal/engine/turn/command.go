package turn

import (
	"context"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/platform/db"
	"github.com/cabinet/cabinet/internal/store/conversation"
	"github.com/cabinet/cabinet/internal/store/outbox"
	"github.com/cabinet/cabinet/internal/tool"
)

// A Command is a message such as "/stop" that code answers, ahead of any turn that is waiting.
type Command struct {
	Name  string // without the slash
	Help  string
	Level access.Level // that the speaker needs
	Run   func(ctx context.Context, tx *db.Tx, o Order) (answer string, err error)
}

// An Order is one use of a command.
type Order struct {
	Conversation conversation.Conversation
	PersonID     int64
	Args         string
}

// Telegram adds the bot's name to a command in a group.
var commandLine = regexp.MustCompile(`(?s)^\s*/([A-Za-z]+)(?:@\w+)?(?:\s+(.*))?$`)

func (e *Engine) command(t conversation.Turn) (c Command, args string, ok bool) {
	if m := commandLine.FindStringSubmatch(t.Input); m != nil && !t.Options.Machine {
		c, ok = e.commands[strings.ToLower(m[1])]
		args = strings.TrimSpace(m[2])
	}
	return c, args, ok
}

// obey carries out a command, as a turn that is finished as soon as it is stored.
func (e *Engine) obey(ctx context.Context, tx *db.Tx, command Command, c conversation.Conversation, t *conversation.Turn, args string) error {
	// Finished first, so that "/stop" does not find itself waiting.
	t.Status = conversation.Done
	if err := e.conversations.FinishTurn(ctx, tx, t); err != nil {
		return err
	}
	t.Answer = "You may not use /" + command.Name + " here. Ask someone in leadership."
	if speaker, err := e.people.Get(ctx, t.PersonID); command.Level == access.LevelNone || err == nil && speaker.Clearance().Level >= command.Level {
		if t.Answer, err = command.Run(ctx, tx, Order{Conversation: c, PersonID: t.PersonID, Args: args}); err != nil {
			return err
		}
	}
	if err := e.conversations.FinishTurn(ctx, tx, t); err != nil || t.ReplyTo == "" {
		return err
	}
	return e.outbox.Add(ctx, tx, outbox.Message{Destination: t.ReplyTo, ConversationID: c.ID, TurnID: t.ID, Body: outbox.Body{Text: t.Answer, Released: true}, Label: c.Label})
}

func (e *Engine) addCommands() {
	reset := func(ctx context.Context, tx *db.Tx, o Order) (string, error) {
		const answer = "Starting afresh. What we said before is kept, and can be searched."
		c := o.Conversation
		if err := e.conversations.Reset(ctx, tx, c); err != nil || !c.Label.LocalOnly {
			return answer, err
		}
		if c.Address != "" { // its successor is local only too, since only a person lifts that
			_, err := e.conversations.Open(ctx, tx, conversation.Conversation{
				Kind: c.Kind, Agent: c.Agent, Address: c.Address, PersonID: c.PersonID, RoomLevel: c.RoomLevel, Label: c.Label,
			})
			if err != nil {
				return "", err
			}
		}
		return answer + " It stays local only.", nil
	}
	restrict := func(on bool, answer string) func(context.Context, *db.Tx, Order) (string, error) {
		return func(ctx context.Context, tx *db.Tx, o Order) (string, error) {
			return answer, e.conversations.SetProposeOnly(ctx, tx, o.Conversation.ID, on)
		}
	}
	pause := func(on bool, answer string) func(context.Context, *db.Tx, Order) (string, error) {
		return func(ctx context.Context, tx *db.Tx, o Order) (string, error) {
			return answer, e.SetPaused(ctx, tx, o.PersonID, on)
		}
	}
	for _, c := range []Command{
		{"help", "list these commands", access.LevelNone, e.help},
		{"new", "start afresh; the earlier conversation is kept", access.LevelNone, reset},
		{"reset", "the same as /new", access.LevelNone, reset},
		{"stop", "stop the answer in progress", access.LevelNone, e.stopAll},
		{"cost", "show what this conversation has cost", access.LevelTeam, e.cost},
		{"propose", "let me only propose, and change nothing", access.LevelNone, restrict(true, "I will only propose here, and change nothing, until you send /act.")},
		{"act", "let me make changes again", access.LevelTeam, restrict(false, "I can make changes again. What needs approval will still ask.")},
		{"local", "keep this conversation to local models; /local off lifts that", access.LevelTeam, e.markLocal},
		{"replace", "make an attached file the next version of the document that it is named like", access.LevelTeam, e.replace},
		{"pause", "stop all work that runs by itself", access.LevelLeadership, pause(true, "All unattended work is paused. Send /resume to let it go on.")},
		{"resume", "let that work go on", access.LevelLeadership, pause(false, "Unattended work goes on.")},
	} {
		e.commands[c.Name] = c
	}
}

func (e *Engine) help(context.Context, *db.Tx, Order) (string, error) {
	lines := []string{"Ask me anything, or use a command:\n"}
	for _, name := range slices.Sorted(maps.Keys(e.commands)) {
		lines = append(lines, "- /"+name+": "+e.commands[name].Help)
	}
	return strings.Join(lines, "\n"), nil
}

func (e *Engine) stopAll(ctx context.Context, tx *db.Tx, o Order) (string, error) {
	stopped, err := e.Stop(ctx, tx, o.Conversation.ID, 0)
	if stopped == 0 {
		return "Nothing is running.", err
	}
	return "Stopped.", err
}

func (e *Engine) cost(ctx context.Context, _ *db.Tx, o Order) (string, error) {
	cost, err := e.meter.ConversationCost(ctx, o.Conversation.ID)
	answer := fmt.Sprintf("This conversation has cost $%.4f.", cost.USD)
	if cost.Estimated {
		answer += " Part of that is an estimate."
	}
	return answer, err
}

// asksForProposalsOnly knows the plainest ways to say it. For the others the model has restrictTool.
var asksForProposalsOnly = regexp.MustCompile(`(?im)(?:^|[.!:;,]\s+|\b(?:please|on|now|and)\s+)\s*` +
	`(?:(?:propose[ -]only|only propose|just propose|proposals only)\s*(?:$|[.!,;:]|and\b|from\b|for now|until\b|mode\b)|change nothing\s*(?:$|[.!;]|until\b|without\b))`)

func (e *Engine) restrictTool() tool.Tool {
	const about = "Call this when the user tells you to only propose and change nothing. Every change is then refused until they send /act."
	return tool.New("propose_only", about, tool.Read, func(ctx context.Context, c tool.Caller, _ struct{}) (tool.Result, error) {
		err := e.db.Write(ctx, func(tx *db.Tx) error { return e.conversations.SetProposeOnly(ctx, tx, c.ConversationID, true) })
		return tool.Result{Text: "The restriction is stored. Only the user can lift it, with /act."}, err
	})
}
