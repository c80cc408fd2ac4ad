package files

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"unicode/utf8"

	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/platform/source"
	"github.com/cabinet/cabinet/internal/tool"
)

const (
	pageBytes  = 40_000
	maxEntries = 500
)

type readArgs struct {
	Path   string `json:"path"`
	Offset int64  `json:"offset,omitempty" doc:"Where to go on, as an earlier result gave it."`
}

func (f *Folder) read(_ context.Context, _ tool.Caller, args readArgs) (tool.Result, error) {
	root, name, err := f.openToRead(args.Path)
	if err != nil {
		return tool.Result{}, err
	}
	defer root.Close()
	info, err := root.Stat(name)
	switch {
	case err != nil:
		return tool.Result{}, explain(name, err)
	case info.IsDir():
		return list(root, name)
	case !info.Mode().IsRegular():
		return tool.Result{}, fault.Invalid("%s is not an ordinary file.", name)
	case info.Size() == 0:
		return tool.Result{Text: "The file is empty."}, nil
	case args.Offset < 0 || args.Offset >= info.Size():
		return tool.Result{}, fault.Invalid("The offset must be from 0 to %d.", info.Size()-1)
	}
	page, err := readPage(root, name, args.Offset)
	if err != nil {
		return tool.Result{}, explain(name, err)
	}
	if bytes.IndexByte(page, 0) >= 0 {
		return tool.Result{}, fault.Invalid("%s is not UTF-8 text. To read a PDF or an office file, upload it as a document.", name)
	}
	result := tool.Result{Sources: []source.Source{{Kind: source.External, Title: filepath.ToSlash(name), Text: strings.ToValidUTF8(string(page), "\uFFFD")}}}
	if end := args.Offset + int64(len(page)); end < info.Size() {
		result.Text = fmt.Sprintf("The file has %d bytes and goes on. For the next part, read it with offset %d.", info.Size(), end)
	}
	return result, nil
}

// openToRead also opens the folders outside the workspace that the owner lists.
func (f *Folder) openToRead(name string) (*os.Root, string, error) {
	paths := f.settings().Security.Paths
	for _, dir := range paths.AllowReadOutside {
		inner, err := filepath.Rel(dir, name)
		if err != nil || !filepath.IsAbs(name) || !filepath.IsLocal(inner) || f.inWorkspace(name) {
			continue
		}
		root, err := os.OpenRoot(dir)
		return root, inner, explain(name, err)
	}
	return f.open(name, paths.ProtectedRead)
}

func (f *Folder) inWorkspace(name string) bool {
	home, _ := os.Stat(filepath.Dir(f.dir))
	name, _ = filepath.EvalSymlinks(name) // what does not resolve cannot be opened
	for ; name != filepath.Dir(name); name = filepath.Dir(name) {
		if info, err := os.Stat(name); err == nil && os.SameFile(info, home) {
			return true
		}
	}
	return false
}

// readPage ends a page between characters.
func readPage(root *os.Root, name string, offset int64) ([]byte, error) {
	file, err := root.Open(name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	page, err := io.ReadAll(io.NewSectionReader(file, offset, pageBytes+1))
	end := min(len(page), pageBytes)
	for end < len(page) && end > pageBytes-utf8.UTFMax && !utf8.RuneStart(page[end]) {
		end--
	}
	return page[:end], err
}

func list(root *os.Root, name string) (tool.Result, error) {
	entries, err := fs.ReadDir(root.FS(), filepath.ToSlash(name))
	if err != nil {
		return tool.Result{}, explain(name, err)
	}
	if len(entries) == 0 {
		return tool.Result{Text: "The folder is empty."}, nil
	}
	var b strings.Builder
	for _, entry := range entries[:min(len(entries), maxEntries)] {
		if info, err := entry.Info(); err == nil && !entry.IsDir() {
			fmt.Fprintf(&b, "%s (%d bytes)\n", entry.Name(), info.Size())
		} else {
			b.WriteString(entry.Name() + "/\n")
		}
	}
	if len(entries) > maxEntries {
		fmt.Fprintf(&b, "and %d more, which find can search.", len(entries)-maxEntries)
	}
	return tool.Result{Text: b.String()}, nil
}
