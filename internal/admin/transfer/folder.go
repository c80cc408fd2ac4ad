package transfer

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/cabinet/cabinet/internal/platform/fault"
)

// The formats that can be imported.
const (
	openWren      = "Open Wren"
	openExecutive = "Open Executive"
	cabinetExport = "Cabinet export"
)

// A Source is a folder that can be imported.
type Source struct{ Format, Path string }

// Recognise says what is at a path, which may also name a file in the folder. It refuses one that holds the workspace at home.
func Recognise(given, home string) (Source, error) {
	dir, err := filepath.Abs(given)
	if err == nil {
		dir, err = filepath.EvalSymlinks(dir)
	}
	if err != nil {
		return Source{}, fault.NotFound("There is nothing at %s. Give the folder of an Open Wren workspace, such as ~/.openwren, or of Open Executive's data.", given)
	}
	has := func(names ...string) bool {
		return slices.ContainsFunc(names, func(name string) bool { _, err := os.Stat(filepath.Join(dir, name)); return err == nil })
	}
	if slices.Contains([]string{manifestName, wrenSettings, executiveDatabase}, filepath.Base(dir)) {
		dir = filepath.Dir(dir)
	}
	if filepath.Base(dir) == "company" && has("profile.yaml", "docs") {
		dir = filepath.Dir(dir)
	} else if core := filepath.Join("packages", "core"); !has(executiveDatabase, profilePath) && has(core) {
		dir = filepath.Join(dir, core)
	}
	src := Source{Path: dir}
	switch {
	case has("cabinet.json5"):
		return src, fault.Invalid("%s is a Cabinet workspace. Move it with `cabinet backup` and `cabinet restore`.", given)
	case has(manifestName):
		src.Format = cabinetExport
	case has(wrenSettings, "sessions", wrenJobs):
		src.Format = openWren
	case has(executiveDatabase, profilePath, executiveDocuments):
		src.Format = openExecutive
	default:
		return src, fault.Invalid("%s is not a folder with %s, %s or %s in it. Give the old product's own folder; unpack an archive first.",
			given, wrenSettings, executiveDatabase, profilePath)
	}
	if inside(dir, home) {
		return src, fault.Invalid("Cabinet's workspace %s lies inside %s, which an import must not change. Set CABINET_HOME to another folder.", home, given)
	}
	return src, nil
}

// inside reports whether a path, which need not exist yet, is the folder or lies below it.
func inside(dir, name string) bool {
	want, err := os.Stat(dir)
	for err == nil {
		if info, err := os.Stat(name); err == nil && os.SameFile(info, want) {
			return true
		}
		if name == filepath.Dir(name) {
			break
		}
		name = filepath.Dir(name)
	}
	return false
}

// A folder is a source. It knows which of its files have been dealt with, and no link leads out of it.
type folder struct {
	root    *os.Root
	scratch string
	seen    map[string]bool
}

func openFolder(dir, scratch string) (*folder, error) {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return nil, unreadable(err)
	}
	return &folder{root, scratch, map[string]bool{}}, nil
}

func unreadable(err error) error {
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		err = failure.Err
	}
	return fault.Invalid("It cannot be read: %v.", err)
}

func (f *folder) has(name string) bool {
	_, err := f.root.Lstat(name)
	return err == nil
}

// open opens a plain file, and marks it as dealt with.
func (f *folder) open(name string) (*os.File, fs.FileInfo, error) {
	f.seen[name] = true
	info, err := f.root.Stat(name)
	if err != nil {
		return nil, nil, unreadable(err)
	} else if !info.Mode().IsRegular() {
		return nil, nil, fault.Invalid("It is not a plain file.")
	}
	file, err := f.root.Open(name)
	if err != nil {
		return nil, nil, unreadable(err)
	}
	return file, info, nil
}

func (f *folder) read(name string) ([]byte, fs.FileInfo, error) {
	file, info, err := f.open(name)
	if err != nil {
		return nil, nil, err
	}
	defer file.Close()
	data, err := io.ReadAll(file)
	if err != nil {
		return nil, nil, unreadable(err)
	}
	return data, info, nil
}

// text reads a file as UTF-8, or as its byte order mark says. One that is absent is empty, and one that cannot be read is also listed.
func (m *importer) text(name string) []byte {
	if !m.from.has(name) {
		return nil
	}
	data, _, err := m.from.read(name)
	if err != nil {
		m.settle("", name, err)
	}
	text, _, _ := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	return text
}

