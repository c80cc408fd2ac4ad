package turn

import (
	"context"
	"net/http"
	"slices"
	"strings"

	"github.com/cabinet/cabinet/internal/llm"
	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/store/conversation"
	"github.com/cabinet/cabinet/internal/store/document"
)

// maxImage is the largest picture that every provider takes once it is encoded.
const maxImage = 3_750_000

// Attach reads a file into the input, with its conversation's clearance. A picture also goes to the model as it is.
func (in *Input) Attach(ctx context.Context, documents *document.Store, c access.Clearance, file document.Attachment) error {
	kind := http.DetectContentType(file.Data)
	picture := len(file.Data) <= maxImage && slices.Contains([]string{"image/png", "image/jpeg", "image/gif", "image/webp"}, kind)
	sources, notices, err := documents.Attach(ctx, c, file)
	if picture {
		in.Options.Images = append(in.Options.Images, llm.Block{Type: llm.ImageBlock, MediaType: kind, Data: file.Data})
	} else if err != nil {
		return err
	}
	in.Attachments = append(in.Attachments, sources...)
	in.Options.Files, in.Options.Unread = append(in.Options.Files, file.Name), append(in.Options.Unread, notices...)
	return nil
}

func attachmentNote(o conversation.Options) string {
	if len(o.Files)+len(o.Unread) == 0 {
		return ""
	}
	return "<attachments>" + strings.ReplaceAll(strings.Join(slices.Concat(o.Files, o.Unread), "\n"), "<", "&lt;") + "</attachments>"
}
