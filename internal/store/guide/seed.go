package guide

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io/fs"
	"path"
	"strings"

	"github.com/cabinet/cabinet/internal/platform/db"
)

// Seed brings the library up to this release's guides, leaving alone those that
// someone edited or deleted. When they are unchanged it reads one row, and after
// it has once succeeded it does nothing. Every other method waits for it.
func (s *Store) Seed(ctx context.Context) error {
	s.seeding.Lock()
	defer s.seeding.Unlock()
	if s.seeded {
		return nil
	}
	guides, release, err := readShipped(s.shipped)
	if err != nil {
		return fmt.Errorf("read the shipped guides: %w", err)
	}
	var current bool
	err = s.db.QueryRow(ctx, `SELECT EXISTS (SELECT 1 FROM guide_seed WHERE digest = $1)`, release).Scan(&current)
	if err == nil && !current {
		err = s.db.Write(ctx, func(tx *db.Tx) error { return s.seed(ctx, tx, guides, release) })
	}
	if err != nil {
		return fmt.Errorf("seed the library: %w", err)
	}
	s.seeded = true
	return nil
}

func (s *Store) seed(ctx context.Context, tx *db.Tx, guides []Guide, release string) error {
	if err := tx.Lock(ctx, lockName); err != nil {
		return err
	}
	stored, err := db.All(ctx, tx, scan, selectGuides)
	if err != nil {
		return err
	}
	known := map[Key]Guide{}
	for _, g := range stored {
		known[g.Key] = g
	}
	now := s.clock.Now()
	for _, fresh := range guides {
		g, exists := known[fresh.Key]
		delete(known, fresh.Key)
		if g.edited || g.shipped == fresh.shipped && !g.deleted {
			continue
		}
		if !exists {
			g = Guide{Key: fresh.Key, Status: Approved, Priority: Normal, Registered: now}
		}
		g.Content, g.shipped, g.deleted, g.Modified, g.version = fresh.Content, fresh.shipped, false, now, g.version+1
		if err := s.save(ctx, tx, &g); err != nil {
			return err
		}
	}
	// What is left and was never edited is a guide that the release has withdrawn.
	for _, g := range known {
		if !g.edited && !g.deleted {
			g.deleted = true
			if err := s.save(ctx, tx, &g); err != nil {
				return err
			}
		}
	}
	if _, err := tx.Exec(ctx, `DELETE FROM guide_seed`); err != nil {
		return err
	}
	_, err = tx.Exec(ctx, `INSERT INTO guide_seed (digest) VALUES ($1)`, release)
	return err
}

// readShipped returns the release's guides and a digest of them all.
func readShipped(shipped fs.FS) (guides []Guide, release string, err error) {
	names, err := fs.Glob(shipped, "knowledge/*/*.md")
	if err != nil {
		return nil, "", err
	}
	var all strings.Builder
	for _, name := range names {
		content, err := fs.ReadFile(shipped, name)
		if err != nil {
			return nil, "", err
		}
		g := Guide{Key: Key{Builtin, path.Base(path.Dir(name)), path.Base(name)}, Content: string(content), shipped: digest(content)}
		guides = append(guides, g)
		all.WriteString(name + g.shipped)
	}
	return guides, digest([]byte(all.String())), nil
}

func digest(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:16])
}
