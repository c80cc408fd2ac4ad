package api

import (
	"context"
	"fmt"
	"net/http"
	"strconv"
	"time"

	"github.com/cabinet/cabinet/internal/engine/turn"
	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/platform/source"
	"github.com/cabinet/cabinet/internal/store/deliverable"
	"github.com/cabinet/cabinet/internal/store/people"
	"github.com/cabinet/cabinet/internal/work/publish"
	"github.com/cabinet/cabinet/internal/work/watch"
)

// A Correction is one figure that has changed, with all that holds its old value.
type Correction struct {
	ID       int64      `json:"id" doc:"The same for those that were found together, and told in one notice."`
	Subject  string     `json:"subject"`
	Period   string     `json:"period"`
	Scenario string     `json:"scenario,omitempty"`
	Old      any        `json:"old" doc:"A number, or a date as YYYY-MM-DD."`
	New      any        `json:"new" doc:"Null if it cannot be recomputed."`
	Currency string     `json:"currency,omitempty"`
	Unit     string     `json:"unit,omitempty"`
	Problem  string     `json:"problem,omitempty" doc:"Why it cannot be recomputed."`
	From     string     `json:"from,omitempty" doc:"The file or the person that gave the new value."`
	FoundAt  string     `json:"found_at"`
	Affected []Affected `json:"affected"`
}

// Affected is a record that holds an old figure.
type Affected struct {
	Kind       string      `json:"kind" enum:"answer,deliverable,decision,scenario,message"`
	ID         any         `json:"id" doc:"As the routes of its kind give it. That of an answer is its message_id."`
	Title      string      `json:"title"`
	URL        string      `json:"url,omitempty"`
	Recipients []string    `json:"recipients,omitempty"`
	Figures    []OldFigure `json:"figures"`
}

// An OldFigure is a figure of a text that is no longer right.
type OldFigure struct {
	Text     string `json:"text"`
	Now      string `json:"now,omitempty"`
	Problem  string `json:"problem,omitempty" doc:"Why it cannot be recomputed."`
	Sentence string `json:"sentence,omitempty"`
}

func oldFigureOf(f watch.OldFigure) OldFigure {
	return OldFigure{Text: f.Text, Now: f.Now, Problem: f.Problem}
}

func passageOf(p watch.Passage) OldFigure { return OldFigure{p.Text, p.Now, p.Problem, p.Sentence} }

// plainValue returns a fact's value as JSON has it.
func plainValue(value string) any {
	if number, err := strconv.ParseFloat(value, 64); err == nil {
		return number
	}
	if value == "" {
		return nil
	}
	return value
}

func correctionOf(change watch.Change, id int64, date time.Time, holders []watch.Holder) Correction {
	view := Correction{
		ID: id, Subject: change.Subject, Period: change.Period, Scenario: change.Scenario,
		Old: plainValue(change.Old), New: plainValue(change.New), Currency: change.Currency, Unit: change.Unit,
		Problem: change.Problem, From: change.From, FoundAt: Timestamp(date), Affected: []Affected{},
	}
	for _, h := range holders {
		if !h.Holds(change) {
			continue
		}
		affected := Affected{h.Kind, h.ID, h.Title, h.Link, h.Recipients, List(h.Figures, oldFigureOf)}
		if number, err := strconv.ParseInt(h.ID, 10, 64); err == nil && h.Kind != watch.Deliverable {
			affected.ID = number
		}
		view.Affected = append(view.Affected, affected)
	}
	return view
}

type correctionList struct {
	Corrections []Correction `json:"corrections"`
}

type correctionsQuery struct {
	Limit int `query:"limit" default:"50" minimum:"1" maximum:"500" doc:"How many of the latest notices to list."`
}

type newCorrection struct {
	Body struct {
		Document  string `json:"document,omitempty" doc:"With cell: the file that has the wrong value."`
		Cell      string `json:"cell,omitempty" doc:"Such as Sheet1!C9."`
		MessageID int64  `json:"message_id,omitempty" doc:"With figure, in place of those: an answer that quotes it."`
		Figure    int    `json:"figure,omitempty" doc:"Its place among the answer's figures, from 0."`
		Value     any    `json:"value" doc:"The right number or date."`
	}
}

type correctionOffer struct {
	Figures    []OldFigure `json:"figures" doc:"The old figures of the latest version."`
	Rewrite    []string    `json:"rewrite" doc:"The sentences in which code replaced a figure, and that nobody has changed since."`
	Sent       []OldFigure `json:"sent" doc:"The old figures of the versions that were sent."`
	Recipients []string    `json:"recipients"`
}

type correctedVersion struct {
	ID      string   `json:"id"`
	Version int64    `json:"version"`
	Rewrite []string `json:"rewrite" doc:"The sentences in which a figure was replaced."`
}

type draftedCorrection struct {
	ID      string   `json:"id" doc:"The draft, which is a deliverable of its own."`
	Text    string   `json:"text"`
	To      []string `json:"to"`
	Sending string   `json:"sending,omitempty" doc:"A sending to them that waits for approval, if the draft is ready to go."`
	URL     string   `json:"url" doc:"The page on which to approve it, or else to finish it."`
}

type corrections struct {
	watch  *watch.Service
	engine *turn.Engine
}

