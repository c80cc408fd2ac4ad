package db

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/cabinet/cabinet/internal/platform/verbatim"
)

// This file is part of a migration. It reads the tables and the JSON as they were
// then, and so uses none of the stores' types, which go on changing.

// copiedFrom is how many of a conversation's latest sources are searched for words that an answer copies.
const copiedFrom = 30

type oldSource struct {
	id      int64
	kind    string
	origin  string
	text    string
	date    int64
	working struct {
		Steps []struct{ Inputs []string }
	}
	// homes are the conversations whose prompts held it, and firstTurn is the first turn that did.
	homes     map[string]bool
	firstTurn int64
}

type oldFigure struct{ Text, Source string }

type oldTurn struct {
	id        int64
	key       string
	run       string
	answer    string
	prompted  bool
	withdrawn bool
	options   struct{ Sources, Inherited []int64 }
	outcome   struct {
		Given, Cited []int64
		Check        struct{ Figures []oldFigure }
	}
}

// A lineageBuilder collects edges, and whether each is used.
type lineageBuilder struct {
	tx      *Tx
	sources map[int64]*oldSource
	figures map[int64][]oldFigure // of each turn's answer
	runUsed map[string][]int64    // the sources that each run's steps used
	edges   map[[2]string]bool
}

// buildLineage adds the edges that were kept in JSON, in the origins of queries, or nowhere but in the text.
func buildLineage(ctx context.Context, tx *Tx) error {
	b := lineageBuilder{
		tx: tx, sources: map[int64]*oldSource{}, figures: map[int64][]oldFigure{}, runUsed: map[string][]int64{},
		edges: map[[2]string]bool{},
	}
	for _, step := range []func(context.Context) error{
		b.readSources, b.linkConversations, b.linkRuns, b.linkMemories, b.linkResults, b.save,
	} {
		if err := step(ctx); err != nil {
			return fmt.Errorf("build the lineage graph: %w", err)
		}
	}
	return nil
}

func (b *lineageBuilder) link(input, output string, used bool) {
	edge := [2]string{input, output}
	b.edges[edge] = b.edges[edge] || used
}

func (b *lineageBuilder) linkSources(ids []int64, output string, used bool) {
	for _, id := range ids {
		b.link(fmt.Sprint("source:", id), output, used)
	}
}

func (b *lineageBuilder) readSources(ctx context.Context) error {
	_, err := All(ctx, b.tx, func(row Row) (int64, error) {
		src := &oldSource{homes: map[string]bool{}}
		err := row.Scan(&src.id, &src.kind, &src.origin, &src.text, &src.date, JSON(&src.working))
		b.sources[src.id] = src
		return src.id, err
	}, `SELECT id, kind, origin, body, dated_at, CASE WHEN kind = 'calculation' THEN data ELSE '' END FROM sources`)
	return err
}

func (b *lineageBuilder) linkConversations(ctx context.Context) error {
	type conversation struct {
		id, parent   string
		clearedAfter int64
	}
	// A run's steps come before the chats that its document was delivered to.
	all, err := All(ctx, b.tx, func(row Row) (c conversation, err error) {
		err = row.Scan(&c.id, &c.parent, &c.clearedAfter)
		return c, err
	}, `SELECT id, parent_id, cleared_after FROM conversations ORDER BY kind <> 'work', id`)
	if err != nil {
		return err
	}
	for _, c := range all {
		turns, err := All(ctx, b.tx, func(row Row) (t oldTurn, err error) {
			err = row.Scan(&t.id, &t.key, &t.run, &t.answer, &t.prompted, &t.withdrawn, JSON(&t.options), JSON(&t.outcome))
			return t, err
		}, `SELECT id, dedupe_key, owner_run, answer, prefix <> '', withdrawn, options, outcome
			FROM turns WHERE conversation_id = $1 ORDER BY id`, c.id)
		if err != nil {
			return err
		}
		given, err := b.givenIn(ctx, c.id)
		if err != nil {
			return err
		}
		b.linkTurns(turns, given, cmp.Or(c.parent, c.id), c.clearedAfter)
	}
	return nil
}

// givenIn returns the sources in the entries of each of a conversation's turns.
func (b *lineageBuilder) givenIn(ctx context.Context, conversationID string) (map[int64][]int64, error) {
	given := map[int64][]int64{}
	_, err := All(ctx, b.tx, func(row Row) (turnID int64, err error) {
		var ids []int64
		err = row.Scan(&turnID, JSON(&ids))
		given[turnID] = append(given[turnID], ids...)
		return turnID, err
	}, `SELECT turn_id, sources FROM entries WHERE conversation_id = $1 ORDER BY id`, conversationID)
	return given, err
}

