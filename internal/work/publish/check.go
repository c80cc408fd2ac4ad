package publish

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/cabinet/cabinet/internal/engine/agent"
	"github.com/cabinet/cabinet/internal/engine/figure"
	"github.com/cabinet/cabinet/internal/llm"
	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/platform/db"
	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/platform/lineage"
	"github.com/cabinet/cabinet/internal/platform/queue"
	"github.com/cabinet/cabinet/internal/platform/source"
	"github.com/cabinet/cabinet/internal/store/deliverable"
	"github.com/cabinet/cabinet/internal/work/publish/proof"
)

// Cause is what a deliverable's revisions and second readings are charged as.
const Cause = "workflow"

// A checkJob checks a version that was stored inside another transaction, where the check cannot run.
type checkJob struct {
	ID      string `json:"deliverable"`
	Version int64  `json:"version"`
}

func (checkJob) Kind() string { return "deliverable_check" }

func (s *Service) checkLater(ctx context.Context, job queue.Job[checkJob]) error {
	d, err := s.Store.Load(ctx, s.DB, job.Args.ID)
	if err == nil {
		_, err = s.checked(ctx, d, job.Args.Version)
	}
	return fault.UnlessGone(err)
}

// checked returns a version with its Check, which it makes if nobody has.
func (s *Service) checked(ctx context.Context, d deliverable.Deliverable, number int64) (deliverable.Version, error) {
	v, err := s.Store.Version(ctx, s.DB, d, number)
	if err != nil || v.Check != "" {
		return v, err
	}
	_, err, _ = s.checking.Do(fmt.Sprint(d.ID, "@", v.Number), func() (any, error) {
		return nil, s.check(context.WithoutCancel(ctx), d, v.Number) // others may be waiting for it
	})
	if err != nil {
		return v, err
	}
	return s.Store.Version(ctx, s.DB, d, v.Number)
}

// check traces a version's figures, has them read a second time, and stores the result.
func (s *Service) check(ctx context.Context, d deliverable.Deliverable, number int64) error {
	v, err := s.Store.Version(ctx, s.DB, d, number)
	if err != nil || v.Check != "" {
		return err
	}
	answer, err := s.Engine.Check(ctx, d.Clearance(), v.Text, v.Basis.Sources, []string{v.Basis.Said}, v.Basis.Confirmed...)
	if err != nil {
		return err
	}
	found := findings{Report: answer.Report}
	s.reread(ctx, d, v, &found, answer.Sources)
	applyStatements(v.Text, &found.Report, v.Basis.Statements)
	found.Counts = s.countRows(ctx, d.Clearance(), found.Report, answer.Sources)
	encoded, err := json.Marshal(found)
	if err != nil {
		return err
	}
	v.Check = string(encoded)
	return s.DB.Write(ctx, func(tx *db.Tx) error {
		d, err := s.Store.Lock(ctx, tx, d.ID)
		if err != nil {
			return err
		}
		stored, err := s.Store.Version(ctx, tx, d, number)
		if err != nil || stored.Check != "" { // another replica was first
			return err
		}
		used := lineage.Used(lineage.Source.Refs(found.Report.Used())...)
		if err := s.Store.Link(ctx, tx, &d, access.Label{}, used...); err != nil {
			return err
		}
		return s.Store.SetCheck(ctx, tx, d, v)
	})
}

// reread has the second reader look at the figures that it did not see, in the same words, in the version before.
func (s *Service) reread(ctx context.Context, d deliverable.Deliverable, v deliverable.Version, found *findings, used []source.Source) {
	var earlier findings
	if v.Number > 1 {
		before, _ := s.Store.Version(ctx, s.DB, d, v.Number-1) // without it, every figure is read
		_ = json.Unmarshal([]byte(before.Check), &earlier)
	}
	found.Readings = map[string]string{}
	var unread figure.Report
	for _, f := range found.Report.Figures {
		if !f.Traced || f.Fact == nil || f.Status == figure.Stated {
			continue
		}
		key := readingKey(v.Text, f)
		if objection, wasRead := earlier.Readings[key]; wasRead {
			found.Readings[key] = objection
		} else {
			unread.Figures = append(unread.Figures, f)
		}
	}
	label := d.Label.Join(v.Basis.Label)
	for _, src := range used {
		label = label.Join(src.Label.Marks())
	}
	account := llm.Account{Agent: agent.Executive, PersonID: d.AuthorID, Cause: Cause, Scope: d.Scope}
	s.Engine.Reread(ctx, account, label, v.Text, &unread)
	found.Report.NotReread = unread.NotReread
	for _, f := range unread.Figures {
		if !f.Traced {
			found.Readings[readingKey(v.Text, f)] = f.Reason
		} else if !unread.NotReread {
			found.Readings[readingKey(v.Text, f)] = ""
		}
	}
	for i, f := range found.Report.Figures {
		if f.Traced && f.Fact != nil && found.Readings[readingKey(v.Text, f)] != "" {
			found.Report.Figures[i].SetStatus(figure.Conflict, found.Readings[readingKey(v.Text, f)])
		}
	}
}

