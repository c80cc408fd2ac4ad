package backup

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"

	"github.com/cabinet/cabinet/internal/platform/config"
)

// A journal says how far a restore has come. Replacing a workspace takes many
// renames, and the journal lets another process finish them. While it exists,
// config refuses to open the workspace.
type journal struct {
	Step  step   `json:"step"`
	Aside string `json:"aside"` // where the former contents go, relative to the workspace
	// Later outlives the PostgreSQL rows that it was read from, in case the restore must be run again.
	Later *state `json:"later,omitempty"`
}

type step string

const (
	loadingDatabase step = "loading the database" // only a new restore can go on from here
	movingOut       step = "moving the old files out"
	movingIn        step = "moving the new files in"
)

// stagingDir is where an archive is unpacked before it replaces the workspace.
func stagingDir(home string) string { return filepath.Join(home, stagingName) }

func lockRestore(home string) (*flock.Flock, error) {
	lock := flock.New(filepath.Join(home, "restore.lock"))
	if err := lock.Lock(); err != nil {
		return nil, fmt.Errorf("lock the workspace: %w", err)
	}
	return lock, nil
}

// readJournal returns a journal without a step if no restore is under way.
func readJournal(home string) (journal, error) {
	var j journal
	data, err := os.ReadFile(filepath.Join(home, config.RestoreJournal))
	if errors.Is(err, fs.ErrNotExist) {
		return j, nil
	}
	if err != nil {
		return j, err
	}
	err = json.Unmarshal(data, &j)
	return j, err
}

func (j journal) write(home string) error {
	data, err := json.Marshal(j)
	if err != nil {
		return err
	}
	return config.WriteFile(filepath.Join(home, config.RestoreJournal), data)
}

// FinishRestore waits for a restore that is running, and completes one that was killed
// while it moved files. In any other workspace it does nothing.
func FinishRestore(home string) error {
	if _, err := os.Stat(stagingDir(home)); err != nil && config.CheckRestored(home) == nil {
		return nil
	}
	lock, err := lockRestore(home)
	if err != nil {
		return err
	}
	defer lock.Close()
	if err := swap(home); err != nil {
		return fmt.Errorf("finish the interrupted restore of %s: %w", home, err)
	}
	return nil
}

// swap does what is left of the journal's moves, and clears the staging folder.
func swap(home string) error {
	j, err := readJournal(home)
	if err != nil {
		return err
	}
	if j.Step == movingOut {
		if err := moveContents(home, filepath.Join(home, j.Aside)); err != nil {
			return err
		}
		j.Step = movingIn
		if err := j.write(home); err != nil {
			return err
		}
	}
	if j.Step == movingIn {
		if err := moveContents(stagingDir(home), home); err != nil {
			return err
		}
		if err := os.Remove(filepath.Join(home, config.RestoreJournal)); err != nil {
			return err
		}
	}
	return os.RemoveAll(stagingDir(home))
}

func moveContents(from, to string) error {
	entries, err := os.ReadDir(from)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		if local(entry.Name()) {
			continue
		}
		if err := os.Rename(filepath.Join(from, entry.Name()), filepath.Join(to, entry.Name())); err != nil {
			return err
		}
	}
	return nil
}
