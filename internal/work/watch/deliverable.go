package watch

import (
	"context"
	"fmt"
	"slices"

	"github.com/cabinet/cabinet/internal/engine/figure"
	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/platform/lineage"
	"github.com/cabinet/cabinet/internal/store/deliverable"
	"github.com/cabinet/cabinet/internal/store/outbox"
)

// versionsOfDeliverable returns a deliverable's checked versions. Earlier ones are still read, and may have been sent.
func (p *pass) versionsOfDeliverable(ctx context.Context, ref lineage.Ref) ([]holder, error) {
	d, err := p.Publisher.Store.Load(ctx, p.DB, ref.ID)
	if err != nil {
		return nil, err
	}
	v, err := p.viewFor(ctx, d.Label)
	if err != nil {
		return nil, err
	}
	var holders []holder
	for number := int64(1); number <= d.Latest; number++ {
		text, report, err := p.Publisher.AsChecked(ctx, d, number)
		if err != nil {
			return nil, err
		}
		holders = append(holders, holder{ref: ref, version: number, text: text, figures: report.Figures, view: v})
	}
	return holders, nil
}

// ReviseDeliverable is Revise for a version of a deliverable.
func (s *Service) ReviseDeliverable(ctx context.Context, c access.Clearance, id string, version int64, report *figure.Report) error {
	return s.Revise(ctx, c, deliverable.Ref(id), version, report)
}

// describeDeliverable returns the messages in which a version was sent, and the deliverable if that version still matters.
func (s *Service) describeDeliverable(ctx context.Context, c access.Clearance, f finding) ([]Holder, error) {
	d, err := s.Publisher.Store.Get(ctx, c, f.holder.ID)
	if err != nil {
		return nil, err
	}
	sendings, err := s.Publisher.Store.Sendings(ctx, c, d.ID)
	if err != nil {
		return nil, err
	}
	var holders []Holder
	for _, sending := range sendings {
		for _, to := range sending.Recipients {
			if sending.Edition.Version == f.version && sending.SentAt.Compare(f.madeAt) <= 0 && to.Status != outbox.Failed {
				holders = append(holders, Holder{
					Kind: Message, ID: fmt.Sprint(to.MessageID), Title: d.Title, Link: sending.Path(), Recipients: []string{to.Name},
				})
			}
		}
	}
	next, err := s.Publisher.Store.Version(ctx, s.DB, d, f.version+1)
	if fault.UnlessGone(err) != nil {
		return nil, err
	}
	wasLatest := err != nil || !next.CreatedAt.Before(f.madeAt)
	links, err := s.Publisher.Store.Links(ctx, d)
	isLinked := slices.ContainsFunc(links, func(l deliverable.Link) bool { return l.Edition.Version == f.version })
	if wasLatest || isLinked || len(holders) > 0 {
		holders = append(holders, Holder{Kind: Deliverable, ID: d.ID, Title: d.Title, Link: d.Path()})
	}
	return holders, err
}
