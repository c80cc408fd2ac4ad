package table

import (
	"context"
	"fmt"
	"os"
	"slices"
	"sync"
	"time"

	"github.com/jonboulle/clockwork"
)

// A conversation asks several things of one spreadsheet, so its copy is kept for a while after each.
const (
	keepFor     = 10 * time.Minute
	keepBytes   = 2 << 30  // on disk
	keepOutline = 32 << 20 // in memory
)

type version struct {
	document, number int64
	corrections      string // the key of those that it is read with
}

// A fileCopy is the tables of one version of a spreadsheet.
type fileCopy struct {
	version
	turn chan struct{} // held while it is made or looked at, so that queries that come together make it once

	path   string // empty until it is made
	sheets []sheet

	// These belong to the cache's lock.
	users          int
	bytes, outline int64
	expiry         clockwork.Timer
}

// A cache keeps copies in a folder. One that is in use outlives its place in the cache.
type cache struct {
	folder string
	clock  clockwork.Clock

	mu     sync.Mutex
	copies []*fileCopy // the last used comes last
}

// A maker writes a copy to a path.
type maker func(path string) (sheets []sheet, outline int, err error)

// open returns a version's copy, which stays on disk until release is called.
func (c *cache) open(ctx context.Context, v version, write maker) (path string, sheets []sheet, release func(), err error) {
	f := c.claim(v)
	release = func() { c.release(f) }
	select {
	case f.turn <- struct{}{}:
		defer func() { <-f.turn }()
	case <-ctx.Done():
		return "", nil, release, ctx.Err()
	}
	// Anyone may empty a cache folder at any time.
	if _, missing := os.Stat(f.path); missing != nil {
		err = c.make(f, write)
	}
	return f.path, f.sheets, release, err
}

// newFile returns the path of an empty file in the folder.
func (c *cache) newFile() (string, error) {
	if err := os.MkdirAll(c.folder, 0o700); err != nil {
		return "", fmt.Errorf("make the folder for tables: %w", err)
	}
	empty, err := os.CreateTemp(c.folder, "*.db")
	if err != nil {
		return "", fmt.Errorf("make a file for tables: %w", err)
	}
	return empty.Name(), empty.Close()
}

func (c *cache) make(f *fileCopy, write maker) error {
	path, err := c.newFile()
	if err != nil {
		return err
	}
	sheets, outline, err := write(path)
	if err != nil {
		_ = os.Remove(path)
		return err
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	f.path, f.sheets, f.outline = path, sheets, int64(outline)
	if info, err := os.Stat(f.path); err == nil {
		f.bytes = info.Size()
	}
	return nil
}

func (c *cache) claim(v version) *fileCopy {
	c.mu.Lock()
	defer c.mu.Unlock()
	f := &fileCopy{version: v, turn: make(chan struct{}, 1)}
	if i := slices.IndexFunc(c.copies, func(f *fileCopy) bool { return f.version == v }); i >= 0 {
		f = c.copies[i]
		c.copies = slices.Delete(c.copies, i, i+1)
	}
	f.users++
	if f.expiry != nil {
		f.expiry.Stop()
	}
	c.copies = append(c.copies, f)
	return f
}

func (c *cache) release(f *fileCopy) {
	c.mu.Lock()
	f.users--
	if f.users == 0 && !slices.Contains(c.copies, f) {
		_ = os.Remove(f.path)
	} else if f.users == 0 {
		f.expiry = c.clock.AfterFunc(keepFor, func() { c.drop(func(other *fileCopy) bool { return other == f }) })
	}
	c.mu.Unlock()
	var bytes, outline int64
	c.drop(func(f *fileCopy) bool {
		bytes, outline = bytes+f.bytes, outline+f.outline
		return bytes > keepBytes || outline > keepOutline
	})
}

// drop asks of each copy, from the last used on, whether it is to go.
func (c *cache) drop(goes func(*fileCopy) bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for i, f := range slices.Backward(c.copies) {
		if !goes(f) {
			continue
		}
		c.copies = slices.Delete(c.copies, i, i+1)
		if f.users == 0 {
			f.expiry.Stop()
			_ = os.Remove(f.path) // what stays behind goes at the next start
		}
	}
}
