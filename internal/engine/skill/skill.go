// Package skill finds the instructions that an agent can be given: folders that
// hold a SKILL.md. A prompt names each skill whose gates are open, and the agent
// loads the body when it needs it. A skill grants nothing: it is only text.
package skill

import (
	"errors"
	"fmt"
	"io/fs"
	"regexp"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/cabinet/cabinet/internal/engine/agent"
	"github.com/cabinet/cabinet/internal/text/phrase"
)

const (
	fileName       = "SKILL.md"
	maxFileBytes   = 256 << 10
	maxDescription = 1024
)

// Where a skill was found. One from an extra folder has that folder's path.
const (
	Bundled  = "bundled"
	Global   = "global"
	PerAgent = "per-agent"
)

// A Skill is one SKILL.md and the folder around it.
type Skill struct {
	Name        string
	Description string
	Category    string
	WhenToUse   string
	Body        string
	Autoload    bool // the body goes into every prompt
	Disabled    bool // by its own front matter, which outranks the settings
	Requires    Requires
	Source      string
	Customized  bool // it replaces a bundled skill

	folder string // on disk, or inside the library for a bundled skill
	head   string // the front matter, which an edit keeps
}

// Requires holds the seven gates. An empty one is open.
type Requires struct {
	Env       agent.List `yaml:"env"`
	Bins      agent.List `yaml:"bins"`
	Config    agent.List `yaml:"config"`
	OS        agent.List `yaml:"os"`
	Tools     agent.List `yaml:"tools"`
	Role      agent.List `yaml:"role"`
	Delegated *bool      `yaml:"delegated"`
}

type frontMatter struct {
	Description string   `yaml:"description"`
	Category    string   `yaml:"category"`
	WhenToUse   string   `yaml:"when_to_use"`
	Autoload    bool     `yaml:"autoload"`
	Enabled     *bool    `yaml:"enabled"`
	Requires    Requires `yaml:"requires"`
}

var (
	fences    = regexp.MustCompile(`(?s)\A\s*---[ \t]*\n(.*?)\n---[ \t]*(?:\n(.*))?\z`)
	proseLine = regexp.MustCompile(`(?m)^(description|when_to_use|compatibility):[ \t]+([^"'|>\s].*(?:\n[ \t]+\S.*)*)$`)
)

// split returns the front matter, as valid YAML, and the body.
func split(text string) (head, body string, err error) {
	parts := fences.FindStringSubmatch(strings.ReplaceAll(strings.TrimPrefix(text, "\ufeff"), "\r\n", "\n"))
	if parts == nil {
		return "", "", errors.New("it must open with front matter between two lines of ---")
	}
	// People write colons and hashes in prose without the quotes that YAML wants.
	head = proseLine.ReplaceAllStringFunc(parts[1], func(line string) string {
		key, value, _ := strings.Cut(line, ":")
		return key + ": " + strconv.Quote(phrase.OneLine(value))
	})
	if yaml.Unmarshal([]byte(head), new(frontMatter)) != nil {
		head = loosened(head)
	}
	return head, strings.TrimSpace(parts[2]), nil
}

// loosened turns into YAML what Open Wren's simpler reader also takes: tabs, quoted
// truth values, and quotes that are part of a description.
func loosened(head string) string {
	var lines []string
	for line := range strings.SplitSeq(strings.ReplaceAll(head, "\t", "  "), "\n") {
		key, value, _ := strings.Cut(line, ":")
		bare := strings.TrimSpace(value)
		if n := len(bare); n > 1 && bare[0] == bare[n-1] && strings.Contains(`"'`, bare[:1]) {
			bare = bare[1 : n-1]
		}
		if bare == "true" || bare == "false" {
			line = key + ": " + bare
		} else if key == "description" && yaml.Unmarshal([]byte(line), new(frontMatter)) != nil {
			line = key + ": " + strconv.Quote(bare)
		}
		lines = append(lines, line)
	}
	return strings.Join(lines, "\n")
}

// parse reads a SKILL.md. The folder's name is the skill's, whatever the file says.
func parse(name, text string) (Skill, error) {
	head, body, err := split(text)
	if err != nil {
		return Skill{}, err
	}
	var front frontMatter
	if err := yaml.Unmarshal([]byte(head), &front); err != nil {
		return Skill{}, fmt.Errorf("its front matter cannot be read: %w", err)
	}
	description := []rune(phrase.OneLine(front.Description))
	if len(description) == 0 {
		return Skill{}, errors.New("its front matter needs a description")
	}
	return Skill{
		Name:        name,
		Description: string(description[:min(len(description), maxDescription)]),
		Category:    front.Category,
		WhenToUse:   phrase.OneLine(front.WhenToUse),
		Body:        body,
		Autoload:    front.Autoload,
		Disabled:    front.Enabled != nil && !*front.Enabled,
		Requires:    front.Requires,
		head:        head,
	}, nil
}

func readText(folder fs.FS, name string) (string, error) {
	info, err := fs.Stat(folder, name)
	if err != nil {
		return "", err
	}
	if !info.Mode().IsRegular() || info.Size() > maxFileBytes {
		return "", fmt.Errorf("%s must be an ordinary file of at most %d KiB", name, maxFileBytes>>10)
	}
	text, err := fs.ReadFile(folder, name)
	return string(text), err
}