// linkTurns gives each turn its sources and the turns before it. Home is the conversation that their sources belong to.
func (b *lineageBuilder) linkTurns(turns []oldTurn, given map[int64][]int64, home string, clearedAfter int64) {
	var tail []string // the turns that lead to all that the prompt holds
	var held []int64
	for i, t := range turns {
		if i > 0 && turns[i-1].id <= clearedAfter && t.id > clearedAfter {
			tail, held = nil, nil
		}
		ref := fmt.Sprint("answer:", t.id)
		own := slices.Concat(given[t.id], t.options.Sources, t.options.Inherited, t.outcome.Given)
		b.linkSources(own, ref, false)
		for _, id := range own {
			b.adopt(id, home, t.id, held)
			held = append(slices.DeleteFunc(held, func(other int64) bool { return other == id }), id)
		}
		held = held[max(0, len(held)-max(copiedFrom, len(own))):]

		used := slices.Concat(t.outcome.Cited, tracedIn(t.answer, t.outcome.Check.Figures), b.copied(t.answer, held))
		// The key of a run's report is "run:<id>:<number>".
		if parts := strings.Split(t.key, ":"); len(parts) == 3 && parts[0] == "run" {
			b.link("run:"+parts[1], ref, true)
			used = append(used, b.runUsed[parts[1]]...)
		}
		b.linkSources(used, ref, true)
		b.figures[t.id] = t.outcome.Check.Figures
		if t.run != "" {
			b.runUsed[t.run] = append(b.runUsed[t.run], used...)
		}

		if t.prompted {
			for _, earlier := range tail {
				b.link(earlier, ref, false)
			}
		}
		if t.prompted && !t.withdrawn {
			tail = nil
		}
		if !t.withdrawn {
			tail = append(tail, ref)
		}
	}
}

// adopt notes who held a source. A calculation used those before it that hold one of its longer inputs.
func (b *lineageBuilder) adopt(id int64, home string, turnID int64, before []int64) {
	const shortestInput = 4
	src := b.sources[id]
	if src == nil {
		return
	}
	src.homes[home] = true
	if src.firstTurn != 0 {
		return
	}
	src.firstTurn = turnID
	var inputs []string
	for _, step := range src.working.Steps {
		inputs = append(inputs, step.Inputs...)
	}
	inputs = slices.DeleteFunc(inputs, func(input string) bool { return len(input) < shortestInput })
	for _, earlierID := range before {
		earlier := b.sources[earlierID]
		if len(inputs) == 0 || earlier == nil || earlier.kind == "knowledge" {
			continue
		}
		if slices.ContainsFunc(numbersIn(earlier.text), func(number string) bool { return slices.Contains(inputs, number) }) {
			b.linkSources([]int64{earlierID}, fmt.Sprint("source:", id), true)
		}
	}
}

var oldNumber = regexp.MustCompile(`\d+(?:,\d{3})*(?:\.\d+)?`)

func numbersIn(text string) []string {
	numbers := oldNumber.FindAllString(text, -1)
	for i := range numbers {
		numbers[i] = strings.ReplaceAll(numbers[i], ",", "")
	}
	return numbers
}

// tracedIn returns the sources of those figures that stand in a text.
func tracedIn(text string, figures []oldFigure) (ids []int64) {
	for _, f := range figures {
		id, err := strconv.ParseInt(strings.TrimPrefix(f.Source, "S"), 10, 64)
		if err == nil && strings.Contains(text, f.Text) {
			ids = append(ids, id)
		}
	}
	return ids
}

func (b *lineageBuilder) copied(text string, candidates []int64) (ids []int64) {
	prepared := verbatim.New(text)
	for _, id := range candidates {
		if src := b.sources[id]; src != nil && prepared.Copies(src.text) {
			ids = append(ids, id)
		}
	}
	return ids
}

