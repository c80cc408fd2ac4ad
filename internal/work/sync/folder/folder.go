// Package folder reads a folder on the server, such as one that the desktop app of Drive, Dropbox
// or OneDrive keeps current. Listing looks only at names, sizes and times, and opens no file.
package folder

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/text/extract"
	"github.com/cabinet/cabinet/internal/work/sync/feed"
)

// settleTime is how long a file must have been left alone before it is read.
const settleTime = time.Second

type source struct {
	root string
	// workspace is never entered from above: it holds keys, logs and everybody's files.
	workspace fs.FileInfo
}

// Open is the feed.Opener of folders.
func Open(setup feed.Setup) (feed.Source, error) {
	root := strings.Trim(strings.TrimSpace(setup.Folder), `"'`)
	home, err := os.UserHomeDir()
	if err == nil && (root == "~" || strings.HasPrefix(root, "~/")) {
		root = filepath.Join(home, root[1:])
	}
	if !filepath.IsAbs(root) {
		root = filepath.Join(setup.Home, root)
	}
	info, err := os.Stat(root)
	if err != nil || !info.IsDir() {
		const missing = "%s is not a folder that Cabinet's server can open. Check the path, and that its drive is connected."
		return nil, fault.Unavailable(missing, root)
	}
	workspace, err := os.Stat(setup.Home)
	if err != nil {
		return nil, fmt.Errorf("find the workspace: %w", err)
	}
	if os.SameFile(info, workspace) {
		return nil, fault.Invalid("%s is Cabinet's own workspace. Choose the folder with the company's files.", root)
	}
	return source{root: root, workspace: workspace}, nil
}

func (s source) List(ctx context.Context) (feed.Listing, error) {
	var listing feed.Listing
	err := fs.WalkDir(os.DirFS(s.root), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case ctx.Err() != nil:
			return ctx.Err()
		case name == "." && err != nil:
			return fault.Unavailable("%s cannot be listed. Let the user that runs Cabinet read it.", s.root)
		case name == ".":
			return nil
		case err != nil:
			const reason = "This folder cannot be listed. Let the user that runs Cabinet read it."
			listing.Unlisted = append(listing.Unlisted, feed.File{Path: name, Skipped: reason})
		case entry.IsDir():
			if isLitter(entry.Name()) || s.isWorkspace(entry) {
				return fs.SkipDir
			}
		case !isLitter(entry.Name()):
			listing.Files = append(listing.Files, s.describe(name, entry))
		}
		return nil
	})
	return listing, err
}

func (s source) isWorkspace(entry fs.DirEntry) bool {
	info, err := entry.Info()
	return err == nil && os.SameFile(info, s.workspace)
}

// isLitter reports whether a name is that of something hidden, or that an editor or a sync app leaves about.
func isLitter(name string) bool {
	name = strings.ToLower(name)
	return strings.HasPrefix(name, ".") || strings.HasPrefix(name, "~$") || strings.HasSuffix(name, "~") ||
		slices.Contains([]string{"desktop.ini", "thumbs.db", "icon\r", "__macosx", "$recycle.bin"}, name) ||
		slices.Contains([]string{".tmp", ".partial", ".part", ".crdownload"}, path.Ext(name))
}

func (s source) describe(name string, entry fs.DirEntry) feed.File {
	name = strings.ToValidUTF8(name, "?")
	f := feed.File{ID: name, Path: name}
	info, err := entry.Info()
	if err != nil {
		f.Skipped = "It could not be looked at. Let the user that runs Cabinet read it."
		return f
	}
	f.Modified, f.Skipped = info.ModTime(), whyNot(info)
	if f.Skipped == "" {
		f.Stamp, f.Trace = s.stamp(name, info)
	}
	return f
}

// stamp returns what changes with a file's content, and what stays through a rename.
func (s source) stamp(name string, info fs.FileInfo) (stamp, trace string) {
	trace, touched := identify(filepath.Join(s.root, filepath.FromSlash(name)), info)
	return fmt.Sprint(info.Size(), info.ModTime().UnixNano(), touched), trace
}

func whyNot(info fs.FileInfo) string {
	name := strings.ToLower(info.Name())
	switch {
	case info.Mode()&fs.ModeSymlink != 0:
		return "It is a link, and links are not followed. Add what it points to as a source of its own."
	case info.Mode().Type()&^fs.ModeIrregular != 0: // Windows reports OneDrive's files as irregular
		return "It is not an ordinary file."
	case slices.Contains([]string{".gdoc", ".gsheet", ".gslides"}, path.Ext(name)):
		return "It is only a pointer to Google Drive. Add the Drive folder as a source to read it."
	case strings.Contains(name, "conflicted copy"):
		return "It is a conflicted copy. Merge it into the original, or rename it."
	}
	return feed.WhyNot(info.Name(), info.Size())
}

func (s source) Read(ctx context.Context, f feed.File) ([]byte, error) {
	// A file's times come from the system's clock, so this wait does too.
	age := time.Since(f.Modified)
	if age >= 0 && age < settleTime {
		select {
		case <-time.After(settleTime - age):
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
	file, err := os.OpenInRoot(s.root, filepath.FromSlash(f.ID))
	if err != nil {
		return nil, unreadable(err)
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, extract.MaxBytes+1))
	if err != nil {
		return nil, unreadable(err)
	}
	info, err := file.Stat()
	if err != nil {
		return nil, unreadable(err)
	}
	if !info.ModTime().Equal(f.Modified) || info.Size() != int64(len(data)) {
		return nil, feed.Skip{Reason: "It was still being written. The next run reads it.", Again: true}
	}
	return data, nil
}

func unreadable(err error) error {
	if errors.Is(err, fs.ErrPermission) {
		return feed.Skip{Reason: "It cannot be opened. Let the user that runs Cabinet read it.", Again: true}
	}
	const reason = "It could not be read. If it is kept online only, start its sync app or make it available offline."
	return feed.Skip{Reason: reason, Again: true}
}
