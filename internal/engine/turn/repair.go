package turn

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/cabinet/cabinet/internal/engine/figure"
	"github.com/cabinet/cabinet/internal/engine/loop"
	"github.com/cabinet/cabinet/internal/llm"
	"github.com/cabinet/cabinet/internal/platform/db"
	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/platform/source"
	"github.com/cabinet/cabinet/internal/store/conversation"
	"github.com/cabinet/cabinet/internal/store/effect"
	"github.com/cabinet/cabinet/internal/text/untrusted"
)

const (
	maxRepairs = 2
	// repairSteps is how many replies a round may take: the model may look things up and compute before it answers.
	repairSteps = 4
	// listedFaults bounds a note. A text with more is mended as far as the two rounds go.
	listedFaults = 40
	faultBullet  = "\n- "
)

const repairNote = `<note>Cabinet checked the answer above, which the user has not been given. This is wrong with it:
%s

Write the whole answer again, to the same question, and do not mention this note.
For a figure: correct it and cite its source, compute it with
calculate or query_table, say that it is your assumption (that does not mend one that a source contradicts), or leave it out.
Keep the rest as it was. You can read and compute now, but not consult or act.</note>`

var errRepairing = fault.Forbidden("Refused: while an answer is being mended you can only read and compute. Write the answer now.")

// A draft is an answer as the check left it.
type draft struct {
	text    string
	report  figure.Report
	sources []source.Source // those that it uses
	claim   claim
	effects []effect.Effect // the conversation's
}

// faults returns a line for each thing that the model should mend.
func (d *draft) faults() []string {
	lines := figureFaults(d.text, d.report)
	if d.claim == falseClaim {
		lines = append(lines, "It says that something was sent, saved or changed, but no call did that. Say what was really done.")
	}
	return lines
}

func figureFaults(text string, report figure.Report) []string {
	const reach = 60 // bytes on each side of a figure, which tell it from others of the same digits
	var lines []string
	for _, f := range report.Repairs() {
		line := fmt.Sprintf("%s in %q is %s. %s", f.Text, f.Surroundings(text, reach), f.Status, f.Reason)
		if f.Instead != nil && f.Instead.Source != "" {
			line += " [" + f.Instead.Source + "]"
		}
		lines = append(lines, strings.ReplaceAll(untrusted.Line(line, 600), "<", "&lt;"))
	}
	return lines[:min(len(lines), listedFaults)]
}

// converse drives the loop to an answer and then, while that has faults, through rounds of repair.
// All that it decides follows from the journal, so it resumes wherever it was.
func (r *run) converse(ctx context.Context) error {
	for {
		failure := loop.Run(ctx, r)
		// A round that cannot be finished, as when the budget is spent, leaves the answer before it standing.
		abandoned := failure != nil && r.repairing() && ctx.Err() == nil && !errors.Is(failure, conversation.ErrFenced)
		if failure != nil && !abandoned || r.root != r {
			return failure
		}
		d, err := r.check(ctx, r.text())
		if err != nil {
			return err
		}
		if abandoned || !r.worthRepairing(d) {
			if err := r.reread(ctx, d); err != nil {
				return err
			}
		}
		if abandoned || !r.worthRepairing(d) {
			r.final = d
			return nil
		}
		if err := r.askForRepair(ctx, d); err != nil {
			return err
		}
	}
}

// repairs returns the notes that began this turn's rounds of repair.
func (r *run) repairs() []conversation.Entry {
	return slices.DeleteFunc(slices.Clone(r.own()), func(e conversation.Entry) bool { return e.Kind != conversation.RepairEntry })
}

func (r *run) repairing() bool { return len(r.repairs()) > 0 }

func (r *run) worthRepairing(d *draft) bool {
	faults, rounds := len(d.faults()), r.repairs()
	if _, ended := r.Messages(); ended || faults == 0 || len(rounds) >= maxRepairs {
		return false
	}
	// No round follows one that mended nothing.
	return len(rounds) == 0 || faults < strings.Count(rounds[len(rounds)-1].Message.Text(), faultBullet)
}

func (r *run) askForRepair(ctx context.Context, d *draft) error {
	note := fmt.Sprintf(repairNote, faultBullet+strings.Join(d.faults(), faultBullet))
	entry := r.entry(conversation.RepairEntry, llm.UserText(note), r.promptLabel())
	err := r.write(ctx, func(tx *db.Tx, _ conversation.Standing) error {
		return r.e.conversations.Append(ctx, tx, r.Conversation.ID, &entry, nil)
	})
	if err != nil {
		return err
	}
	r.Transcript = append(r.Transcript, entry)
	r.show()
	return nil
}

// checkMessage checks the figures of what a call would put before a person. The model gets the faults
// back once. After that, or if the call needs approval anyway, it waits for someone who has read them.
func (r *run) checkMessage(ctx context.Context, c *call) error {
	if c.plan.Message == "" {
		return nil
	}
	d, err := r.check(ctx, c.plan.Message)
	if err != nil {
		return err
	}
	faults := figureFaults(d.text, d.report)
	if len(faults) == 0 {
		return nil
	}
	const refusal = "Not sent, because of its figures:"
	toldBefore := slices.ContainsFunc(r.transcript(), func(e conversation.Entry) bool {
		return e.TurnID == r.Turn.ID && e.Kind == conversation.ResultEntry && e.ID < c.replyID &&
			strings.HasPrefix(e.Message.Blocks[0].Text, refusal)
	})
	if !toldBefore && c.plan.Ask == "" {
		return fault.Invalid("%s%s\nCorrect, compute or drop them, and call again.", refusal, faultBullet+strings.Join(faults, faultBullet))
	}
	c.plan.Ask = strings.TrimSpace(c.plan.Ask + " Some of its figures failed the check: " + strings.Join(faults, " "))
	c.plan.Grant = ""
	return nil
}
