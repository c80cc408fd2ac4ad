// Package feed is what every source that syncs has in common. A source lists its files and reads
// one when asked. It changes nothing at the other end, and knows nothing of documents or schedules.
package feed

import (
	"context"
	"fmt"
	"time"

	"github.com/jonboulle/clockwork"

	"github.com/cabinet/cabinet/internal/platform/config"
	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/platform/fetch"
)

// A Source is made for one run. Its errors are faults that give the remedy, and never hold a key or a
// private address. Any error but a Skip from Read ends the run, which keeps what it has stored.
type Source interface {
	// List returns all that the source has now.
	List(ctx context.Context) (Listing, error)
	// Read returns the content of a listed file. It is called only for one that is new or has changed.
	Read(ctx context.Context, f File) ([]byte, error)
}

// An Opener makes a source, or says what is wrong with its settings.
type Opener func(Setup) (Source, error)

// A Setup is what a source is made from.
type Setup struct {
	config.Source
	Name  string // in the settings
	Home  string // the workspace's folder
	Zone  *time.Location
	Clock clockwork.Clock
	Fetch *fetch.Client // for addresses that a user gave
	Memo  Memo
}

// A Memo keeps a source's own records between runs. It is emptied when the source is pointed elsewhere.
type Memo interface {
	All(ctx context.Context) (map[string]string, error)
	// Save stores all the records or none. An empty value removes its key.
	Save(ctx context.Context, records map[string]string) error
}

// A Listing is what a source has.
type Listing struct {
	Files []File
	// Unlisted are the folders that could not be listed in full, by path. Nothing in them counts as gone.
	Unlisted []File
	// Notes are for whoever looks at the source's state.
	Notes []string
}

// A File is one entry of a listing.
type File struct {
	// ID is what the source knows the file by.
	ID string
	// Trace, if the source has one, stays the same when a rename changes the ID.
	Trace string
	// Path is the file's name after its folders, with forward slashes.
	Path string
	// Stamp changes whenever the content may have.
	Stamp    string
	Modified time.Time
	// Skipped says why the file will not be read.
	Skipped string
	// Outside marks content that people outside the company can write.
	Outside bool
	// Made marks a file that Cabinet itself put together. It is never triaged.
	Made bool
}

// A Skip is the error of one file that cannot be read. The run goes on without it.
type Skip struct {
	Reason string
	Again  bool // try it at the next run, even if it has not changed
}

func (s Skip) Error() string { return s.Reason }

// A Busy is the error of a service that wants to be left alone for a while.
type Busy struct {
	Service string
	Wait    time.Duration // zero if it did not say
}

func (b Busy) Error() string {
	return fmt.Sprintf("%s is limiting requests. What was read is kept, and the next run goes on from there.", b.Service)
}

// Unwrap makes it a fault.
func (b Busy) Unwrap() error { return fault.Limited("%s", b.Error()) }
