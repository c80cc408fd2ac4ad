package shelf

import (
	"context"
	"slices"
	"strings"

	"github.com/cabinet/cabinet/internal/engine/turn"
	"github.com/cabinet/cabinet/internal/platform/source"
)

const supersededNote = "<note>A newer version has replaced the file behind these sources, " +
	"so their figures may be out of date. Read or query it again before you use them: "

// Superseded tells the model, once, of the sources in its conversation whose files have a newer version.
func (s *Shelf) Superseded(ctx context.Context, situation *turn.Situation) (turn.Briefing, error) {
	var held []int64
	told := map[int64]bool{}
	for _, entry := range situation.Transcript {
		held = append(held, entry.Sources...)
		if len(entry.Message.Blocks) == 0 {
			continue
		}
		_, listed, _ := strings.Cut(entry.Message.Blocks[0].Text, supersededNote)
		listed, _, _ = strings.Cut(listed, ".</note>")
		for ref := range strings.SplitSeq(listed, ", ") {
			id, _ := source.ParseRef(ref)
			told[id] = true
		}
	}
	sources, err := s.Sources.List(ctx, situation.Caller.Clearance, slices.DeleteFunc(held, func(id int64) bool {
		return told[id]
	}))
	var refs []string
	for _, src := range sources {
		if src.Superseded && !src.Deleted {
			refs = append(refs, src.Ref())
		}
	}
	if len(refs) == 0 {
		return turn.Briefing{}, err
	}
	return turn.Briefing{Text: supersededNote + strings.Join(refs, ", ") + ".</note>"}, nil
}
