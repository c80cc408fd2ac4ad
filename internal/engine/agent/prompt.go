package agent

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/cabinet/cabinet/internal/platform/config"
)

// SetPrompt replaces the prompt in an agent's soul.md and keeps its front matter.
// The empty prompt gives a shipped agent its own back.
func (c *Catalog) SetPrompt(id, prompt string) error {
	a, err := c.Get(id)
	if err != nil {
		return err
	}
	file := c.Path(id, "soul.md")
	old, err := os.ReadFile(file)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("read soul.md: %w", err)
	}
	head := strings.TrimSpace(frontMatter.FindString(strings.ReplaceAll(strings.TrimPrefix(string(old), "\uFEFF"), "\r\n", "\n")))
	prompt = strings.TrimSpace(prompt)
	if shipped, _ := c.Shipped(id); prompt == shipped.Soul {
		prompt = "" // a copy would miss the next release's improvements
	}
	switch {
	case head == "" && prompt == "" && a.Shipped:
		return os.RemoveAll(file)
	case head == "" && strings.HasPrefix(prompt, "---"):
		head = "---\n---" // or the prompt's first lines would be read as front matter
	}
	if err := os.MkdirAll(filepath.Dir(file), 0o700); err != nil {
		return fmt.Errorf("make agent folder: %w", err)
	}
	return config.WriteFile(file, []byte(strings.TrimSpace(head+"\n"+prompt)+"\n"))
}
