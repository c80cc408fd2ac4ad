package wren

import (
	"cmp"
	"context"
	"math"
	"net/http"
	"slices"
	"strconv"
	"time"

	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/store/conversation"
	"github.com/cabinet/cabinet/internal/store/people"
	"github.com/cabinet/cabinet/internal/text/untrusted"
	"github.com/cabinet/cabinet/internal/work/schedule"
)

const usualLines, mostLines = 50, 200

func number(r *http.Request, name string, otherwise int64) (int64, error) {
	text := r.URL.Query().Get(name)
	if text == "" {
		return otherwise, nil
	}
	n, err := strconv.ParseInt(text, 10, 64)
	if err != nil || n < 1 {
		return 0, fault.Invalid("The parameter %s must be a whole number above zero.", name)
	}
	return n, nil
}

// messages returns the newest lines of a session, oldest first.
func (g *gateway) messages(r *http.Request, by people.Person) (object, error) {
	ctx, store := r.Context(), g.Conversations
	c, err := g.session(r, by)
	limit, limitErr := number(r, "limit", usualLines)
	before, beforeErr := number(r, "before", math.MaxInt64)
	if err := cmp.Or(err, limitErr, beforeErr); err != nil {
		return nil, err
	}
	turns, err := store.Turns(ctx, by.Clearance(), c.ID, 0, math.MaxInt32)
	if err != nil {
		return nil, err
	}
	jobs, err := g.exchanges(ctx, by, c)
	if err != nil {
		return nil, err
	}
	for _, job := range jobs {
		if job.Isolated {
			turns = append(turns, job.Turn)
		}
	}
	slices.SortFunc(turns, func(a, b conversation.Turn) int { return cmp.Compare(a.ID, b.ID) })
	total, err := store.CountCalls(ctx, by.Clearance(), c.ID)
	turns = slices.DeleteFunc(turns, func(t conversation.Turn) bool { return t.ID <= c.ClearedAfter || wasCommand(t) })
	for _, t := range turns {
		total += len(items(t, jobs[t.ID], nil))
	}
	turns = slices.DeleteFunc(turns, func(t conversation.Turn) bool { return t.CreatedAt.UnixMilli() >= before })
	count, lines := int(min(limit, mostLines)), []object{}
	if turns = turns[max(0, len(turns)-count):]; len(turns) > 0 && err == nil {
		var calls []conversation.Call
		calls, err = store.Calls(ctx, by.Clearance(), c.ID, turns[0].ID, turns[len(turns)-1].ID)
		for _, t := range turns {
			lines = append(lines, items(t, jobs[t.ID], calls)...)
		}
	}
	lines = slices.DeleteFunc(lines, func(line object) bool { return line["timestamp"].(int64) >= before })
	return object{"messages": lines[max(0, len(lines)-count):], "total": total}, err
}

// exchanges returns, by turn, what jobs have asked of a main session's agent since that was last cleared.
func (g *gateway) exchanges(ctx context.Context, by people.Person, c conversation.Conversation) (map[int64]schedule.Exchange, error) {
	byTurn := map[int64]schedule.Exchange{}
	if !isMain(c) || !c.ArchivedAt.IsZero() {
		return byTurn, nil
	}
	all, err := g.Conversations.List(ctx, by.Clearance(), mostSessions, 0)
	var cleared time.Time
	for _, earlier := range all {
		if earlier.Address == c.Address && earlier.ArchivedAt.After(cleared) {
			cleared = earlier.ArchivedAt
		}
	}
	found, findErr := g.Schedules.Exchanges(ctx, by.Clearance(), c.Agent, cleared, mostLines)
	for _, e := range found {
		byTurn[e.Turn.ID] = e
	}
	return byTurn, cmp.Or(err, findErr)
}

// items returns a turn's question, those of the calls that it made, and its answer. Most turns have no job.
func items(t conversation.Turn, job schedule.Exchange, calls []conversation.Call) (lines []object) {
	asked := t.CreatedAt.UnixMilli()
	said := func(role, text string, at int64) object {
		line := object{"kind": "text", "role": role, "text": text, "timestamp": at}
		if job.Name != "" && role == "assistant" { // the prompt has the name already
			line["text"] = "[" + job.Name + "] " + text
		}
		if job.Isolated {
			line["isolated"] = true
		}
		return line
	}
	if (!t.Options.Machine || job.Name != "") && t.Input != "" {
		from := channelOf(t)
		if from == channelName {
			from = "webui"
		}
		line := said("user", t.Input, asked)
		line["channel"] = from
		lines = append(lines, line)
	}
	for _, call := range calls {
		if call.TurnID != t.ID {
			continue
		}
		line := object{"kind": "tool_call", "toolCallId": call.ID, "toolName": call.Name, "args": arguments(call.Input), "timestamp": asked}
		if call.Result != nil {
			line["result"] = untrusted.Cut(call.Result.Text, 500)
		}
		lines = append(lines, line)
	}
	if t.Answer != "" {
		line := said("assistant", t.Answer, t.FinishedAt.UnixMilli())
		if t.Unattended {
			line["channel"] = channelOf(t)
		}
		lines = append(lines, line)
	}
	return lines
}
