package figure

import (
	"slices"
	"strings"

	"github.com/cabinet/cabinet/internal/engine/figure/mention"
	"github.com/cabinet/cabinet/internal/platform/source"
	"github.com/cabinet/cabinet/internal/text/chart"
)

// queryOfChart returns the query whose rows a chart draws, or 0 if the source is no chart. The two are given together.
func (e *evidence) queryOfChart(id int64) int64 {
	at := slices.IndexFunc(e.Sources, func(s source.Source) bool { return s.ID == id && s.Kind == source.Chart })
	if at < 0 {
		return 0
	}
	drawn, err := chart.Decode(e.Sources[at].Data)
	if err != nil {
		return 0
	}
	for _, src := range e.Sources {
		if src.Kind != source.Query || src.Location != e.Sources[at].Location {
			continue
		}
		if work := src.Working(); drawn.Draws(work.Columns, work.Rows) {
			return src.ID
		}
	}
	return 0
}

// charts returns a claim for each embedded chart whose data is not all traced. It stands on the chart's title.
func (e *evidence) charts(text mention.Text) (claims []*claim) {
	for _, cited := range text.Citations {
		if query := e.queryOfChart(cited.ID); cited.Chart && query != 0 {
			c := &claim{text: e.Text[cited.Start:cited.End]}
			c.Start, c.End, c.Cites = cited.Start, cited.End, []int64{query}
			c.verdict = e.worstPoint(query, c.text)
			if c.status != "" {
				claims = append(claims, c)
			}
		}
	}
	return claims
}

// worstPoint reads each point of a chart as a claim, whose labels are its series' name, its own label and the title.
func (e *evidence) worstPoint(query int64, title string) (worst verdict) {
	titleTerms, titlePeriods, titleScenario := mention.Question(title)
	columns := e.columns[query]
	for _, column := range columns[min(1, len(columns)):] {
		name := strings.ReplaceAll(column.name, "_", " ")
		for i, f := range column.facts {
			m := mention.Mention{Number: f.Number, Label: name + " " + column.rows[i], Cell: &mention.Cell{},
				Cites: []int64{query}}
			m.Own, m.Implied, m.Setting = mention.Label(m.Label), titlePeriods, titleScenario
			m.Above = append(m.Above, titleTerms)
			m.Periods = slices.Concat(mention.PeriodsOf(name), mention.PeriodsOf(column.rows[i]))
			_, _, m.Scenario = mention.Question(name)
			m.Mood, m.Role = mention.Present, f.Role
			c := e.claimOf(m, title)
			v := e.judgePoint(c, f)
			if !v.status.Traced() && slices.Index(severity, v.status) > slices.Index(severity, worst.status) {
				worst = v
			}
		}
	}
	return worst
}

func (e *evidence) judgePoint(c *claim, f *fact) verdict {
	if f.computed == nil {
		if v := e.judge(c); v.status == Conflict || v.status == Stale {
			return v
		}
		return verdict{status: Sourced}
	}
	m := &match{fact: f, fit: c.fitOf(f, c.tiers[0])}
	if objection := e.objection(c, m); objection != "" {
		return verdict{status: Conflict, reason: objection, fact: f}
	}
	return e.standing(c, m)
}
