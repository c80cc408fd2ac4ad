package skill

import (
	"cmp"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v4"

	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/text/phrase"
	"github.com/cabinet/cabinet/internal/tool/files"
)

// A Draft is the part of a skill that a person writes in a form.
type Draft struct {
	Name        string `json:"name,omitempty"`
	Category    string `json:"category,omitempty"`
	Description string `json:"description"`
	WhenToUse   string `json:"when_to_use,omitempty"`
	Body        string `json:"body"`
}

// What Delete did.
const (
	Deleted  = "deleted"
	Reverted = "reverted" // the skill that it replaced is back
	Hidden   = "hidden"   // it is not the workspace's to delete, so it is switched off
)

// Get returns the named skill of those that all agents share.
func (c *Catalog) Get(name string) (Skill, error) {
	all := c.All("")
	if i := slices.IndexFunc(all, func(s Skill) bool { return s.Name == name }); i >= 0 {
		return all[i], nil
	}
	return Skill{}, fault.NotFound("There is no skill named %q.", name)
}

// Create adds a skill to the workspace.
func (c *Catalog) Create(d Draft) (Skill, error) {
	if ok, _ := regexp.MatchString(`^[a-z0-9][a-z0-9_-]{0,63}$`, d.Name); !ok || d.Name == "search" {
		return Skill{}, fault.Invalid("A skill's name has 1 to 64 lower-case letters, digits and hyphens, such as board-update, and cannot be \"search\".")
	}
	if _, err := c.Get(d.Name); err == nil {
		return Skill{}, fault.Conflict("A skill named %q exists. Edit it, or choose another name.", d.Name)
	}
	return c.save(Skill{}, d)
}

// Update writes the workspace's version of a skill and switches it on. Its gates are kept.
func (c *Catalog) Update(d Draft) (Skill, error) {
	old, err := c.Get(d.Name)
	if err != nil {
		return Skill{}, err
	}
	return c.save(old, d)
}

func (c *Catalog) save(old Skill, d Draft) (Skill, error) {
	if strings.TrimSpace(d.Description) == "" || strings.TrimSpace(d.Body) == "" {
		return Skill{}, fault.Invalid("A skill needs a description and a body.")
	}
	if utf8.RuneCountInString(d.Description+d.WhenToUse) > maxDescription {
		return Skill{}, fault.Invalid("The description and when_to_use go into every prompt, so together they may have %d characters. Move the rest to the body.", maxDescription)
	}
	fields := map[string]any{"category": d.Category, "description": phrase.OneLine(d.Description), "when_to_use": phrase.OneLine(d.WhenToUse), "enabled": true}
	if err := c.write(d.Name, old.head, fields, d.Body); err != nil {
		return Skill{}, err
	}
	return c.Get(d.Name)
}

func (c *Catalog) write(name, oldHead string, fields map[string]any, body string) error {
	front := map[string]any{}
	if err := yaml.Unmarshal([]byte(cmp.Or(oldHead, "{}")), &front); err != nil {
		return fmt.Errorf("read front matter: %w", err)
	}
	maps.Copy(front, fields)
	front["name"] = name
	head, err := yaml.Marshal(front)
	if err != nil {
		return fmt.Errorf("write front matter: %w", err)
	}
	text := "---\n" + string(head) + "---\n" + strings.TrimSpace(body) + "\n"
	if len(text) > maxFileBytes {
		return fault.TooLarge("A skill may have at most %d KiB. Move details into other files in its folder.", maxFileBytes>>10)
	}
	root, err := os.OpenRoot(c.home)
	if err != nil {
		return fmt.Errorf("open workspace: %w", err)
	}
	defer root.Close()
	return files.Replace(root, filepath.Join("skills", name, fileName), []byte(text))
}

// Delete removes the workspace's version of a skill, or hides one that has none.
// Other files in the skill's folder stay.
func (c *Catalog) Delete(name string) (outcome string, err error) {
	s, err := c.Get(name)
	if err != nil {
		return "", err
	}
	if s.Source != Global {
		return Hidden, c.write(name, s.head, map[string]any{"enabled": false}, s.Body)
	}
	if info, err := os.Lstat(s.folder); err == nil && info.Mode()&fs.ModeSymlink == 0 {
		if err := os.Remove(filepath.Join(s.folder, fileName)); err != nil {
			return "", fmt.Errorf("delete skill: %w", err)
		}
	}
	_ = os.Remove(s.folder) // only a link or an empty folder goes
	if _, err := c.Get(name); err == nil {
		return Reverted, nil
	}
	return Deleted, nil
}

// Filename returns where the skill's text is, relative to its skills folder.
func (s Skill) Filename() string { return path.Join(s.Name, fileName) }

// Score returns from 0 to 1 how much of the query the skill covers. A word in its body counts half.
func (s Skill) Score(query string) (score float64) {
	words := strings.Fields(strings.ToLower(query))
	about, body := strings.ToLower(strings.Join([]string{s.Name, s.Category, s.Description, s.WhenToUse}, " ")), strings.ToLower(s.Body)
	for _, word := range words {
		switch word = strings.TrimSuffix(strings.Trim(word, ".,?!"), "s"); {
		case len(word) < 2:
		case strings.Contains(about, word):
			score++
		case strings.Contains(body, word):
			score += 0.5
		}
	}
	return score / float64(max(len(words), 1))
}
