package deliverable_test

import (
	"testing"

	"github.com/cabinet/cabinet/internal/store/deliverable"
)

func TestSplitNotes(t *testing.T) {
	tests := map[string]struct{ text, rest, notes string }{
		"none":             {"# Pack\n\n## Notes\n\nAll well.", "# Pack\n\n## Notes\n\nAll well.", ""},
		"last":             {"# Pack\n\nText.\n\n---\n\n## Notes for the author\n\nCall Ana.", "# Pack\n\nText.", "Call Ana."},
		"with subheadings": {"# Pack\n\n## For the CEO: remove before sending\n### Calls\nAna\n## Agenda", "# Pack\n\n## Agenda", "### Calls\nAna"},
		"in bold":          {"Text.\n\n**Author's note:** call Ana.\n- And Bo.\n### End", "Text.\n\n### End", "call Ana.\n- And Bo."},
	}
	for name, tt := range tests {
		if rest, notes := deliverable.SplitNotes(tt.text, ""); rest != tt.rest || notes != tt.notes {
			t.Errorf("%s: SplitNotes() = %q, %q", name, rest, notes)
		}
	}
}
