package config

import (
	"bytes"
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/cabinet/cabinet/internal/platform/fault"
)

// The files of a workspace that hold its settings and its secrets.
const (
	FileName = "cabinet.json5"
	EnvName  = ".env"
)

// RestoreJournal is a file that a workspace holds while a restore is replacing it.
const RestoreJournal = ".restoring.json"

// CheckRestored returns a fault if the workspace is only partly restored.
func CheckRestored(home string) error {
	if _, err := os.Stat(filepath.Join(home, RestoreJournal)); err != nil {
		return nil
	}
	return fault.Conflict("The restore of %s has not finished. Run `cabinet restore FILE` again.", home)
}

const template = `// Cabinet's settings. An edit applies without a restart.
// "cabinet config keys" lists every setting. Keep secrets in .env.
{
  // "defaultModel": "anthropic/claude-sonnet-5-5",
  // "budget.dailyUsd": 20,
  // "timezone": "Europe/Berlin",
}
`

// A Store follows the settings of one workspace.
type Store struct {
	home    string
	environ []string

	mu      sync.Mutex
	seen    [2]version // of the settings and of .env
	current *Settings
	filled  bool // current came from a file with text in it
	problem error
}

// A version is a file as it was last read.
type version struct {
	info    fs.FileInfo // nil if it was absent
	data    []byte
	settled bool // any later write will have a later time
}

// Home returns the workspace that an environment names: CABINET_HOME or ~/.cabinet.
func Home(environ []string) (string, error) {
	home := variables(environ, nil)["CABINET_HOME"]
	if home == "" || home == "~" || len(home) > 1 && home[0] == '~' && os.IsPathSeparator(home[1]) {
		user, err := os.UserHomeDir()
		if err != nil {
			return "", fault.Invalid("There is no home folder. Set CABINET_HOME to the folder that Cabinet should use.")
		}
		home = filepath.Join(user, cmp.Or(home, "~.cabinet")[1:])
	}
	return filepath.Abs(home)
}

// Open reads the workspace at home, first creating whatever it lacks. environ is
// the process environment as os.Environ gives it.
func Open(home string, environ []string) (*Store, error) {
	s, err := OpenToEdit(home, environ)
	if err != nil {
		return nil, err
	}
	if err := s.Problem(); err != nil {
		return nil, err
	}
	if s.Current().Gateway.Token != "" {
		return s, nil
	}
	return s, s.locked(func() error {
		if s.Current().Gateway.Token != "" {
			return nil // another process was quicker
		}
		return s.writeSecret("CABINET_TOKEN", "cab_"+rand.Text())
	})
}

// OpenToEdit is Open for a caller that may be about to mend the settings. Current
// is nil for as long as Problem is not.
func OpenToEdit(home string, environ []string) (*Store, error) {
	home, err := filepath.Abs(home)
	if err != nil {
		return nil, fmt.Errorf("find the workspace: %w", err)
	}
	if err := CheckRestored(home); err != nil {
		return nil, err
	}
	s := &Store{home: home, environ: environ}
	if err := s.create(); err != nil {
		return nil, fault.Invalid("The workspace %s cannot be set up: %v. Set CABINET_HOME to a folder that you may write.", home, err)
	}
	return s, nil
}

func (s *Store) create() error {
	for _, dir := range []string{"company", "agents", "skills", "workflows", "files", "cache"} {
		if err := os.MkdirAll(s.Path(dir), 0o700); err != nil {
			return err
		}
	}
	// A mounted folder may belong to someone else; doctor reports one left open.
	_ = os.Chmod(s.home, 0o700)
	if _, err := os.Stat(s.Path(FileName)); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return s.locked(func() error {
		if _, err := os.Stat(s.Path(FileName)); err == nil {
			return nil
		}
		return WriteFile(s.Path(FileName), []byte(template))
	})
}

// Home returns the workspace's folder.
func (s *Store) Home() string { return s.home }

// Path returns the path of something in the workspace.
func (s *Store) Path(elem ...string) string { return filepath.Join(s.home, filepath.Join(elem...)) }

// ProfilePath returns where the company profile is.
func (s *Store) ProfilePath() string {
	path := cmp.Or(s.Current(), &Settings{ProfilePath: "company/profile.yaml"}).ProfilePath
	if filepath.IsAbs(path) {
		return path
	}
	return s.Path(path)
}

// Current returns the last good settings. It costs two stat calls, and returns
// the same pointer until a file changes.
func (s *Store) Current() *Settings {
	current, _ := s.refresh()
	return current
}

// Problem says why the files as they are now cannot be used, or is nil.
func (s *Store) Problem() error {
	_, problem := s.refresh()
	return problem
}

// Warnings lists what is doubtful in the current settings.
func (s *Store) Warnings() []string { return slices.Clone(s.Current().warnings) }

// Env returns a variable of the process or, failing that, of .env.
func (s *Store) Env(name string) string { return s.Current().Env(name) }

func (s *Store) refresh() (*Settings, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	changed := s.current == nil
	for i, name := range []string{FileName, EnvName} {
		differs, err := s.seen[i].update(s.Path(name))
		if err != nil {
			return s.current, fault.Invalid("%s cannot be read: %v.", name, err)
		}
		changed = changed || differs
	}
	if !changed {
		return s.current, s.problem
	}
	next, err := s.parse(s.seen[0].data, s.seen[1].data)
	// An editor empties or removes a file for a moment while it saves.
	if err == nil && s.filled && len(s.seen[0].data) == 0 {
		err = fault.Invalid("%s is empty or missing. Write {} in it to return to the defaults.", FileName)
	}
	if err == nil && s.current != nil && s.current.Gateway.Token != "" && next.Gateway.Token == "" {
		err = fault.Invalid("%s no longer holds CABINET_TOKEN. Put it back, or restart to get a new one.", EnvName)
	}
	s.problem = err
	if err == nil {
		s.current, s.filled = next, len(s.seen[0].data) > 0
	}
	return s.current, s.problem
}

func (s *Store) parse(settings, secrets []byte) (*Settings, error) {
	fromFile, err := ParseEnv(secrets)
	if err != nil {
		return nil, err
	}
	return Parse(settings, variables(s.environ, fromFile))
}

// update reads the file if it may have changed, and reports whether it has.
func (v *version) update(path string) (bool, error) {
	info, err := os.Stat(path)
	if errors.Is(err, fs.ErrNotExist) {
		had := len(v.data) > 0
		*v = version{}
		return had, nil
	} else if err != nil {
		return false, err
	}
	if v.settled && os.SameFile(info, v.info) && info.ModTime().Equal(v.info.ModTime()) && info.Size() == v.info.Size() {
		return false, nil
	}
	// File times are coarse, so two quick writes can share one.
	settled := time.Since(info.ModTime()).Abs() > 2*time.Second
	data, err := os.ReadFile(path)
	if err != nil {
		return false, err
	}
	differs := !bytes.Equal(data, v.data)
	*v = version{info, data, settled}
	return differs, nil
}

// decodeText reads UTF-8, or whatever a byte order mark announces.
func decodeText(data []byte) string {
	text, _, _ := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	return string(text)
}

// WriteFile replaces a file of the workspace in one step, private to its user.
// A symbolic link is followed, so that a file kept elsewhere stays there.
func WriteFile(path string, data []byte) error {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	f, err := os.CreateTemp(filepath.Dir(path), ".writing-*")
	if err != nil {
		return err
	}
	defer os.Remove(f.Name())
	_, err = f.Write(data)
	if err = errors.Join(err, f.Sync(), f.Close()); err != nil {
		return err
	}
	return os.Rename(f.Name(), path)
}
