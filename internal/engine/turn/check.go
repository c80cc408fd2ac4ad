package turn

import (
	"context"
	"slices"
	"strings"
	"unicode"

	"github.com/cabinet/cabinet/internal/engine/figure"
	"github.com/cabinet/cabinet/internal/llm"
	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/platform/db"
	"github.com/cabinet/cabinet/internal/platform/jsonvalue"
	"github.com/cabinet/cabinet/internal/platform/source"
	"github.com/cabinet/cabinet/internal/store/conversation"
)

// recentSources bounds how many sources of earlier turns a figure without a citation is looked for in.
const recentSources = 60

// check compares a text of the model's with the sources that it was really given, and with the ledger.
func (r *run) check(ctx context.Context, text string) (d *draft, err error) {
	defer recoverAs(&err, "the check of an answer")
	d = &draft{text: text}
	if d.effects, err = r.e.ledger.Since(ctx, r.Caller.ConversationID, 0); err != nil {
		return nil, err
	}
	d.claim = claimIn(text, r.Turn, d.effects)
	if !figure.HasAny(text) {
		return d, nil
	}
	said, err := r.e.conversations.Said(ctx, r.Caller.ConversationID, r.Caller.TurnID)
	if err != nil {
		return nil, err
	}
	confirmed, err := r.e.confirmedIn(ctx, r.Caller.Clearance, r.Caller.ConversationID)
	if err != nil {
		return nil, err
	}
	in := figure.Input{Text: text, Said: said, Confirmed: confirmed, Typed: r.typed()}
	answer, err := r.e.check(ctx, r.Caller.Clearance, r.givenFor(text), in)
	d.report, d.sources = answer.Report, answer.Sources
	return d, err
}

// givenFor returns the sources that a text may rest on: those of this turn, the recent ones, and any that it cites.
func (r *run) givenFor(text string) []int64 {
	transcript := r.transcript()
	all := sourcesOf(transcript)
	given := slices.Concat(sourcesOf(transcript[r.first:]), all[max(0, len(all)-recentSources):])
	for _, ref := range sourceRef.FindAllString(text, -1) {
		if id, _ := source.ParseRef(ref); slices.Contains(all, id) {
			given = append(given, id)
		}
	}
	return given
}

// writingTools are those whose input a later call can read back as if it were a source.
var writingTools = []string{"write_file", "edit_file", "shell_exec"}

// typed returns what the model has passed to the writing tools.
func (r *run) typed() (texts []string) {
	for _, entry := range r.transcript() {
		for _, block := range entry.Message.Blocks {
			if block.Type == llm.CallBlock && slices.Contains(writingTools, block.Name) {
				texts = append(texts, jsonvalue.Strings(decoded(block.Input))...)
			}
		}
	}
	return texts
}

// fact is tool.Caller's Fact.
func (r *run) fact(ctx context.Context, ref, words string) (source.Fact, error) {
	id, _ := source.ParseRef(ref)
	in := figure.Input{Typed: r.typed()}
	if err := r.e.gather(ctx, r.Caller.Clearance, r.givenFor(source.Source{ID: id}.Ref()), &in); err != nil {
		return source.Fact{}, err
	}
	return figure.Find(in, id, words)
}

// Check traces a text's figures to the given sources, the files behind them, the profile, and what people
// said or confirmed. The Answer's Turn holds only the text. Call it outside any transaction.
func (e *Engine) Check(
	ctx context.Context, c access.Clearance, text string, given []int64, said []string, confirmed ...source.Fact,
) (Answer, error) {
	return e.check(ctx, c, given, figure.Input{Text: text, Said: said, Confirmed: confirmed})
}

func (e *Engine) check(ctx context.Context, c access.Clearance, given []int64, in figure.Input) (Answer, error) {
	if err := e.gather(ctx, c, given, &in); err != nil {
		return Answer{}, err
	}
	profile, _ := e.company.Profile(c) // one that cannot be read supports nothing
	in.Company = profile.Name
	own, err := e.company.Written(ctx, c, figure.ProfileTitle)
	if err != nil {
		return Answer{}, err
	}
	own = slices.DeleteFunc(own, func(src source.Source) bool { return !strings.ContainsFunc(src.Text, unicode.IsDigit) })
	if len(own) > 0 {
		label := access.Label{Visibility: access.Team}
		if c.Level == access.LevelLeadership {
			label.Visibility = access.Leadership
		}
		if err := e.db.Write(ctx, func(tx *db.Tx) error { return e.record(ctx, tx, label, "", 0, own) }); err != nil {
			return Answer{}, err
		}
		in.Sources = append(in.Sources, own...)
	}
	answer := Answer{Turn: conversation.Turn{Answer: in.Text}, Report: figure.Check(in)}
	unseen, err := e.recordUnseen(ctx, answer.Report, in.Files)
	used := answer.used()
	answer.Sources = slices.DeleteFunc(append(in.Sources, unseen...), func(src source.Source) bool {
		return !slices.Contains(used, src.ID)
	})
	return answer, err
}

// gather fills in the sources, and what the steps add for the check.
func (e *Engine) gather(ctx context.Context, c access.Clearance, given []int64, in *figure.Input) error {
	sources, err := e.sources.List(ctx, c, given)
	in.Sources = distinct(sources)
	for _, step := range e.steps {
		if err == nil && step.Evidence != nil {
			err = step.Evidence(ctx, c, in)
		}
	}
	return err
}

// recordUnseen gives a source to each fact that the check took from a part of a file that the model was not given,
// so that a reader can open it, and so that the answer follows that file's fate.
func (e *Engine) recordUnseen(
	ctx context.Context, report figure.Report, files []*figure.File,
) ([]source.Source, error) {
	var facts []*source.Fact
	var sources []source.Source
	for fact := range report.Facts() {
		i := slices.IndexFunc(files, func(f *figure.File) bool { return f.Holds(*fact) })
		if fact.Source == "" && i >= 0 {
			facts, sources = append(facts, fact), append(sources, files[i].SourceOf(*fact))
		}
	}
	if len(sources) == 0 {
		return nil, nil
	}
	if err := e.db.Write(ctx, func(tx *db.Tx) error {
		return e.record(ctx, tx, access.Label{}, "", 0, sources)
	}); err != nil {
		return nil, err
	}
	for i, fact := range facts {
		fact.Source = sources[i].Ref()
	}
	for i := range report.Figures {
		report.Figures[i].Locate()
	}
	return distinct(sources), nil
}
