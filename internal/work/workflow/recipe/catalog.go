package recipe

import (
	"cmp"
	"io/fs"
	"maps"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/cabinet/cabinet/internal/platform/fault"
)

const folder = "workflows"

// A Catalog finds recipes. It reads the files afresh each time, so an edit holds from the next run.
type Catalog struct {
	library, workspace fs.FS
	knows              func(agent string) bool
}

// NewCatalog returns the recipes of the library's workflows/ folder and of the workspace at home.
func NewCatalog(home string, library fs.FS, knows func(agent string) bool) *Catalog {
	return &Catalog{library, os.DirFS(home), knows}
}

type file struct {
	in     fs.FS
	path   string
	custom bool
}

func (c *Catalog) files() map[string]file {
	files := map[string]file{}
	for i, in := range []fs.FS{c.library, c.workspace} {
		entries, _ := fs.ReadDir(in, folder) // a workspace need not have the folder
		for _, entry := range entries {
			extension := path.Ext(entry.Name())
			if kind := strings.ToLower(extension); (kind == ".yaml" || kind == ".yml") && entry.Name()[0] != '.' {
				name := strings.Join(strings.Fields(strings.ToLower(strings.TrimSuffix(entry.Name(), extension))), "_")
				files[name] = file{in, folder + "/" + entry.Name(), i == 1}
			}
		}
	}
	return files
}

func (c *Catalog) read(name string, f file) (Recipe, error) {
	if !validName.MatchString(name) || name == "runs" {
		return Recipe{}, fault.Invalid("%s: rename the file, using only letters, digits and _, and not the word \"runs\".", f.path)
	}
	text, err := fs.ReadFile(f.in, f.path)
	if err != nil {
		return Recipe{}, fault.Invalid("%s cannot be read. Check that it is a file that Cabinet's user may open.", f.path)
	}
	r, err := Parse(f.path, name, string(text), c.knows)
	r.Custom = f.custom
	return r, err
}

// Get returns one recipe, or the mistake in its file.
func (c *Catalog) Get(name string) (Recipe, error) {
	name = strings.ToLower(name)
	files := c.files()
	if f, ok := files[name]; ok {
		return c.read(name, f)
	}
	return Recipe{}, fault.NotFound("There is no workflow of that name. There are: %s.", strings.Join(slices.Sorted(maps.Keys(files)), ", "))
}

// All returns every recipe that can be read, by section, and the mistakes in the other files.
func (c *Catalog) All() (recipes []Recipe, problems []string) {
	for name, f := range c.files() {
		if r, err := c.read(name, f); err != nil {
			problems = append(problems, err.Error())
		} else {
			recipes = append(recipes, r)
		}
	}
	sections := Sections()
	slices.SortFunc(recipes, func(a, b Recipe) int {
		return cmp.Or(slices.Index(sections, a.Section)-slices.Index(sections, b.Section), strings.Compare(a.Name, b.Name))
	})
	slices.Sort(problems)
	return recipes, problems
}
