package api

import (
	"context"
	"slices"
	"strconv"

	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/store/guide"
	"github.com/cabinet/cabinet/internal/store/people"
)

type reviewItem struct {
	ItemID         string         `json:"item_id"`
	ContentType    guide.Type     `json:"content_type"`
	Domain         string         `json:"domain"`
	Filename       string         `json:"filename"`
	Status         guide.Status   `json:"status"`
	Priority       guide.Priority `json:"priority"`
	TrustedDefault bool           `json:"trusted_default" doc:"It is as it shipped, and nobody has reviewed it."`
	ReviewerNotes  string         `json:"reviewer_notes"`
	ReviewedAt     *string        `json:"reviewed_at"`
	RegisteredAt   string         `json:"registered_at"`
	LastModifiedAt string         `json:"last_modified_at"`
}

func reviewItemOf(g guide.Guide) reviewItem {
	return reviewItem{
		g.ID(), g.Type, g.Domain, g.Filename, g.Status, g.Priority, g.Trusted(), g.Notes,
		timeOrNull(g.Reviewed), Timestamp(g.Registered), Timestamp(g.Modified),
	}
}

type reviewAnnotation struct {
	AnnotationID string `json:"annotation_id"`
	ItemID       string `json:"item_id"`
	Domain       string `json:"domain"`
	Correction   string `json:"correction"`
	IsActive     bool   `json:"is_active"`
	CreatedAt    string `json:"created_at"`
}

func annotationOf(g guide.Guide, c guide.Correction) reviewAnnotation {
	return reviewAnnotation{strconv.FormatInt(c.ID, 10), g.ID(), g.Domain, c.Text, c.Active, Timestamp(c.Created)}
}

type reviewDetail struct {
	Item        reviewItem         `json:"item"`
	Annotations []reviewAnnotation `json:"annotations"`
}

type reviewQuery struct {
	Status      guide.Status `query:"status" enum:"pending,approved,rejected,needs_revision"`
	Domain      string       `query:"domain"`
	ContentType guide.Type   `query:"content_type" enum:"builtin,external,failure"`
	Limit       int          `query:"limit" default:"100" minimum:"1" maximum:"1000"`
	Offset      int          `query:"offset" minimum:"0"`
}

// annotationID returns an annotation's number, or 0, which none has.
func annotationID(text string) int64 {
	id, _ := strconv.ParseInt(text, 10, 64)
	return id
}

type reviewVerdict struct {
	KeyPath
	Body struct {
		Status        guide.Status   `json:"status,omitempty" enum:"pending,approved,rejected,needs_revision"`
		Priority      guide.Priority `json:"priority,omitempty" enum:"low,normal,high"`
		ReviewerNotes *string        `json:"reviewer_notes,omitempty" maxLength:"32000"`
	}
}

type newAnnotation struct {
	KeyPath
	Body struct {
		Correction string `json:"correction"`
	}
}

type annotationEdit struct {
	KeyPath
	Body struct {
		Correction *string `json:"correction,omitempty"`
		IsActive   *bool   `json:"is_active,omitempty"`
	}
}

type reviewChoice struct {
	Domain     string   `json:"domain,omitempty"`
	ItemIDs    []string `json:"item_ids,omitempty"`
	AllPending bool     `json:"all_pending,omitempty"`
}

type reviewApproved struct {
	ApprovedCount int      `json:"approved_count"`
	ItemIDs       []string `json:"item_ids"`
}

type reviewRoutes struct{ guides *guide.Store }

