package skill

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/tool"
)

// ToolName is the name of the tool that Tool returns.
const ToolName = "load_skill"

const maxListedFiles = 100

type loadArgs struct {
	Name string `json:"name"`
	File string `json:"file,omitempty" doc:"Another file of the skill, such as references/api.md."`
}

// Tool returns load_skill. It serves only what is open in the situation that
// the given function reports for the caller.
func (c *Catalog) Tool(situation func(tool.Caller) Situation) tool.Tool {
	const about = "Read the instructions of a skill listed in your system text, or one of its other files."
	return tool.New(ToolName, about, tool.Read, func(_ context.Context, caller tool.Caller, args loadArgs) (tool.Result, error) {
		open := c.Open(situation(caller))
		i := slices.IndexFunc(open, func(s Skill) bool { return strings.EqualFold(s.Name, strings.TrimSpace(args.Name)) })
		if i < 0 {
			return tool.Result{}, fault.NotFound("You have no skill named %q. Use a name from the list in your system text.", args.Name)
		}
		text, err := c.serve(open[i], args.File)
		return tool.Result{Text: text}, err
	}).For(tool.Staff)
}

func (c *Catalog) serve(s Skill, file string) (string, error) {
	if s.Source == Bundled {
		folder, err := fs.Sub(c.library, s.folder)
		if err != nil {
			return "", fmt.Errorf("open bundled skill: %w", err)
		}
		return serveFrom(folder, s, file)
	}
	// A root keeps a downloaded skill's symbolic links inside its folder.
	root, err := os.OpenRoot(s.folder)
	if err != nil {
		return "", fmt.Errorf("open skill folder: %w", err)
	}
	defer root.Close()
	return serveFrom(root.FS(), s, file)
}

func serveFrom(folder fs.FS, s Skill, file string) (string, error) {
	if file = path.Clean(file); file == "." || file == fileName {
		if others := otherFiles(folder); len(others) > 0 {
			return s.Body + "\n\nOther files, which load_skill serves with `file`: " + strings.Join(others, ", "), nil
		}
		return s.Body, nil
	}
	text, err := readText(folder, file)
	if err != nil || strings.Contains("/"+file, "/.") {
		return "", fault.NotFound("The skill %s has no file %q of at most %d KiB. Load the skill without a file to list them.", s.Name, file, maxFileBytes>>10)
	}
	if !utf8.ValidString(text) {
		return "", fault.Invalid("The file %q is not text, so it cannot be shown.", file)
	}
	return text, nil
}

// otherFiles leaves out hidden files, where keys and version history are kept.
func otherFiles(folder fs.FS) []string {
	var names []string
	_ = fs.WalkDir(folder, ".", func(name string, entry fs.DirEntry, err error) error {
		switch hidden := name != "." && strings.HasPrefix(path.Base(name), "."); {
		case err != nil || len(names) == maxListedFiles:
			return fs.SkipAll
		case hidden && entry.IsDir():
			return fs.SkipDir
		case !hidden && !entry.IsDir() && name != fileName:
			names = append(names, name)
		}
		return nil
	})
	return names
}