// decode reads a JSON file if there is one, and lists one that is not valid.
func (m *importer) decode(name string, into any) bool {
	data := m.text(name)
	if len(bytes.TrimSpace(data)) == 0 {
		return false
	}
	err := json.Unmarshal(data, into)
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		m.leave(name, fmt.Sprintf("Line %d is not valid JSON. Mend it, and import again.", 1+bytes.Count(data[:syntax.Offset], []byte("\n"))))
	} else if err != nil {
		m.leave(name, "It does not have the expected form.")
	}
	return err == nil
}

// lines reads JSON Lines whose records begin with the key first. What a crash
// tore is listed, and a record that was then written onto the same line is kept.
func lines[T any](m *importer, name, first string, whole func(T) bool) (records []T) {
	number, start := 0, []byte(`{"`+first+`"`)
	for line := range bytes.Lines(m.text(name)) {
		number++
		torn := false
		for line = bytes.TrimSpace(line); len(line) > 0; line = bytes.TrimSpace(line) {
			var record T
			if decoder := json.NewDecoder(bytes.NewReader(line)); decoder.Decode(&record) == nil && whole(record) {
				records, line = append(records, record), line[decoder.InputOffset():]
			} else if next := bytes.Index(line[1:], start); next >= 0 {
				torn, line = true, line[1+next:]
			} else {
				torn, line = true, nil
			}
		}
		if torn {
			m.leave(fmt.Sprintf("%s line %d", name, number), "A record on it is torn or incomplete. The rest of the file is taken.")
		}
	}
	return records
}

// files returns what lies below a folder and has not been dealt with, in order.
func (m *importer) files(dir string) (names []string) {
	_ = fs.WalkDir(m.from.root.FS(), dir, func(name string, entry fs.DirEntry, err error) error {
		switch {
		case m.from.seen[name] && entry != nil && entry.IsDir():
			return fs.SkipDir
		case m.from.seen[name], errors.Is(err, fs.ErrNotExist):
		case err != nil:
			m.from.seen[name] = true
			m.settle("", name, unreadable(err))
		case !entry.IsDir() && !litter(name):
			names = append(names, name)
		}
		return nil
	})
	return names
}

// litter reports whether a file is one that a file manager leaves behind.
func litter(name string) bool {
	base := path.Base(name)
	return strings.HasPrefix(base, "._") || slices.Contains([]string{".DS_Store", "Thumbs.db", "desktop.ini", ".gitkeep"}, base)
}

// skip lists a file or folder, if it is there, as left out.
func (m *importer) skip(name, why string) {
	if m.from.has(name) && !m.from.seen[name] {
		m.leave(name, why)
	}
	m.from.seen[name] = true
}

// copyFile copies a file into the workspace, unless one is there.
func (m *importer) copyFile(kind, name, to string) {
	m.onceOutside(kind, name, digest("file", to, m.sum(name)), func() error {
		file, info, err := m.from.open(name)
		if err != nil {
			return err
		}
		defer file.Close()
		target := m.live.Path(filepath.FromSlash(to))
		if there, err := os.Open(target); err == nil {
			defer there.Close()
			if checksum(there) == checksum(file) {
				return errKnown
			}
			return errKept
		} else if m.DryRun {
			return nil
		}
		if err := os.MkdirAll(filepath.Dir(target), 0o700); err != nil {
			return fault.Conflict("Its folder cannot be made: %v.", err)
		}
		if err := writeCopy(target+".importing", file, 0o600|info.Mode()&0o100); err != nil {
			return err
		}
		return os.Rename(target+".importing", target)
	})
}

func (m *importer) sum(name string) string {
	file, _, err := m.from.open(name)
	if err != nil {
		return ""
	}
	defer file.Close()
	return checksum(file)
}

func checksum(r io.Reader) string {
	sum := sha256.New()
	_, _ = io.Copy(sum, r) // a file that cannot be read to its end matches no other
	return string(sum.Sum(nil))
}

func writeCopy(target string, from io.Reader, mode fs.FileMode) error {
	file, err := os.OpenFile(target, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, mode)
	if err != nil {
		return err
	}
	_, err = io.Copy(file, from)
	return errors.Join(err, file.Sync(), file.Close())
}
