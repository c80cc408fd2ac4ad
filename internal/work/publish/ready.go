package publish

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/cabinet/cabinet/internal/engine/figure"
	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/platform/db"
	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/platform/lineage"
	"github.com/cabinet/cabinet/internal/platform/source"
	"github.com/cabinet/cabinet/internal/store/deliverable"
	"github.com/cabinet/cabinet/internal/store/people"
	"github.com/cabinet/cabinet/internal/text/quantity"
	"github.com/cabinet/cabinet/internal/work/publish/proof"
)

// An ObstacleKind is a sort of thing that stands in the way of sending. The values are public.
type ObstacleKind string

// The kinds of obstacle.
const (
	MarkedFigure  ObstacleKind = "figure"
	TieOut        ObstacleKind = "tie_out"
	StaleSource   ObstacleKind = "stale_source"
	UnreadPages   ObstacleKind = "unread_pages"
	DeletedSource ObstacleKind = "deleted_source"
	NotReread     ObstacleKind = "not_reread"
	DroppedNumber ObstacleKind = "dropped_number"
)

// An Obstacle is one thing that stands in the way of sending a version.
type Obstacle struct {
	Key     string       `json:"key" doc:"Names it in the routes that fix and confirm it."`
	Kind    ObstacleKind `json:"kind" enum:"figure,tie_out,stale_source,unread_pages,deleted_source,not_reread,dropped_number"`
	Title   string       `json:"title"`
	Context string       `json:"context,omitempty" doc:"The sentence in which a figure stands."`
	Detail  string       `json:"detail"`
	Fix     string       `json:"fix,omitempty" doc:"What fixing it does. Empty if code cannot fix it."`
	Confirm string       `json:"confirm" doc:"What confirming it means."`
	Page    string       `json:"page,omitempty" doc:"Where it can be looked into."`

	figure figure.Figure
}

// A Difference is a place where the company's books do not tie out.
type Difference struct {
	Title, Detail string
	Documents     []lineage.Ref // the versions that disagree
	// OfProfile says that the books differ from the profile, which matters only to a document that uses that.
	OfProfile bool
	Month     string // such as "2026-10"
	Page      string
}

// Obstacles lists what stands in the way of sending a document, and has not been confirmed.
func (s *Service) Obstacles(ctx context.Context, c access.Clearance, doc Document) ([]Obstacle, error) {
	all := figureObstacles(doc)
	roots, err := s.rootsOf(ctx, doc)
	if err != nil {
		return nil, err
	}
	for _, find := range []func(context.Context, access.Clearance, Document, []lineage.Ref) ([]Obstacle, error){
		s.tieOutObstacles, s.fileObstacles, s.precedentObstacles,
	} {
		found, err := find(ctx, c, doc, roots.documents())
		if err != nil {
			return nil, err
		}
		all = append(all, found...)
	}
	if doc.Deliverable.Marked {
		all = append(all, Obstacle{
			Key: keyOf("deleted", fmt.Sprint(len(roots.deleted))), Kind: DeletedSource, Title: "A source is gone",
			Detail: drewOnDeleted + " Its evidence is no longer shown.", Confirm: "The text can stay",
		})
	}
	if doc.Report.NotReread {
		all = append(all, Obstacle{
			Key: keyOf("not reread"), Kind: NotReread, Title: "The figures were not read a second time",
			Detail: "The model that compares each sentence with its source did not answer. Each file says so.",
			Fix:    "Try again", Confirm: "Send without it",
		})
	}
	return slices.DeleteFunc(all, func(o Obstacle) bool { return slices.Contains(doc.Deliverable.Accepted, o.Key) }), nil
}

func figureObstacles(doc Document) (all []Obstacle) {
	for _, f := range doc.Report.Figures {
		if f.Traced {
			continue
		}
		sentence := proof.SentenceAt(doc.Text, f.Start, f.End)
		o := Obstacle{
			Key: keyOf(f.Text, sentence, string(f.Status)), Kind: MarkedFigure, Title: f.Text + " is " + markNames[f.Status],
			Context: proof.Readable(sentence), Detail: f.Reason, Confirm: "Send it marked", figure: f,
		}
		if confirmable(f) {
			o.Confirm = "Confirm in my name"
		} else if f.Instead != nil && strings.ContainsAny(f.Text, "0123456789") && !strings.HasPrefix(doc.Text[f.End:], "](chart:") {
			o.Fix = "Change it to " + replacement(f)
		}
		if !slices.ContainsFunc(all, func(other Obstacle) bool { return other.Key == o.Key }) {
			all = append(all, o)
		}
	}
	return all
}

