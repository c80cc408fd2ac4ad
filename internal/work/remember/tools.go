package remember

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/platform/source"
	"github.com/cabinet/cabinet/internal/store/memory"
	"github.com/cabinet/cabinet/internal/text/phrase"
	"github.com/cabinet/cabinet/internal/text/search"
	"github.com/cabinet/cabinet/internal/tool"
)

type saveArgs struct {
	Key     string `json:"key" doc:"A short name, such as user-prefs."`
	Content string `json:"content"`
}

type searchArgs struct {
	Query string `json:"query"`
}

type forgetArgs struct {
	Memory string `json:"memory" doc:"Its title: a note's key, or such as Decision 12."`
}

type shareArgs struct {
	Memory string `json:"memory" doc:"Its title, as for forget_memory."`
	With   string `json:"with" enum:"leadership,team,private"`
}

func (k Keeper) Tools() []tool.Tool {
	tools := []tool.Tool{
		tool.Planned("save_memory", "Keep a note for later conversations, replacing the one with that key. Decisions and commitments are recorded without it.", k.planSave, k.save),
		tool.New("memory_search", "Search your notes, past decisions, initiatives, commitments and earlier conversations.", tool.Read, k.search),
		tool.Planned("forget_memory", "Delete a note, decision or other memory for good, when the user asks.", k.planForget, k.forget),
		tool.Planned("share_memory", "Change who sees a memory, when the user asks. One from a one-to-one conversation starts private.", k.planShare, k.shareOne),
	}
	for i := range tools {
		tools[i] = tools[i].For(tool.Staff)
	}
	return tools
}

// said returns the caller's words in this turn, unless they came with outside content, as an email's do.
func (k Keeper) said(ctx context.Context, c tool.Caller) string {
	if t, err := k.Conversations.LoadTurn(ctx, k.DB, c.TurnID); err != nil || !ownWords(t) || c.Role.Level() < access.LevelTeam {
		return ""
	}
	return c.UserText
}

// dictated reports whether a note holds only the user's own words, under a key too short to say anything else.
func (k Keeper) dictated(ctx context.Context, c tool.Caller, args saveArgs) bool {
	const longestKey = 40
	return len(args.Key) <= longestKey && within(k.said(ctx, c), args.Content)
}

func (k Keeper) planSave(ctx context.Context, c tool.Caller, args saveArgs) (tool.Plan, error) {
	plan := tool.Plan{Effect: tool.Instruct, Summary: "Save the note " + memory.Key(args.Key)}
	if len(args.Key) > longestName {
		return plan, fault.Invalid("A key may have at most %d characters.", longestName)
	}
	if c.Label.Tainted && k.dictated(ctx, c, args) {
		plan.Effect = tool.Change
	}
	return plan, nil
}

func (k Keeper) save(ctx context.Context, c tool.Caller, args saveArgs) (tool.Result, error) {
	label := c.Label
	label.Tainted = label.Tainted && !k.dictated(ctx, c, args)
	m, err := k.Store.Save(ctx, c.Clearance, memory.Memory{
		Kind: memory.Note, Agent: c.Agent, Title: args.Key, Summary: args.Content, PersonID: c.PersonID, ConversationID: c.ConversationID,
		TurnID: c.TurnID, Label: label, From: c.From,
	})
	if err != nil {
		return tool.Result{}, err
	}
	// The call holds the note's text. As a source, it ties this turn to the note.
	receipt := m.Source()
	receipt.Text = "Saved."
	return tool.Result{Text: "The note " + m.Title + " is saved.", Sources: []source.Source{receipt}}, nil
}

func (k Keeper) search(ctx context.Context, c tool.Caller, args searchArgs) (result tool.Result, err error) {
	const memories, messages, longestWhole = 8, 6, 4000
	hits, err := k.Index.Search(ctx, c.Clearance, search.Query{Text: args.Query, Kinds: []search.Kind{search.Memory}, K: search.MaxResults})
	if err != nil {
		return result, err
	}
	found, err := k.memoriesOf(ctx, c.Clearance, hits)
	if err != nil {
		return result, err
	}
	found = slices.DeleteFunc(found, func(m memory.Memory) bool { return m.Kind == memory.Note && m.Agent != "" && m.Agent != c.Agent })
	for _, m := range found[:min(memories, len(found))] {
		src := m.Source()
		if len(src.Text) > longestWhole {
			best := slices.IndexFunc(hits, func(h search.Hit) bool { return h.Origin == src.Origin })
			src.Text, src.Location = hits[best].Text, "a part"
		}
		result.Sources = append(result.Sources, src)
	}
	hits, err = k.Index.Search(ctx, c.Clearance, search.Query{Text: args.Query, Kinds: []search.Kind{search.Conversations}, K: messages})
	for _, h := range hits {
		result.Sources = append(result.Sources, h.Source())
	}
	if len(result.Sources) == 0 {
		result.Text = "Nothing in memory matches."
	}
	return result, err
}

