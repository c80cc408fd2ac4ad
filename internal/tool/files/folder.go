// Package files lets agents read and write in the workspace's files/ folder.
// Every access goes through an os.Root, which no path or link can leave.
package files

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
	"sync"

	"github.com/cabinet/cabinet/internal/platform/config"
	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/tool"
)

// A Folder is the working folder of agents.
type Folder struct {
	dir      string
	settings func() *config.Settings
	changing sync.Mutex // calls of one reply may edit the same file at once
}

// New returns the folder files/ of the workspace at home.
func New(home string, settings func() *config.Settings) *Folder {
	return &Folder{dir: filepath.Join(home, "files"), settings: settings}
}

// Tools returns read_file, write_file and edit_file.
func (f *Folder) Tools() []tool.Tool {
	return []tool.Tool{
		tool.New("read_file", `Read a text file in the working folder, or list a folder ("." is the top).`, tool.Read, f.read).For(tool.Leadership),
		tool.Planned("write_file", "Create or replace a text file in the working folder, making its folders.", f.planWrite, f.write).For(tool.Leadership),
		tool.Planned("edit_file", "Replace one exact passage of a file in the working folder.", f.planEdit, f.edit).For(tool.Leadership),
	}
}

// open returns the root and the name within it, unless one of the patterns protects that name.
func (f *Folder) open(name string, protected []string) (*os.Root, string, error) {
	name = filepath.Clean(name)
	if !filepath.IsLocal(name) {
		return nil, "", fault.Forbidden("The path is outside the working folder. Use a relative path without .., such as notes/plan.md.")
	}
	if f.Protected(name, protected) {
		return nil, "", fault.Forbidden("%s is protected by the setting security.paths. Only the owner can change that.", name)
	}
	if err := os.MkdirAll(f.dir, 0o700); err != nil {
		return nil, "", fmt.Errorf("make working folder: %w", err)
	}
	root, err := os.OpenRoot(f.dir)
	if err != nil {
		return nil, "", fmt.Errorf("open working folder: %w", err)
	}
	return root, name, nil
}

// Protected reports whether a pattern matches the name or the file that it links to.
func (f *Folder) Protected(name string, patterns []string) bool {
	names := []string{filepath.Clean(name)}
	dir, _ := filepath.EvalSymlinks(f.dir) // without the folder there are no links
	if target, err := filepath.EvalSymlinks(filepath.Join(f.dir, name)); err == nil {
		names = append(names, strings.TrimPrefix(target, dir+string(filepath.Separator)))
	}
	for _, pattern := range patterns {
		for _, name := range names {
			if ok, _ := path.Match(strings.ToLower(strings.TrimPrefix(pattern, "files/")), strings.ToLower(filepath.ToSlash(name))); ok {
				return true
			}
		}
	}
	return false
}

// Replace writes a file and its folders so that a crash leaves either the old
// text or the new. A new file is private to the server's user.
func Replace(root *os.Root, name string, text []byte) error {
	mode := fs.FileMode(0o600)
	if info, err := root.Stat(name); err == nil {
		mode = info.Mode().Perm()
	}
	if err := root.MkdirAll(filepath.Dir(name), 0o700); err != nil {
		return err
	}
	temporary := filepath.Join(filepath.Dir(name), ".tmp-"+rand.Text())
	file, err := root.OpenFile(temporary, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	defer root.Remove(temporary) //nolint:errcheck // gone once it is renamed
	_, err = file.Write(text)
	if err := errors.Join(err, file.Sync(), file.Close()); err != nil {
		return err
	}
	return root.Rename(temporary, name)
}

// explain words a failure without the folder's place on disk.
func explain(name string, err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return fault.NotFound(`There is no %s in the working folder. Read "." to list what is there.`, name)
	}
	if e, ok := errors.AsType[*fs.PathError](err); ok {
		return fault.Forbidden("%s cannot be used: %v. Choose another path inside the working folder.", name, e.Err)
	}
	return err
}