var markNames = map[figure.Status]string{
	figure.Assumed: "an assumption", figure.Stale: "out of date", figure.Conflict: "in conflict with the records", figure.Untraced: "untraced",
}

// replacement writes the value that a figure should have, in the figure's own currency sign if the file has none.
func replacement(f figure.Figure) string {
	instead := *f.Instead
	if instead.Currency == "" && instead.Unit == "" {
		return f.Text[:len(f.Text)-len(strings.TrimLeft(f.Text, "$€£¥"))] + proof.Written(instead)
	}
	if !strings.Contains(f.Text, instead.Unit) && instead.Unit != "%" {
		instead.Unit = "" // the sentence has the unit after the figure
	}
	return proof.Written(instead)
}

// tieOutObstacles returns the differences that concern a file on which the document rests.
func (s *Service) tieOutObstacles(ctx context.Context, c access.Clearance, doc Document, files []lineage.Ref) (all []Obstacle, err error) {
	if len(files) == 0 {
		return nil, nil
	}
	differences, err := s.Differences(ctx, c)
	usesProfile := slices.ContainsFunc(doc.Sources, func(src source.Source) bool { return src.Kind == source.Company })
	for _, d := range differences {
		if d.OfProfile && !usesProfile || !d.OfProfile && endsBefore(doc, d.Month) {
			continue
		}
		if slices.ContainsFunc(d.Documents, func(ref lineage.Ref) bool { return slices.Contains(files, ref) }) {
			all = append(all, Obstacle{
				Key: keyOf(d.Title, d.Detail), Kind: TieOut, Title: d.Title, Detail: d.Detail, Page: d.Page, Confirm: "I know why",
			})
		}
	}
	return all, err
}

// endsBefore reports whether a document's figures have periods, and all of those end before a month.
func endsBefore(doc Document, month string) bool {
	later, ok := quantity.ParsePeriod(month)
	isDated := false
	for _, f := range doc.Report.Figures {
		if f.Fact == nil {
			continue
		}
		period, hasPeriod := quantity.ParsePeriod(f.Fact.Period)
		if !ok || !hasPeriod || period.To.Year == 0 || !period.To.Time().Before(later.From.Time()) {
			return false
		}
		isDated = true
	}
	return isDated
}

// fileObstacles returns the files that have a newer version, or were not read whole.
func (s *Service) fileObstacles(ctx context.Context, c access.Clearance, doc Document, files []lineage.Ref) (all []Obstacle, err error) {
	for _, ref := range files {
		used, usedErr := s.Documents.Version(ctx, c, ref.Number(), ref.Version)
		current, currentErr := s.Documents.ByID(ctx, c, ref.Number())
		if err := errors.Join(usedErr, currentErr); errors.Is(err, fault.ErrNotFound) {
			continue
		} else if err != nil {
			return nil, err
		}
		page := "/app/documents/" + ref.ID
		if current.Version != used.Version && !restates(doc, ref) {
			all = append(all, Obstacle{
				Key: keyOf(ref.String(), current.Ref().String()), Kind: StaleSource, Title: used.Name + " has a newer version",
				Detail: "The document rests on the earlier one. Checking it again marks each figure that has changed.",
				Fix:    "Check against the new version", Confirm: "Keep the earlier figures", Page: page,
			})
		} else if len(used.Omissions) > 0 {
			all = append(all, Obstacle{
				Key: keyOf(ref.String(), "unread"), Kind: UnreadPages, Title: "Part of " + used.Name + " was not read",
				Detail: strings.Join(used.Omissions, " "), Confirm: "It does not matter here", Page: page,
			})
		}
	}
	return all, nil
}

// restates reports whether a document gives a figure of a version as a former one, as a correction does.
func restates(doc Document, version lineage.Ref) bool {
	return slices.ContainsFunc(doc.Report.Figures, func(f figure.Figure) bool {
		if f.Fact == nil || f.Fact.Column != source.BeforeRestatement {
			return false
		}
		origin, _ := lineage.ParseRef(f.Fact.Origin)
		return origin.At(f.Fact.Version) == version
	})
}