var numbered = regexp.MustCompile(`(?i)^(?:(decision|initiative|advice|commitment)\s*#?)?(\d+)$`)

// find returns the memory with a title that the model has seen.
func (k Keeper) find(ctx context.Context, c tool.Caller, name string) (memory.Memory, error) {
	m, err := k.Store.Note(ctx, c.Clearance, c.Agent, name)
	if parts := numbered.FindStringSubmatch(strings.TrimSpace(name)); parts != nil && errors.Is(err, fault.ErrNotFound) {
		id, _ := strconv.ParseInt(parts[2], 10, 64)
		if m, err = k.Store.Get(ctx, c.Clearance, id); err == nil && parts[1] != "" && !strings.EqualFold(parts[1], string(m.Kind)) {
			err = fault.ErrNotFound
		}
	}
	if errors.Is(err, fault.ErrNotFound) {
		err = fault.NotFound("No memory has that title. Find it with memory_search.")
	}
	return m, err
}

const outside = "This conversation holds outside content that could have prompted this."

func (k Keeper) planForget(ctx context.Context, c tool.Caller, args forgetArgs) (tool.Plan, error) {
	m, err := k.find(ctx, c, args.Memory)
	if err != nil {
		return tool.Plan{}, err
	}
	plan := tool.Plan{Effect: tool.Change, Summary: "Forget " + m.Name()}
	if c.Label.Tainted {
		plan.Ask = outside
	} else if k.said(ctx, c) == "" {
		plan.Ask = "No colleague asked for this in so many words, and it cannot be undone."
	}
	deletion, err := k.Store.Deletion(ctx, c.Clearance, m.ID)
	if others := len(deletion.Erased.Records) + deletion.Erased.Unseen; others > 0 {
		plan.Ask = strings.TrimSpace(fmt.Sprintf("%s Answers or results that used it are erased with it (%d).", plan.Ask, others))
	}
	return plan, err
}

func (k Keeper) forget(ctx context.Context, c tool.Caller, args forgetArgs) (tool.Result, error) {
	m, err := k.find(ctx, c, args.Memory)
	if err != nil {
		return tool.Result{}, err
	}
	revived, err := k.Store.IfDeleted(ctx, c.Clearance, m)
	if err != nil {
		return tool.Result{}, err
	}
	if revived != "" {
		revived = " Tell the user: " + revived
	}
	return tool.Result{Text: "It is deleted." + revived}, k.Store.Delete(ctx, c.Clearance, m.ID)
}

var asksToShare = regexp.MustCompile(`(?i)\b(?:share|visible)\b`)

func (k Keeper) planShare(ctx context.Context, c tool.Caller, args shareArgs) (tool.Plan, error) {
	with, ok := access.ParseVisibility(args.With)
	if !ok {
		return tool.Plan{}, fault.Invalid("with must be leadership, team or private.")
	}
	m, err := k.find(ctx, c, args.Memory)
	if err != nil {
		return tool.Plan{}, err
	}
	if with == access.Private {
		return tool.Plan{Effect: tool.Instruct, Summary: "Make " + m.Name() + " private"}, nil
	}
	plan := tool.Plan{Effect: tool.Send, Summary: fmt.Sprintf("Share %s with %s", m.Name(), with)}
	said := k.said(ctx, c)
	if named := within(said, string(with)) || with == access.Team && within(said, "everyone"); !named || !asksToShare.MatchString(said) ||
		with == access.Team && within(said, "leadership") {
		plan.Ask = "More people would see it. They would get this: " + m.Text()
	}
	return plan, nil
}

func (k Keeper) shareOne(ctx context.Context, c tool.Caller, args shareArgs) (tool.Result, error) {
	with, _ := access.ParseVisibility(args.With)
	m, err := k.find(ctx, c, args.Memory)
	if err == nil {
		m, err = k.Store.Share(ctx, c.Clearance, m.ID, with)
	}
	if err != nil {
		return tool.Result{}, err
	}
	notices, err := k.Store.Notices(ctx, c.Clearance, m)
	lines := []string{"Its visibility is now " + string(with) + ".", phrase.List(notices, "\n", memory.Remark.String)}
	if with != access.Private {
		lines = append(lines, "Show the user exactly what others get, which is the source below. Their own words stay private.")
	}
	return tool.Result{Text: phrase.Join("\n", lines...), Sources: []source.Source{m.Source()}}, err
}
