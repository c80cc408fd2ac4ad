package files

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/tool"
)

const maxFileBytes = 2 << 20

type writeArgs struct {
	Path    string `json:"path"`
	Content string `json:"content"`
}

type editArgs struct {
	Path    string `json:"path"`
	OldText string `json:"old_text" doc:"Must occur exactly once."`
	NewText string `json:"new_text"`
}

// A change is a checked write that has not been made yet.
type change struct {
	root   *os.Root
	name   string
	exists bool
	text   string
}

func (f *Folder) planWrite(_ context.Context, c tool.Caller, args writeArgs) (tool.Plan, error) {
	return f.plan(c, args.Path, "Replace", args.apply)
}

func (f *Folder) planEdit(_ context.Context, c tool.Caller, args editArgs) (tool.Plan, error) {
	return f.plan(c, args.Path, "Edit", args.apply)
}

func (f *Folder) write(_ context.Context, c tool.Caller, args writeArgs) (tool.Result, error) {
	return f.commit(c, args.Path, args.apply)
}

func (f *Folder) edit(_ context.Context, c tool.Caller, args editArgs) (tool.Result, error) {
	return f.commit(c, args.Path, args.apply)
}

func (args writeArgs) apply(change) (string, error) { return args.Content, nil }

func (args editArgs) apply(ch change) (string, error) {
	if info, err := ch.root.Stat(ch.name); err == nil && info.Size() > maxFileBytes {
		return "", fault.TooLarge("%s is larger than %d MiB, the most that can be edited.", ch.name, maxFileBytes>>20)
	}
	content, err := ch.root.ReadFile(ch.name)
	if err != nil {
		return "", explain(ch.name, err)
	}
	text := string(content)
	if strings.Contains(text, "\r\n") { // a model writes bare line feeds, whatever it read
		windows := strings.NewReplacer("\r\n", "\r\n", "\n", "\r\n")
		args.OldText, args.NewText = windows.Replace(args.OldText), windows.Replace(args.NewText)
	}
	switch n := strings.Count(text, args.OldText); {
	case n == 0 || args.OldText == "":
		return "", fault.Invalid("old_text is not in %s. Read the file and copy the passage exactly.", ch.name)
	case n > 1:
		return "", fault.Invalid("old_text occurs %d times in %s. Include more of the text around it.", n, ch.name)
	}
	return strings.Replace(text, args.OldText, args.NewText, 1), nil
}

// Any later turn may read a file and take it for the company's own word, so every write plants.
func (f *Folder) plan(c tool.Caller, name, verb string, apply func(change) (string, error)) (tool.Plan, error) {
	ch, err := f.prepare(c, name, apply)
	if err != nil {
		return tool.Plan{}, err
	}
	defer ch.root.Close()
	if !ch.exists {
		verb = "Create"
	}
	name = filepath.ToSlash(ch.name)
	plan := tool.Plan{Effect: tool.Instruct, Summary: fmt.Sprintf("%s the file %s (%d bytes)", verb, name, len(ch.text)), Grant: name}
	if !c.Unattended {
		plan.Ask = "It changes a file in the working folder."
	}
	return plan, nil
}

func (f *Folder) commit(c tool.Caller, name string, apply func(change) (string, error)) (tool.Result, error) {
	f.changing.Lock()
	defer f.changing.Unlock()
	ch, err := f.prepare(c, name, apply)
	if err != nil {
		return tool.Result{}, err
	}
	defer ch.root.Close()
	if err := Replace(ch.root, ch.name, []byte(ch.text)); err != nil {
		return tool.Result{}, explain(ch.name, err)
	}
	return tool.Result{Text: fmt.Sprintf("Wrote %s (%d bytes).", filepath.ToSlash(ch.name), len(ch.text))}, nil
}

func (f *Folder) prepare(c tool.Caller, name string, apply func(change) (string, error)) (ch change, err error) {
	if ch.root, ch.name, err = f.open(name, f.ProtectedWrite(c.Agent)); err != nil {
		return ch, err
	}
	switch info, statErr := ch.root.Lstat(ch.name); {
	case statErr != nil && !errors.Is(statErr, fs.ErrNotExist):
		err = explain(ch.name, statErr)
	case statErr == nil && !info.Mode().IsRegular():
		err = fault.Invalid("%s is a folder or a link. Name an ordinary file.", ch.name)
	default:
		ch.exists = statErr == nil
		if ch.text, err = apply(ch); len(ch.text) > maxFileBytes {
			err = fault.TooLarge("A file may have at most %d MiB. Split it.", maxFileBytes>>20)
		}
	}
	if err != nil {
		ch.root.Close()
	}
	return ch, err
}

// ProtectedWrite returns the patterns of the files that the agent may not change.
func (f *Folder) ProtectedWrite(agent string) []string {
	security := f.settings().Security
	if own := security.Agents[agent].Paths.ProtectedWrite; own != nil {
		return own
	}
	return security.Paths.ProtectedWrite
}