// readingKey stands for all that the second reader is shown of a figure that has a fact.
func readingKey(text string, f figure.Figure) string {
	fact := f.Fact
	return keyOf(proof.SentenceAt(text, f.Start, f.End), f.Text, fact.Value, fact.Name(), fact.Column, fact.Period, fact.Scenario)
}

// keyOf returns a short name for some texts, which gives none of them away.
func keyOf(parts ...string) string {
	return fmt.Sprintf("%.8x", sha256.Sum256([]byte(strings.Join(parts, "\x00"))))
}

func countKey(fact source.Fact) string { return keyOf(fact.Source, fact.Column, fact.Value) }

// countRows counts the rows behind each total now, while its file is still the one that the query read.
func (s *Service) countRows(ctx context.Context, c access.Clearance, report figure.Report, sources []source.Source) map[string]int {
	counts := map[string]int{}
	results := map[string]source.Working{} // by SQL
	for fact := range report.Facts() {
		total, ok := totalOf(*fact, sources)
		if !ok {
			continue
		}
		sql := total.CountSQL()
		if _, wasRun := results[sql]; !wasRun {
			results[sql] = s.query(ctx, c, sql)
		}
		counts[countKey(*fact)] = total.CountIn(results[sql])
	}
	return counts
}

func totalOf(fact source.Fact, sources []source.Source) (proof.Total, bool) {
	at := slices.IndexFunc(sources, func(src source.Source) bool { return src.Kind == source.Query && src.Ref() == fact.Source })
	if at < 0 || sources[at].Superseded || !proof.Aggregates(fact.Formula) {
		return proof.Total{}, false
	}
	return proof.TotalOf(sources[at].Working(), fact)
}

// query returns the result of some SQL. One that fails gives nothing, and a total is then shown by itself.
func (s *Service) query(ctx context.Context, c access.Clearance, sql string) source.Working {
	result, err := s.Tables.Query(ctx, c, sql)
	if err != nil || len(result.Sources) == 0 {
		return source.Working{}
	}
	return result.Sources[0].Working()
}

// forgetFacts removes from the holders' checks what they copied from sources that have been deleted.
func (s *Service) forgetFacts(ctx context.Context, holders, gone []lineage.Ref) error {
	for _, holder := range holders {
		err := s.DB.Write(ctx, func(tx *db.Tx) error {
			d, err := s.Store.Lock(ctx, tx, holder.ID)
			for number := int64(1); err == nil && number <= d.Latest; number++ {
				err = s.forgetFactsOf(ctx, tx, d, number, lineage.Source.Numbers(gone))
			}
			return err
		})
		if err != nil && !errors.Is(err, fault.ErrNotFound) {
			return err
		}
	}
	return nil
}

func (s *Service) forgetFactsOf(ctx context.Context, tx *db.Tx, d deliverable.Deliverable, number int64, gone []int64) error {
	v, err := s.Store.Version(ctx, tx, d, number)
	if err != nil || v.Check == "" {
		return err
	}
	var found findings
	if err := json.Unmarshal([]byte(v.Check), &found); err != nil {
		return err
	}
	for i, f := range found.Report.Figures {
		used := figure.Report{Figures: []figure.Figure{f}}.Used()
		if !slices.ContainsFunc(used, func(id int64) bool { return slices.Contains(gone, id) }) {
			continue
		}
		if f.Fact != nil {
			delete(found.Readings, readingKey(v.Text, f))
		}
		f.Fact, f.Instead, f.Place, f.Reason = nil, nil, "", "What it was checked against has been deleted."
		found.Report.Figures[i] = f
	}
	encoded, err := json.Marshal(found)
	if err != nil {
		return err
	}
	v.Check = string(encoded)
	return s.Store.SetCheck(ctx, tx, d, v)
}