// linkRuns gives each run what its steps used, and what its starter and its steps had read.
func (b *lineageBuilder) linkRuns(ctx context.Context) error {
	for run, used := range b.runUsed {
		b.linkSources(used, "run:"+run, true)
	}
	type evidence struct{ Sources []int64 }
	_, err := All(ctx, b.tx, func(row Row) (run string, err error) {
		var stored struct{ Basis, Evidence evidence }
		err = row.Scan(&run, JSON(&stored))
		for _, id := range slices.Concat(stored.Basis.Sources, stored.Evidence.Sources) {
			b.linkSources([]int64{id}, "run:"+run, false)
			if src := b.sources[id]; src != nil && len(src.homes) == 0 {
				src.homes[""] = true
			}
		}
		return run, err
	}, `SELECT id, origin FROM workflow_runs UNION ALL SELECT run_id, result FROM workflow_steps`)
	return err
}

// linkMemories finds what each memory used among the sources and the figures of its turn.
func (b *lineageBuilder) linkMemories(ctx context.Context) error {
	_, err := All(ctx, b.tx, func(row Row) (id int64, err error) {
		var text string
		var t oldTurn
		err = row.Scan(&id, &text, &t.id, JSON(&t.outcome))
		used := slices.Concat(tracedIn(text, b.figures[t.id]), b.copied(text, t.outcome.Given))
		b.linkSources(used, fmt.Sprint("memory:", id), true)
		return id, err
	}, `SELECT m.id, m.summary || ' ' || m.rationale, t.id, t.outcome FROM memories m JOIN turns t ON t.id = m.turn_id`)
	return err
}

// linkResults ties queries to their files, and each source that is a copy of nothing to its conversation.
func (b *lineageBuilder) linkResults(ctx context.Context) error {
	for id, src := range b.sources {
		ref := fmt.Sprint("source:", id)
		files, isQuery := strings.CutPrefix(src.origin, "query:") // such as "12=team;15=private;"
		if !isQuery && src.origin != "" {
			continue
		}
		for file := range strings.FieldsFuncSeq(files, func(r rune) bool { return r == ';' }) {
			if err := b.linkQuery(ctx, src, strings.Split(file, "=")[0]); err != nil {
				return err
			}
		}
		// The same result in two conversations was stored once, and belongs to neither.
		for home := range src.homes {
			if len(src.homes) == 1 && home != "" {
				b.link("conversation:"+home, ref, true)
			}
		}
		if len(src.homes) == 1 && src.firstTurn != 0 && src.kind != "document" {
			b.link(fmt.Sprint("answer:", src.firstTurn), ref, false)
		}
		if len(src.homes) == 0 && src.kind == "document" { // the attachment of a conversation that was deleted
			_, err := b.tx.Exec(ctx, `UPDATE sources SET deleted = TRUE, title = 'Deleted', location = '', body = '',
				digest = CAST(id AS TEXT) WHERE id = $1`, id)
			if err != nil {
				return err
			}
		}
	}
	return nil
}

// linkQuery ties a query to the version that it read. A query has the date of the latest of its files.
func (b *lineageBuilder) linkQuery(ctx context.Context, query *oldSource, document string) error {
	documentID, _ := strconv.ParseInt(document, 10, 64)
	var version int64
	err := b.tx.QueryRow(ctx, `SELECT COALESCE(MAX(version), 1) FROM document_versions WHERE document_id = $1 AND dated_at <= $2`,
		documentID, query.date).Scan(&version)
	b.link(fmt.Sprintf("document@%d:%d", version, documentID), fmt.Sprint("source:", query.id), true)
	return err
}

func (b *lineageBuilder) save(ctx context.Context) error {
	for edge, used := range b.edges {
		_, err := b.tx.Exec(ctx, `INSERT INTO lineage_edges (input, output, used) VALUES ($1, $2, $3)`, edge[0], edge[1], used)
		if err != nil {
			return err
		}
	}
	// What is restricted now may have been open when something was made from it. A turn that was withdrawn
	// from prompts shows that, and the walk then also hides the notes and runs that were left in view.
	_, err := b.tx.Exec(ctx, `INSERT INTO lineage_events (event)
		SELECT DISTINCT '{"type":"restricted","subjects":["document@' || s.version || ':' || substr(s.origin, 10) ||
			'"],"was":{"visibility":"team"}}'
		FROM turns t JOIN lineage_edges e ON e.output = 'answer:' || t.id
		JOIN sources s ON s.id = CASE WHEN e.input LIKE 'source:%' THEN CAST(substr(e.input, 8) AS BIGINT) END
		WHERE t.withdrawn AND NOT t.erased AND s.origin LIKE 'document:%' AND NOT s.deleted`)
	return err
}
