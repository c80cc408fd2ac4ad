package backup

import (
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/gofrs/flock"
)

const scratchPrefix = ".writing-backup-"

// A scratch folder holds a backup while it is made. It lies beside the target, so
// that a backup needs no room on the workspace's disk.
type scratch struct {
	dir  string
	lock *flock.Flock // held for as long as the process lives
}

func newScratch(parent string) (scratch, error) {
	removeAbandoned(parent)
	dir, err := os.MkdirTemp(parent, scratchPrefix)
	if err != nil {
		return scratch{}, err
	}
	s := scratch{dir, flock.New(filepath.Join(dir, "lock"))}
	// Some network disks have no locks. There removeAbandoned cannot take one either, and leaves the folder.
	_ = s.lock.Lock()
	return s, nil
}

func (s scratch) remove() {
	_ = s.lock.Close()
	_ = os.RemoveAll(s.dir)
}

// removeAbandoned deletes the scratch folders of backups that were killed.
func removeAbandoned(parent string) {
	entries, _ := os.ReadDir(parent)
	for _, entry := range entries {
		if !entry.IsDir() || !strings.HasPrefix(entry.Name(), scratchPrefix) {
			continue
		}
		dir := filepath.Join(parent, entry.Name())
		if justMade(dir) {
			continue
		}
		s := scratch{dir, flock.New(filepath.Join(dir, "lock"))}
		if free, _ := s.lock.TryLock(); free {
			s.remove()
		}
	}
}

// justMade reports whether a scratch folder's maker may be about to lock it.
func justMade(dir string) bool {
	if _, err := os.Stat(filepath.Join(dir, archiveName)); err == nil {
		return false
	}
	info, err := os.Stat(dir)
	return err == nil && time.Since(info.ModTime()) < time.Minute
}
