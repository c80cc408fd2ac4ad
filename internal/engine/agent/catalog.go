package agent

import (
	"cmp"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/cabinet/cabinet/internal/platform/config"
	"github.com/cabinet/cabinet/internal/platform/fault"
)

var validID = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9_-]{0,63}$`)

// A Catalog finds agents. It reads the workspace afresh each time, so an edit holds from the next turn.
type Catalog struct {
	home     string
	library  fs.FS
	settings func() *config.Settings
	shipped  func() map[string]Agent
}

// NewCatalog returns the agents of the library's agents/ folder and of the workspace at home.
func NewCatalog(home string, library fs.FS, settings func() *config.Settings) *Catalog {
	c := &Catalog{home: home, library: library, settings: settings}
	c.shipped = sync.OnceValue(c.readShipped)
	return c
}

func (c *Catalog) readShipped() map[string]Agent {
	agents := map[string]Agent{}
	files, _ := fs.Glob(c.library, "agents/*/soul.md")
	for _, file := range files {
		text, _ := fs.ReadFile(c.library, file)
		id := path.Base(path.Dir(file))
		if a, err := (Agent{ID: id, Tier: "default", Shipped: true}).with(file, string(text)); err == nil {
			agents[id] = a
		}
	}
	return agents
}

// Shipped returns an agent as the release has it.
func (c *Catalog) Shipped(id string) (Agent, bool) {
	a, ok := c.shipped()[id]
	return a, ok
}

// Path returns where the workspace keeps one of an agent's files, such as "soul.md".
func (c *Catalog) Path(id, file string) string { return filepath.Join(c.home, "agents", id, file) }

// Procedure returns an agent's workflow.md, which follows its soul in the prompt. Most agents have none.
func (c *Catalog) Procedure(id string) string {
	data, _ := os.ReadFile(c.Path(id, "workflow.md"))
	text, _, _ := transform.Bytes(unicode.BOMOverride(unicode.UTF8.NewDecoder()), data) // it replaces what it cannot decode
	return strings.TrimSpace(strings.ReplaceAll(string(text), "\r\n", "\n"))
}

// Get returns one agent.
func (c *Catalog) Get(id string) (Agent, error) { return c.get(c.settings(), id) }

func (c *Catalog) get(settings *config.Settings, id string) (Agent, error) {
	missing := func() error {
		return fault.NotFound("There is no agent of that name. Add one as agents/<id>/soul.md in the workspace.")
	}
	if !validID.MatchString(id) {
		return Agent{}, missing()
	}
	a, shipped := c.Shipped(id)
	if !shipped {
		a = Agent{ID: id, Name: id, Tier: "default"}
	}
	set, configured := settings.Agents[id]
	text, err := os.ReadFile(c.Path(id, "soul.md"))
	a.Overridden = err == nil
	switch {
	case err != nil && !errors.Is(err, fs.ErrNotExist):
		return Agent{}, fault.Invalid("agents/%s/soul.md cannot be read. Check that it is a file that Cabinet's user may open.", id)
	case !a.Overridden && !shipped && !configured:
		return Agent{}, missing()
	case a.Overridden || !shipped:
		if a, err = a.with("agents/"+id+"/soul.md", string(text)); err != nil {
			return Agent{}, err
		}
	}
	a.Name, a.Description = cmp.Or(set.Name, a.Name), cmp.Or(set.Description, a.Description)
	a.Instructions = cmp.Or(set.Instructions, a.Instructions)
	if deep := set.DeepReasoning; deep != nil && *deep {
		a.Effort = "high"
	} else if deep != nil {
		a.Effort = ""
	}
	a.Disabled = slices.Concat(a.Disabled, List(set.DisabledTools))
	if a.Soul == "" {
		a.Soul = "You are " + a.Name + ", a helpful assistant. " + a.Description
	}
	return a, nil
}

// All returns every agent that can be read, the Executive first, and why the others cannot.
func (c *Catalog) All() (agents []Agent, problems error) {
	settings := c.settings()
	ids := slices.AppendSeq(slices.Collect(maps.Keys(c.shipped())), maps.Keys(settings.Agents))
	folders, _ := os.ReadDir(filepath.Join(c.home, "agents"))
	for _, folder := range folders {
		if !folder.Type().IsRegular() {
			ids = append(ids, folder.Name())
		}
	}
	slices.Sort(ids)
	for _, id := range slices.Compact(ids) {
		switch a, err := c.get(settings, id); {
		case errors.Is(err, fault.ErrNotFound):
		case err != nil:
			problems = errors.Join(problems, err)
		case id == Executive:
			agents = slices.Insert(agents, 0, a)
		default:
			agents = append(agents, a)
		}
	}
	return agents, problems
}

// Specialists returns the agents that the Executive may consult.
func (c *Catalog) Specialists() []Agent {
	agents, _ := c.All()
	return slices.DeleteFunc(agents, func(a Agent) bool { return !a.Specialist || a.ID == Executive })
}

// Knows reports whether there is a usable agent with the id.
func (c *Catalog) Knows(id string) bool {
	_, err := c.Get(id)
	return err == nil
}
