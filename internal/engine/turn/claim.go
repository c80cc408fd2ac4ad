package turn

import (
	"cmp"
	"regexp"
	"strings"

	"github.com/cabinet/cabinet/internal/store/conversation"
	"github.com/cabinet/cabinet/internal/store/effect"
	"github.com/cabinet/cabinet/internal/text/phrase"
	"github.com/cabinet/cabinet/internal/text/untrusted"
)

// A claim says whether an answer tells of an act, such as sending, that the ledger does not have.
type claim int

const (
	noClaim       claim = iota
	unlikelyClaim       // an act was asked for and not done, and the answer does not say so
	doubtfulClaim       // it tells of an act, which may be one of those that were done
	falseClaim
)

// settledBy returns the claim as the second reader judged it. If that failed, the ledger is stated in case of doubt.
func (c claim) settledBy(v *verdict) claim {
	switch {
	case v == nil:
		return c
	case v.FalseClaim:
		return falseClaim
	default:
		return noClaim
	}
}

const (
	sendingActs = `sent|emailed|mailed|messaged|posted|published|forwarded|shared|submitted|notified|invited`
	// Only acts that cannot be mere work on the answer: one may well have "added a table" or "updated the estimate".
	acts   = `(?:` + sendingActs + `|scheduled|saved|deleted|booked|cancell?ed|logged|filed|uploaded)`
	things = `(?:note|message|e-?mail|mail|reminder|file|invite|invitation|post|draft|update|meeting|event|entry|record)s?`
	// opening is the start of a sentence, with any marks such as a tick, and a "Done" before it.
	opening = `(?:^|[.!?]\s+)[^\pL\d|\n]*(?:(?:done|ok|okay|sure|all set)\b[^\pL\d\n]*)?`
)

var (
	claimsAnAct = regexp.MustCompile(`(?im)` + strings.Join([]string{
		`\bI(?:['’]ve| have)?(?: (?:just|now|already|successfully|(?:went|gone) ahead and))* ` + acts + `\b`,
		`\b(?:it|that|(?:the|your) (?:\w+ )?` + things + `)(?: has| have|['’]s)? (?:(?:now )?been|was|is now|is) (?:successfully )?` + acts + `\b`,
		opening + `(?:(?:just|successfully) |` + things + ` )?` + acts + `(?:\s*[.!✅✓]|\s*$| (?:it|the|your|successfully|as requested)\b)`,
		`\b(?:it|that|(?:the|your) (?:\w+ )?` + things + `)(?: is| are|['’]s) (?:now (?:in|on|live|up|there|with)|on (?:its|their) way)\b`,
		`\b(?:the|your) (?:\w+ )?` + things + ` (?:went|has gone) (?:out|through)\b`,
	}, "|"))
	claimsSending = regexp.MustCompile(`(?i)\b(?:` + sendingActs + `)\b`)
	maySend       = regexp.MustCompile(`(?i)send|post|mail|message|share|publish|mcp|shell`)
	asksForAnAct  = regexp.MustCompile(`(?im)(?:^|[.!?,]\s+|\b(?:please|you|and|then|now)\s+)` +
		`(?:send|email|message|post|publish|forward|submit|notify|invite|schedule|remind|save|delete|book|cancel|log)\s`)
	disclaims = regexp.MustCompile(`(?i)\b(?:approv\w*|a?wait\w*|held|pending|draft\w*|not|nothing|cannot|unable|fail\w*|refused|rejected)\b|n['’]t\b|\?`)
	quoted    = regexp.MustCompile("(?s)```.*?```|(?m:^>[^\n]*)|\"[^\"\n]*\"|“[^”\n]*”")
)

// claimIn compares an answer with the effects of its conversation.
func claimIn(answer string, t conversation.Turn, effects []effect.Effect) claim {
	if t.Cause == "workflow" {
		return noClaim // a deliverable speaks for its sender, who may well have sent things
	}
	var done, undone, doneEarlier, sent bool
	for _, eff := range effects {
		recent := eff.TurnID >= cmp.Or(t.Options.Resumes, t.ID)
		switch {
		case eff.Status != effect.Done:
			undone = undone || recent
		case recent:
			done = true
			sent = sent || maySend.MatchString(eff.Tool)
		default:
			doneEarlier = true
		}
	}
	own := quoted.ReplaceAllString(answer, "")
	said := claimsAnAct.FindString(own)
	asked := !t.Options.Machine && asksForAnAct.MatchString(t.Input)
	switch {
	case said == "" && (undone || asked && !done) && !disclaims.MatchString(answer):
		return unlikelyClaim
	case said == "":
		return noClaim
	case !done && (undone || !doneEarlier):
		return falseClaim
	case !done, undone, claimsSending.MatchString(said) && !sent:
		return doubtfulClaim
	default:
		return noClaim
	}
}

// ledgerNotes returns what code adds to a model's account of what it did.
func ledgerNotes(t conversation.Turn, c claim, effects []effect.Effect) string {
	const from = "Note from Cabinet: "
	var notes, done []string
	for _, eff := range effects {
		headline := eff.Headline() // the request itself shows the rest
		summary := untrusted.Line(strings.TrimSuffix(headline, ":"), 200)
		switch {
		case eff.TurnID < cmp.Or(t.Options.Resumes, t.ID):
		case eff.Status == effect.Done:
			done = append(done, summary)
		case eff.TurnID != t.ID:
		case eff.Status == effect.Held && t.Owner.RunID == "": // a run's page shows that its step waits
			notes = append(notes, from+"this has not been done, and waits for approval: "+summary)
		// A held call that was approved at once runs beside this turn, and reports in a turn of its own.
		case eff.Reason == "" && (eff.Status == effect.Unknown || eff.Status == effect.Running):
			notes = append(notes, from+"this was interrupted and not repeated, so its outcome is unknown. Please check it: "+summary)
		}
	}
	switch {
	case c != falseClaim && c != doubtfulClaim:
	case len(done) > 0:
		notes = append(notes, from+"only this was done: "+strings.Join(done, "; "))
	case len(notes) == 0:
		notes = append(notes, from+"nothing was sent, saved or changed in this turn.")
	}
	return phrase.Paragraphs(notes...)
}
