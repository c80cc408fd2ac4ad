package turn

import (
	"context"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/cabinet/cabinet/internal/engine/figure"
	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/platform/db"
	"github.com/cabinet/cabinet/internal/platform/source"
	"github.com/cabinet/cabinet/internal/store/conversation"
	"github.com/cabinet/cabinet/internal/store/effect"
)

// recentSources bounds how many sources of earlier turns a figure without a citation is looked for in.
const recentSources = 60

// check resolves the answer's citations and figures against what the model was really given.
func (r *run) check(ctx context.Context) (Answer, error) {
	t := r.Turn
	if bare := figure.Check(t.Answer, nil, nil); len(bare.Figures)+len(bare.Unknown) == 0 {
		return Answer{Turn: t, Report: bare}, nil
	}
	all := sourcesOf(r.Transcript)
	given := slices.Concat(t.Outcome.Given, all[max(0, len(all)-recentSources):])
	for _, ref := range sourceRef.FindAllString(t.Answer, -1) {
		if id, _ := source.ParseRef(ref); slices.Contains(all, id) {
			given = append(given, id)
		}
	}
	said, err := r.e.Conversations.Said(ctx, r.Conversation.ID, t.ID)
	if err != nil {
		return Answer{}, err
	}
	answer, err := r.e.Check(ctx, r.Caller.Clearance, t.Answer, given, said)
	answer.Turn = t
	return answer, err
}

// Check traces a text's figures to the given sources, the profile and a person's own words.
// The Answer's Turn holds only the text. Call it outside any transaction.
func (e *Engine) Check(ctx context.Context, c access.Clearance, text string, given []int64, said []string) (Answer, error) {
	sources, err := e.Sources.List(ctx, c, given)
	if err != nil {
		return Answer{}, err
	}
	if profile := e.Company.Prompt(c); strings.ContainsFunc(profile, unicode.IsDigit) {
		label := access.Label{Visibility: access.Team}
		if c.Level == access.LevelLeadership {
			label.Visibility = access.Leadership
		}
		own := []source.Source{{Kind: source.Company, Title: "Company profile", Text: profile}}
		if err := e.DB.WriteUnsynced(ctx, func(tx *db.Tx) error { return e.record(ctx, tx, label, own) }); err != nil {
			return Answer{}, err
		}
		sources = append(sources, own...)
	}
	answer := Answer{Turn: conversation.Turn{Answer: text}, Report: figure.Check(text, distinct(sources), said)}
	answer.Sources = slices.DeleteFunc(sources, func(src source.Source) bool { return !slices.Contains(answer.used(), src.ID) })
	return answer, nil
}

const acts = `(?:sent|emailed|messaged|posted|scheduled|saved|deleted|booked|submitted|published|cancell?ed|forwarded)`

var claimsAnAct = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)\bI(?:'ve|’ve| have)?(?: (?:just|now|already|successfully))? ` + acts + `\b|` +
		`\b(?:it|that|(?:the|your) (?:\w+ )?(?:note|message|email|mail|reminder|file|invite|post|draft|update))` +
		`(?: has| have|'s|’s)? (?:been|was|is now) (?:successfully )?` + acts + `\b`)
})

var quoted = regexp.MustCompile("(?s)```.*?```|(?m:^>[^\n]*)|\"[^\"\n]*\"|“[^”\n]*”")

// correction returns what the ledger has to add to a model's account of what it did.
func correction(t conversation.Turn, effects []effect.Effect) string {
	var notes []string
	done := false
	for _, eff := range effects {
		done = done || eff.Status == effect.Done
		// A held call that was approved at once runs beside this turn, and reports in a turn of its own.
		if eff.TurnID == t.ID && eff.Reason == "" && (eff.Status == effect.Unknown || eff.Status == effect.Running) {
			notes = append(notes, "Note from Cabinet: this was interrupted and not repeated, so its outcome is unknown. Please check it: "+eff.Summary)
		}
	}
	if !done && len(notes) == 0 && t.Cause != "workflow" && claimsAnAct().MatchString(quoted.ReplaceAllString(t.Answer, "")) {
		return "Note from Cabinet: nothing was sent, saved or changed in this turn."
	}
	return paragraphs(notes...)
}