// Corrections adds the routes that list what has changed, correct a value, and mend a deliverable.
func Corrections(s *Server, watcher *watch.Service, engine *turn.Engine) {
	h := corrections{watcher, engine}
	Route(s, "GET /corrections", "List the figures that changed, and what holds the old ones", h.list)
	Route(s, "POST /corrections", "Correct a value that a file has wrong", h.correct, Status(http.StatusCreated))
	Route(s, "GET /corrections/values", "List the values that people have corrected", h.values)
	Action(s, "DELETE /corrections/values/{id}", "Take back a corrected value",
		func(ctx context.Context, by people.Person, in *IDPath) error {
			return watcher.Uncorrect(ctx, by, in.ID)
		})
	Route(s, "GET /deliverables/{id}/corrections", "List a deliverable's old figures", h.offer)
	Route(s, "POST /deliverables/{id}/corrections/version", "Make a version with the new figures", h.version)
	Route(s, "POST /deliverables/{id}/corrections/draft", "Draft a correction to those who received it", h.draft)
}

func (h corrections) list(ctx context.Context, by people.Person, in *correctionsQuery) (correctionList, error) {
	h.watch.CatchUp(ctx)
	found, err := h.watch.Corrections(ctx, by.Clearance(), time.Time{}, in.Limit)
	list := correctionList{Corrections: []Correction{}}
	for _, c := range found {
		for _, change := range c.Changes {
			list.Corrections = append(list.Corrections, correctionOf(change, c.ID, c.Date, c.Holders))
		}
	}
	return list, err
}

// A CorrectedValue is one that a person has given in place of that of a file.
type CorrectedValue struct {
	ID       int64  `json:"id"`
	Document string `json:"document"`
	Cell     string `json:"cell"`
	Subject  string `json:"subject"`
	Period   string `json:"period"`
	Old      any    `json:"old"`
	New      any    `json:"new"`
	By       string `json:"by"`
}

func correctedValueOf(v watch.Value) CorrectedValue {
	change := v.Change()
	return CorrectedValue{
		v.ID, v.Was.Document, v.Was.Place, change.Subject, change.Period, plainValue(change.Old), plainValue(change.New), v.Now.ConfirmedBy,
	}
}

func (h corrections) values(ctx context.Context, by people.Person, _ *None) ([]CorrectedValue, error) {
	values, err := h.watch.Values(ctx, by.Clearance())
	return List(values, correctedValueOf), err
}

func (h corrections) correct(ctx context.Context, by people.Person, in *newCorrection) (CorrectedValue, error) {
	fact, err := h.factOf(ctx, by, in)
	if err != nil {
		return CorrectedValue{}, err
	}
	typed := fmt.Sprint(in.Body.Value)
	if number, isNumber := in.Body.Value.(float64); isNumber {
		typed = strconv.FormatFloat(number, 'f', -1, 64)
	}
	v, err := h.watch.Correct(ctx, by, fact, typed)
	if err != nil {
		return CorrectedValue{}, err
	}
	h.watch.CatchUp(ctx)
	return correctedValueOf(v), nil
}

func (h corrections) factOf(ctx context.Context, by people.Person, in *newCorrection) (*source.Fact, error) {
	body := in.Body
	if body.MessageID == 0 && (body.Document == "" || body.Cell == "") {
		return nil, fault.Invalid("Name the figure, by document and cell or by message_id and figure.")
	}
	if body.MessageID == 0 {
		fact, err := h.watch.FactAt(ctx, by.Clearance(), body.Document, body.Cell)
		return &fact, err
	}
	answer, err := h.engine.Answer(ctx, by.Clearance(), body.MessageID)
	if err != nil {
		return nil, err
	}
	figures := answer.Report.Figures
	if body.Figure < 0 || body.Figure >= len(figures) {
		return nil, fault.NotFound("The answer has no such figure.")
	}
	return figures[body.Figure].Fact, nil
}

func recipientName(to deliverable.Recipient) string { return to.Name }

func (h corrections) offer(ctx context.Context, by people.Person, in *KeyPath) (correctionOffer, error) {
	h.watch.CatchUp(ctx)
	offer, err := h.watch.Offer(ctx, by.Clearance(), in.ID)
	return correctionOffer{
		Figures: List(offer.Figures, passageOf), Rewrite: append([]string{}, offer.Rewrite...),
		Sent: List(offer.Sent, passageOf), Recipients: List(offer.Recipients, recipientName),
	}, err
}

func (h corrections) version(ctx context.Context, by people.Person, in *KeyPath) (correctedVersion, error) {
	h.watch.CatchUp(ctx)
	doc, err := h.watch.MakeCorrectedVersion(ctx, by, in.ID)
	if err != nil {
		return correctedVersion{}, err
	}
	offer, err := h.watch.Offer(ctx, by.Clearance(), in.ID)
	return correctedVersion{in.ID, doc.Number, append([]string{}, offer.Rewrite...)}, err
}

func (h corrections) draft(ctx context.Context, by people.Person, in *KeyPath) (draftedCorrection, error) {
	h.watch.CatchUp(ctx)
	doc, recipients, err := h.watch.DraftCorrection(ctx, by, in.ID)
	if err != nil {
		return draftedCorrection{}, err
	}
	d := doc.Deliverable
	drafted := draftedCorrection{ID: d.ID, Text: doc.Text, To: List(recipients, recipientName), URL: d.Path()}
	to := List(recipients, func(r deliverable.Recipient) string { return fmt.Sprint(r.PersonID) })
	sending, err := h.watch.Publisher.Prepare(ctx, by, publish.Order{ID: d.ID, To: to})
	if _, isRefused := fault.Message(err); isRefused {
		return drafted, nil // the draft's own page says what it still needs
	}
	drafted.Sending, drafted.URL = sending.ID, sending.Path()
	return drafted, err
}