// precedentObstacles notices a number that the last edition reported and this one does not.
func (s *Service) precedentObstacles(ctx context.Context, c access.Clearance, doc Document, _ []lineage.Ref) ([]Obstacle, error) {
	last, err := s.Store.Get(ctx, c, doc.Deliverable.Follows)
	if err != nil {
		return nil, fault.UnlessGone(err)
	}
	v, err := s.lastRead(ctx, s.DB, last)
	if err != nil {
		return nil, err
	}
	before, now := reportedRows(v.Text), reportedRows(doc.Text)
	kept := slices.DeleteFunc(now, func(row string) bool {
		return !slices.ContainsFunc(before, func(other string) bool { return strings.EqualFold(row, other) })
	})
	if slices.EqualFunc(before, kept, strings.EqualFold) {
		return nil, nil
	}
	return []Obstacle{{
		Key: keyOf(slices.Concat(before, kept)...), Kind: DroppedNumber, Title: "The numbers are not those of last time",
		Detail:  fmt.Sprintf("%s reported, in this order: %s.", last.Title, strings.Join(before, ", ")),
		Confirm: "That is intended", Page: last.Path(),
	}}, nil
}

// obstacle returns the latest version with one of its obstacles.
func (s *Service) obstacle(ctx context.Context, by people.Person, id, key string) (Document, Obstacle, error) {
	doc, err := s.Read(ctx, by.Clearance(), id, 0)
	if err != nil {
		return doc, Obstacle{}, err
	}
	all, err := s.Obstacles(ctx, by.Clearance(), doc)
	if err != nil {
		return doc, Obstacle{}, err
	}
	at := slices.IndexFunc(all, func(o Obstacle) bool { return o.Key == key })
	if at < 0 {
		return doc, Obstacle{}, fault.NotFound("That no longer stands in the way. Look at the list again.")
	}
	return doc, all[at], nil
}

// Confirm clears an obstacle on a person's word. A figure that no file contradicts becomes stated, and any other stays marked.
func (s *Service) Confirm(ctx context.Context, by people.Person, id, key string) error {
	if by.ThroughModel {
		return fault.Forbidden("Only a person can confirm this.")
	}
	doc, o, err := s.obstacle(ctx, by, id, key)
	if err != nil {
		return err
	}
	if o.Kind != MarkedFigure || !confirmable(o.figure) {
		return s.accept(ctx, by, id, key)
	}
	_, err = s.follow(ctx, by, id, doc.Number, func(v *deliverable.Version) (bool, error) {
		statement := statementOf(v.Text, o.figure, nameOf(by))
		statement.ConfirmedAt = s.Clock.Now().In(s.Company.Zone(ctx, by))
		v.Basis.Statements = append(v.Basis.Statements, statement)
		v.Note = o.figure.Text + " confirmed by " + statement.By
		return true, nil
	})
	return err
}

// nameOf never puts a person's name alone to what the owner did in their place.
func nameOf(by people.Person) string {
	if by.ActedBy != "" {
		return by.ActedBy + ", acting as " + by.Name
	}
	return by.Name
}

func (s *Service) accept(ctx context.Context, by people.Person, id, key string) error {
	return s.change(ctx, by, id, "Confirmed a point before sending", func(tx *db.Tx, d *deliverable.Deliverable) error {
		d.Accepted = append(d.Accepted, key)
		return s.Store.Save(ctx, tx, *d)
	})
}

// Fix does what an obstacle's Fix says.
func (s *Service) Fix(ctx context.Context, by people.Person, id, key string) error {
	doc, o, err := s.obstacle(ctx, by, id, key)
	if err != nil {
		return err
	}
	f := o.figure
	switch {
	case o.Fix == "":
		return fault.Conflict("Cabinet cannot fix this by itself. Edit the document, or confirm it.")
	case o.Kind == MarkedFigure:
		_, err = s.Amend(ctx, by, id, Amendment{
			Base: doc.Number, Text: doc.Text[:f.Start] + replacement(f) + doc.Text[f.End:], Sources: doc.Report.Used(),
			Note: fmt.Sprintf("%s changed to %s by %s", f.Text, replacement(f), by.Name),
		})
		return err
	}
	if _, err := s.Recheck(ctx, by, id); err != nil || o.Kind != StaleSource {
		return err
	}
	return s.accept(ctx, by, id, key) // whatever has changed is now a marked figure
}
