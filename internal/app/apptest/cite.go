package apptest

import (
	"fmt"
	"slices"
	"strings"

	"github.com/cabinet/cabinet/internal/llm/llmtest"
	"github.com/cabinet/cabinet/internal/platform/source"
)

// Citations returns a citation, such as " [S12]", of each source in a request's prompt that holds one of the texts.
func Citations(r llmtest.Request, texts ...string) string {
	var cited strings.Builder
	for _, shown := range source.ShownIn(r.Prompt()) {
		if slices.ContainsFunc(texts, func(text string) bool { return strings.Contains(shown.Text, text) }) {
			fmt.Fprintf(&cited, " [S%d]", shown.ID)
		}
	}
	return cited.String()
}
