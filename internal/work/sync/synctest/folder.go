package synctest

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"
)

// A Folder is a real one.
type Folder struct {
	Root string
	t    testing.TB
	// written is the time that the last file was given.
	written time.Time
}

// NewFolder returns an empty folder.
func NewFolder(t testing.TB) *Folder {
	f := &Folder{Root: filepath.Join(t.TempDir(), "office"), t: t, written: time.Now().Add(-24 * time.Hour)}
	f.must(os.Mkdir(f.Root, 0o700))
	return f
}

func (f *Folder) must(err error) {
	f.t.Helper()
	if err != nil {
		f.t.Fatal(err)
	}
}

// Path returns where a file of the folder is.
func (f *Folder) Path(name string) string { return filepath.Join(f.Root, filepath.FromSlash(name)) }

// Write saves a file, dated after the last one but long enough ago that nothing waits for it to settle.
func (f *Folder) Write(name, content string) {
	f.t.Helper()
	f.written = f.written.Add(time.Second)
	f.must(os.MkdirAll(filepath.Dir(f.Path(name)), 0o700))
	f.must(os.WriteFile(f.Path(name), []byte(content), 0o600))
	f.must(os.Chtimes(f.Path(name), f.written, f.written))
}

// Move renames a file.
func (f *Folder) Move(from, to string) {
	f.t.Helper()
	f.must(os.MkdirAll(filepath.Dir(f.Path(to)), 0o700))
	f.must(os.Rename(f.Path(from), f.Path(to)))
}

// Delete removes a file.
func (f *Folder) Delete(name string) { f.must(os.Remove(f.Path(name))) }

func itemPath(item int) string { return fmt.Sprintf("part %d/note %d.md", item%3, item) }

// Settings implements Remote.
func (f *Folder) Settings(name string) map[string]any {
	return map[string]any{"sync." + name + ".folder": f.Root}
}

// Secrets implements Remote.
func (*Folder) Secrets() []string { return nil }

// Put implements Remote.
func (f *Folder) Put(item int, word string) { f.Write(itemPath(item), "A note on "+word+".") }

// Remove implements Remote.
func (f *Folder) Remove(item int) { f.Delete(itemPath(item)) }

// Revoke implements Remote, as a drive that is unmounted.
func (f *Folder) Revoke(revoked bool) {
	from, to := f.Root, f.Root+" away"
	if !revoked {
		from, to = to, from
	}
	f.must(os.Rename(from, to))
}

// Service implements Remote.
func (*Folder) Service() *Server { return nil }
