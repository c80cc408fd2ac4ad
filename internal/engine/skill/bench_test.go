package skill

import (
	"fmt"
	"testing"
)

// Prompt is on the path of every turn.
func BenchmarkPromptWithTwentySkills(b *testing.B) {
	files := map[string]string{}
	for i := range 20 {
		files[fmt.Sprintf("skills/s%d/SKILL.md", i)] = file("", "Body")
	}
	c := open(b, "{}", files)
	for b.Loop() {
		c.Prompt(Situation{Agent: "executive", Tools: []string{ToolName, "read_file", "fetch_url"}})
	}
}
