package skill

import (
	"io/fs"
	"log/slog"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/jonboulle/clockwork"

	"github.com/cabinet/cabinet/internal/platform/config"
)

// A Catalog finds skills. Each call looks at the folders again, and parses only
// the files that changed.
type Catalog struct {
	home     string
	library  fs.FS
	settings func() *config.Settings
	clock    clockwork.Clock
	log      *slog.Logger
	bundled  func() map[string]Skill

	mu       sync.Mutex
	parsed   map[string]parsed // by folder
	programs map[string]lookup
}

type parsed struct {
	file  fs.FileInfo
	skill Skill
	err   error
}

// New returns the catalog of the library's skills/ folder and of the workspace at home.
func New(home string, library fs.FS, settings func() *config.Settings, clock clockwork.Clock, log *slog.Logger) *Catalog {
	c := &Catalog{
		home: home, library: library, settings: settings, clock: clock, log: log,
		parsed: map[string]parsed{}, programs: map[string]lookup{},
	}
	c.bundled = sync.OnceValue(c.readBundled)
	return c
}

// All returns every skill that the agent has, open or not, sorted by name. The
// agent's own replace the workspace's, which replace those of the extra folders,
// which replace the bundled ones. The empty agent has none of its own.
func (c *Catalog) All(agent string) []Skill {
	found := maps.Clone(c.bundled())
	for _, dir := range c.settings().Skills.Load.ExtraDirs {
		c.scan(found, c.resolve(dir), dir)
	}
	c.scan(found, filepath.Join(c.home, "skills"), Global)
	if filepath.IsLocal(agent) {
		c.scan(found, filepath.Join(c.home, "agents", agent, "skills"), PerAgent)
	}
	return sorted(found)
}

func sorted(skills map[string]Skill) []Skill {
	return slices.SortedFunc(maps.Values(skills), func(a, b Skill) int { return strings.Compare(a.Name, b.Name) })
}

// Prompt returns the skills' part of the system text. It is the same, byte for
// byte, until a file, a setting or the situation changes.
func (c *Catalog) Prompt(in Situation) string {
	var bodies, index strings.Builder
	for _, s := range c.Open(in) {
		if s.Autoload {
			bodies.WriteString(`<skill name="` + s.Name + "\">\n" + s.Body + "\n</skill>\n")
		} else {
			index.WriteString(strings.TrimSpace("- "+s.Name+": "+s.Description+" "+s.WhenToUse) + "\n")
		}
	}
	if index.Len() > 0 && slices.Contains(in.Tools, ToolName) {
		bodies.WriteString("Before a job that one of these skills covers, read it with load_skill:\n" + index.String())
	}
	return strings.TrimSpace(bodies.String())
}

// Open returns the skills that are switched on and whose gates are open.
func (c *Catalog) Open(in Situation) []Skill {
	skills := sorted(c.bundled())
	if !in.Outsider {
		skills = c.All(in.Agent)
	}
	settings := c.settings()
	return slices.DeleteFunc(skills, func(s Skill) bool { return !enabled(settings, s, in.Agent) || c.blocked(settings, s, in) != "" })
}

func (c *Catalog) resolve(dir string) string {
	if rest, ok := strings.CutPrefix(dir, "~/"); ok {
		if home, err := os.UserHomeDir(); err == nil {
			return filepath.Join(home, rest)
		}
	}
	if filepath.IsAbs(dir) {
		return dir
	}
	return filepath.Join(c.home, dir)
}

func (c *Catalog) readBundled() map[string]Skill {
	found := map[string]Skill{}
	files, _ := fs.Glob(c.library, "skills/*/"+fileName) // the pattern is valid
	for _, file := range files {
		s, err := load(c.library, file, path.Base(path.Dir(file)))
		if err != nil {
			c.log.Error("bundled skill skipped", "file", file, "error", err)
			continue
		}
		s.Source, s.folder = Bundled, path.Dir(file)
		found[s.Name] = s
	}
	return found
}

func load(folder fs.FS, file, name string) (Skill, error) {
	text, err := readText(folder, file)
	if err != nil {
		return Skill{}, err
	}
	return parse(name, text)
}

func (c *Catalog) scan(found map[string]Skill, dir, source string) {
	entries, _ := os.ReadDir(dir) // most of these folders do not exist
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, entry := range entries {
		folder := filepath.Join(dir, entry.Name())
		file, err := os.Stat(filepath.Join(folder, fileName))
		if err != nil || strings.HasPrefix(entry.Name(), ".") {
			continue
		}
		p, ok := c.parsed[folder]
		if !ok || !os.SameFile(p.file, file) || !p.file.ModTime().Equal(file.ModTime()) || p.file.Size() != file.Size() {
			p.file = file
			if p.skill, p.err = load(os.DirFS(folder), fileName, entry.Name()); p.err != nil {
				c.log.Warn("skill skipped", "folder", folder, "error", p.err)
			}
			c.parsed[folder] = p
		}
		if p.err == nil {
			p.skill.Source, p.skill.folder = source, folder
			_, p.skill.Customized = c.bundled()[p.skill.Name]
			found[p.skill.Name] = p.skill
		}
	}
}
