// Package process keeps track of the servers that run on a workspace. Each
// leaves a record in run/ and holds a lock beside it, so one that was killed
// is never taken for alive, whatever now has its process id or its port.
package process

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/gofrs/flock"
)

const pollEvery = 20 * time.Millisecond

// A Server is a running process that answers for a workspace.
type Server struct {
	PID       int       `json:"pid"`
	URL       string    `json:"url"`
	Version   string    `json:"version"`
	Started   time.Time `json:"started_at"`
	Temporary bool      `json:"temporary"` // it lives inside another command
	Machine   string    `json:"machine"`

	base string // its files' path, without the extension
}

// Gate waits until no other process is starting a server, and keeps others
// waiting until release is called.
func Gate(ctx context.Context, home string) (release func(), err error) {
	if err := os.MkdirAll(filepath.Join(home, "run"), 0o700); err != nil {
		return nil, err
	}
	lock := flock.New(filepath.Join(home, "run", "gate"))
	if _, err := lock.TryLockContext(ctx, pollEvery); err != nil {
		return nil, fmt.Errorf("wait for another Cabinet to start: %w", err)
	}
	return func() { _ = lock.Close() }, nil
}

// Announce records this process as a server until withdraw is called. It calls
// stop if another process asks that of it by a way other than a signal.
func Announce(home string, s Server, stop func()) (withdraw func(), err error) {
	s.PID, s.Started, s.base = os.Getpid(), time.Now(), filepath.Join(home, "run", rand.Text())
	s.Machine, _ = os.Hostname()
	lock := flock.New(s.base + ".lock")
	record, _ := json.Marshal(s)
	if err := errors.Join(lock.Lock(), os.WriteFile(s.base+".json", record, 0o600)); err != nil {
		return nil, fmt.Errorf("record the running server: %w", errors.Join(err, lock.Close()))
	}
	ctx, cancel := context.WithCancel(context.Background())
	if s.stopsByFile() {
		go func() {
			if waitFor(ctx, 5*pollEvery, s.asked) {
				stop()
			}
		}()
	}
	return func() {
		cancel()
		_ = lock.Close()
		s.forget()
	}, nil
}

// A signal would end a temporary server's command with it, and Windows has none.
func (s Server) stopsByFile() bool { return s.Temporary || !hasSignals }

func (s Server) asked() bool {
	_, err := os.Stat(s.base + ".stop")
	return err == nil
}

func (s Server) forget() {
	for _, extension := range []string{".json", ".lock", ".stop"} {
		_ = os.Remove(s.base + extension)
	}
}

// Alive reports whether the server still runs.
func (s Server) Alive() bool {
	lock := flock.New(s.base+".lock", flock.SetFlag(os.O_RDONLY))
	defer lock.Close()
	free, err := lock.TryRLock()
	return err == nil && !free
}

// Running lists this machine's servers on a workspace, lasting ones first.
func Running(home string) []Server {
	var lasting, temporary []Server
	machine, _ := os.Hostname()
	entries, _ := os.ReadDir(filepath.Join(home, "run"))
	for _, entry := range entries {
		base, ok := strings.CutSuffix(filepath.Join(home, "run", entry.Name()), ".json")
		if !ok {
			continue
		}
		s := Server{base: base}
		record, err := os.ReadFile(base + ".json")
		switch {
		case err != nil || json.Unmarshal(record, &s) != nil || s.Machine != machine:
		case !s.Alive():
			s.forget()
		case s.Temporary:
			temporary = append(temporary, s)
		default:
			lasting = append(lasting, s)
		}
	}
	return slices.Concat(lasting, temporary)
}

// Lasting lists the servers that serve or start began.
func Lasting(home string) []Server {
	return slices.DeleteFunc(Running(home), func(s Server) bool { return s.Temporary })
}

// Stop asks the server to end and waits for that. A lasting one that is still
// there after the grace period is killed, which loses nothing that it accepted.
func (s Server) Stop(ctx context.Context, grace time.Duration) (killed bool, err error) {
	if s.stopsByFile() {
		err = os.WriteFile(s.base+".stop", nil, 0o600)
	} else {
		err = terminate(s.PID)
	}
	gone := func() bool {
		ctx, cancel := context.WithTimeout(ctx, grace)
		defer cancel()
		return waitFor(ctx, pollEvery, func() bool { return !s.Alive() })
	}
	if err != nil && s.Alive() {
		return false, fmt.Errorf("stop process %d: %w", s.PID, err)
	}
	if !gone() && !s.Temporary && ctx.Err() == nil {
		if p, err := os.FindProcess(s.PID); err == nil {
			killed = p.Kill() == nil && gone()
		}
	}
	if s.Alive() {
		return false, fmt.Errorf("process %d does not stop; end it by hand", s.PID)
	}
	s.forget()
	return killed, nil
}

// waitFor reports whether the condition came true before the context ended.
func waitFor(ctx context.Context, every time.Duration, condition func() bool) bool {
	ticker := time.NewTicker(every)
	defer ticker.Stop()
	for !condition() {
		select {
		case <-ctx.Done():
			return false
		case <-ticker.C:
		}
	}
	return true
}
