package turn

import (
	"context"
	"errors"
	"slices"

	"github.com/cabinet/cabinet/internal/llm"
	"github.com/cabinet/cabinet/internal/platform/db"
	"github.com/cabinet/cabinet/internal/store/conversation"
)

// dropRefused takes out of the transcript what a refused request was the first to hold: the
// turn's input, or its latest results. Left in, they would have every later turn refused too.
func (r *run) dropRefused(ctx context.Context, tx *db.Tx, failure error) error {
	if !errors.Is(failure, llm.ErrRefused) && !errors.Is(failure, llm.ErrTooLong) {
		return nil
	}
	for _, e := range slices.Backward(r.own()) {
		if e.Kind == conversation.ReplyEntry {
			break
		}
		standIn := llm.UserText("<note>A message is left out here, because the model's provider refused it.</note>")
		if e.Kind == conversation.ResultEntry {
			result := e.Message.Blocks[0]
			result.Text = "The call ran. Its result is left out, because the model's provider refused it."
			standIn.Blocks = []llm.Block{result}
		}
		if err := r.e.conversations.ReplaceMessage(ctx, tx, e.ID, standIn); err != nil {
			return err
		}
	}
	return nil
}
