package turn

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"github.com/cabinet/cabinet/internal/platform/db"
	"github.com/cabinet/cabinet/internal/store/conversation"
	"github.com/cabinet/cabinet/internal/text/extract"
	"github.com/cabinet/cabinet/internal/tool"
)

// progress is what a turn has come to know, in its consultations too, that its transcript
// holds only as words. It is stored as it changes, and dropped when the turn ends.
type progress struct {
	// Unread has, for each document, the pages that were asked for and have not been given yet.
	Unread map[string][]int `json:"unread"`
	Read   map[string][]int `json:"read"`
	// ReadingSteps counts the calls that got further in a long document. They do not count against the limit on steps.
	ReadingSteps int `json:"reading_steps"`
	// Unexamined has, for each specialist's field, why its consultation gave no answer.
	Unexamined map[string]string `json:"unexamined"`
	// Verdicts has the second reader's, by a digest of what it was asked. A reading that failed is nil.
	Verdicts map[string]*verdict `json:"verdicts"`
}

func loadProgress(t conversation.Turn) (progress, error) {
	p := progress{
		Unread:     map[string][]int{},
		Read:       map[string][]int{},
		Unexamined: map[string]string{},
		Verdicts:   map[string]*verdict{},
	}
	if len(t.Outcome.Progress) == 0 {
		return p, nil
	}
	err := json.Unmarshal(t.Outcome.Progress, &p)
	return p, err
}

// saveProgress changes the progress of the root turn, and stores it.
func (r *run) saveProgress(ctx context.Context, tx *db.Tx, change func(*progress)) error {
	root := r.root
	root.mu.Lock()
	change(&root.progress)
	data, err := json.Marshal(root.progress)
	root.mu.Unlock()
	if err != nil {
		return err
	}
	return r.e.conversations.SetProgress(ctx, tx, root.Turn.ID, data)
}

func (p *progress) addReading(reading tool.Reading) {
	name, before := reading.Document, len(p.Read[reading.Document])
	p.Read[name] = union(p.Read[name], reading.Given)
	p.Unread[name] = slices.DeleteFunc(union(p.Unread[name], reading.Left), func(page int) bool {
		_, read := slices.BinarySearch(p.Read[name], page)
		return read
	})
	if len(reading.Left) > 0 && len(p.Read[name]) > before {
		p.ReadingSteps++
	}
}

func union(a, b []int) []int {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(a, b))))
}

// gaps tells the user what the answer was written without.
func (p *progress) gaps() []string {
	var notes []string
	for _, name := range slices.Sorted(maps.Keys(p.Unread)) {
		if pages := p.Unread[name]; len(pages) > 0 {
			const note = "Not read for this answer: pages %s of %s. Ask about them by themselves."
			notes = append(notes, fmt.Sprintf(note, extract.Runs(pages), name))
		}
	}
	for _, field := range slices.Sorted(maps.Keys(p.Unexamined)) {
		notes = append(notes, fmt.Sprintf("Not examined for this answer: %s. %s", field, p.Unexamined[field]))
	}
	return notes
}

// Limit implements loop.Turn.
func (r *run) Limit() int {
	var replies, beforeRepair int
	for _, e := range r.own() {
		switch e.Kind {
		case conversation.ReplyEntry:
			replies++
		case conversation.RepairEntry:
			beforeRepair = replies
		}
	}
	r.root.mu.Lock()
	limit := r.e.settings().Agent.MaxIterations + r.root.progress.ReadingSteps
	reading := r.root.progress.ReadingSteps > 0
	r.root.mu.Unlock()
	if beforeRepair > 0 {
		limit = beforeRepair + repairSteps
	}
	// A long reading ends with an answer from the pages so far, before they overflow the prompt.
	const roomForPages = 15_000 // tokens, for one more result and the answer
	if reading && r.promptTokens+roomForPages > r.e.window(r.Models) {
		limit = min(limit, replies+1)
	}
	return limit
}