// Review adds the routes of the library's review queue.
func Review(s *Server, guides *guide.Store) {
	h := reviewRoutes{guides}
	for _, path := range []string{"/review/items", "/items"} {
		Route(s, "GET "+path, "List the review queue", h.list, ForLeadership)
		Route(s, "GET "+path+"/{id}", "Show an item and its corrections", h.get, ForLeadership)
		Route(s, "PATCH "+path+"/{id}", "Review an item", h.review, ForLeadership)
		Route(s, "GET "+path+"/{id}/annotations", "List an item's corrections", h.annotations, ForLeadership)
		Route(s, "POST "+path+"/{id}/annotations", "Add a correction to an item's passages", h.annotate, ForLeadership)
	}
	Route(s, "PATCH /review/annotations/{id}", "Reword a correction, or switch it off", h.editAnnotation, ForLeadership)
	Route(s, "DELETE /review/annotations/{id}", "Delete a correction", h.deleteAnnotation, ForLeadership)
	Route(s, "GET /review/stats", "Count the items by status", h.stats, ForLeadership)
	Route(s, "POST /review/bulk-approve", "Approve pending items", h.approve, ForLeadership)
}

func (h reviewRoutes) list(ctx context.Context, by people.Person, in *reviewQuery) ([]reviewItem, error) {
	all, err := h.guides.List(ctx, by.Clearance(), guide.Filter{Type: in.ContentType, Domain: in.Domain, Status: in.Status})
	all = all[min(len(all), in.Offset):]
	return List(all[:min(len(all), in.Limit)], reviewItemOf), err
}

func (h reviewRoutes) get(ctx context.Context, by people.Person, in *KeyPath) (reviewDetail, error) {
	g, err := h.guides.Get(ctx, by.Clearance(), in.ID)
	if err != nil {
		return reviewDetail{}, err
	}
	all, err := h.guides.Corrections(ctx, by.Clearance(), in.ID)
	return reviewDetail{reviewItemOf(g), List(all, func(c guide.Correction) reviewAnnotation { return annotationOf(g, c) })}, err
}

func (h reviewRoutes) review(ctx context.Context, _ people.Person, in *reviewVerdict) (reviewItem, error) {
	g, err := h.guides.Review(ctx, in.ID, guide.Review{Status: in.Body.Status, Priority: in.Body.Priority, Notes: in.Body.ReviewerNotes})
	return reviewItemOf(g), err
}

func (h reviewRoutes) annotations(ctx context.Context, by people.Person, in *KeyPath) ([]reviewAnnotation, error) {
	detail, err := h.get(ctx, by, in)
	return detail.Annotations, err
}

func (h reviewRoutes) annotate(ctx context.Context, _ people.Person, in *newAnnotation) (reviewAnnotation, error) {
	g, c, err := h.guides.Correct(ctx, in.ID, in.Body.Correction)
	return annotationOf(g, c), err
}

func (h reviewRoutes) editAnnotation(ctx context.Context, _ people.Person, in *annotationEdit) (map[string]string, error) {
	return map[string]string{"updated": in.ID}, h.guides.EditCorrection(ctx, annotationID(in.ID), in.Body.Correction, in.Body.IsActive)
}

func (h reviewRoutes) deleteAnnotation(ctx context.Context, _ people.Person, in *KeyPath) (map[string]string, error) {
	return map[string]string{"deleted": in.ID}, h.guides.DeleteCorrection(ctx, annotationID(in.ID))
}

func (h reviewRoutes) stats(ctx context.Context, by people.Person, _ *None) (map[guide.Status]int, error) {
	all, err := h.guides.List(ctx, by.Clearance(), guide.Filter{})
	counts := map[guide.Status]int{guide.Pending: 0, guide.Approved: 0, guide.Rejected: 0, guide.NeedsRevision: 0, "total": len(all)}
	for _, g := range all {
		counts[g.Status]++
	}
	return counts, err
}

func (h reviewRoutes) approve(ctx context.Context, _ people.Person, in *struct{ Body reviewChoice }) (reviewApproved, error) {
	b := in.Body
	if ways := slices.DeleteFunc([]bool{b.Domain != "", len(b.ItemIDs) > 0, b.AllPending}, func(given bool) bool { return !given }); len(ways) != 1 {
		return reviewApproved{}, fault.Invalid("Give one of domain, item_ids and all_pending.")
	}
	ids, err := h.guides.ApprovePending(ctx, func(g guide.Guide) bool {
		return b.AllPending || g.Domain == b.Domain || slices.Contains(b.ItemIDs, g.ID())
	})
	return reviewApproved{len(ids), ids}, err
}
