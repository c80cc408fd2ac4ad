package document

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/platform/db"
	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/text/extract"
	"github.com/cabinet/cabinet/internal/text/search"
)

// An Upload is a file to store.
type Upload struct {
	Name string
	Data []byte
	// Domain and Visibility are as typed. Empty keeps those of an earlier
	// version, and for a new document means general and leadership.
	Domain     string
	Visibility access.Visibility
	Replaces   string    // the name of a document, if it differs, of which this is the next version
	Tainted    bool      // it came from outside the company
	Date       time.Time // now, if zero
}

// A Receipt says what an upload did.
type Receipt struct {
	Document
	Unchanged bool       // the current version is this very file
	Similar   []Document // of which this one, by its name, may be a newer version; see Supersede
}

// Put stores a file for the clearance's person, as the next version of a
// document of that name that they can see, or else as a new one. It returns once
// the text is searchable. A refusal changes nothing.
func (s *Store) Put(ctx context.Context, c access.Clearance, u Upload) (Receipt, error) {
	if c.Level < access.LevelTeam {
		return Receipt{}, fault.Forbidden("Only people in the company can add documents.")
	}
	var err error
	if u.Name, err = CleanName(u.Name); err != nil {
		return Receipt{}, err
	}
	if u.Domain, err = parseDomain(u.Domain); err != nil {
		return Receipt{}, err
	}
	if u.Visibility, err = parseVisibility(c, u.Visibility); err != nil {
		return Receipt{}, err
	}
	var receipt Receipt
	err = s.reader.Use(ctx, u.Name, u.Data, func(content *extract.Document) (err error) {
		receipt, err = s.put(ctx, c, u, content)
		return err
	})
	return receipt, err
}

func (s *Store) put(ctx context.Context, c access.Clearance, u Upload, content *extract.Document) (r Receipt, err error) {
	content.Sheets = nil // only the text is stored
	room, err := s.roomFor(ctx, u, content)
	if err != nil {
		return r, err
	}
	passages, notices := passagesOf(content, room)
	content.Notices = append(content.Notices, notices...)
	next := Document{
		Version: 1, Current: true, Name: u.Name, Format: content.Format, Size: int64(len(u.Data)), Pages: content.Pages, Paged: content.Paged,
		Reviewed: len(content.Review) > 0, Passages: len(passages), Notices: content.Notices, Tainted: u.Tainted || content.Outside,
		Date: cmp.Or(u.Date, s.clock.Now()).UTC().Truncate(time.Millisecond), digest: digestOf(u.Data, content),
	}
	err = s.write(ctx, func(tx *db.Tx) error {
		earlier, label, err := place(ctx, tx, c, u)
		if err != nil {
			return err
		}
		next.Label, next.Domain = label, cmp.Or(u.Domain, earlier.Domain, search.General)
		if earlier.digest == next.digest && earlier.Name == next.Name && earlier.Tainted == next.Tainted {
			r.Unchanged = true
			r.Document, err = s.refile(ctx, tx, earlier, u.Visibility, next.Domain, c.PersonID)
			return err
		}
		next.ID, next.Version = earlier.ID, earlier.Version+1
		if err := insert(ctx, tx, &next, u.Data, content); err != nil {
			return fmt.Errorf("store a document: %w", err)
		}
		r.Document = next
		if next.Version == 1 {
			r.Similar, err = db.All(ctx, tx, scan, selectCurrent+`d.family = $1 AND d.name_key <> $2 AND `+c.SQL("v")+`
				ORDER BY v.id DESC LIMIT 5`, familyOf(next.Name), keyOf(next.Name))
			if err != nil {
				return err
			}
		}
		return s.publish(ctx, tx, next, content, passages)
	})
	return r, err
}

// digestOf covers the notices too, so that the same scan is stored again once OCR can read it.
func digestOf(data []byte, content *extract.Document) string {
	digest := sha256.New()
	digest.Write(data)
	digest.Write([]byte(strings.Join(content.Notices, "\n")))
	return hex.EncodeToString(digest.Sum(nil))
}

// write runs changes one at a time, so that two uploads of one name become two versions.
func (s *Store) write(ctx context.Context, fn func(*db.Tx) error) error {
	return s.db.Write(ctx, func(tx *db.Tx) error {
		if err := tx.Lock(ctx, "documents"); err != nil {
			return err
		}
		return fn(tx)
	})
}

// place returns the document that an upload continues, or the zero Document, and the upload's label.
func place(ctx context.Context, tx *db.Tx, c access.Clearance, u Upload) (Document, access.Label, error) {
	label := access.Label{Visibility: cmp.Or(u.Visibility, access.Leadership), OwnerID: c.PersonID}
	earlier, err := named(ctx, tx, c, cmp.Or(u.Replaces, u.Name))
	if errors.Is(err, fault.ErrNotFound) && u.Replaces == "" {
		return Document{}, label, nil
	} else if err != nil {
		return Document{}, label, err
	}
	// Someone else's choice to share their file does not share a leader's new one.
	if u.Visibility == "" && (earlier.Label.OwnerID == c.PersonID || c.Level < access.LevelLeadership) {
		label.Visibility = earlier.Label.Visibility
	}
	if err := mayRelabel(c, earlier, label.Visibility); err != nil {
		if u.Replaces == "" {
			err = nil
		}
		return Document{}, label, err
	}
	if u.Replaces != "" {
		if other, err := named(ctx, tx, c, u.Name); err == nil && other.ID != earlier.ID {
			return Document{}, label, fault.Conflict("%s is already a document of its own. Mark it as the newer version of %s, or delete it first.", other.Name, earlier.Name)
		}
	}
	return earlier, label, nil
}

func insert(ctx context.Context, tx *db.Tx, d *Document, original []byte, content *extract.Document) error {
	if d.ID == 0 {
		if err := tx.QueryRow(ctx, `INSERT INTO documents (name_key, family, domain, version) VALUES ('', '', '', 0) RETURNING id`).Scan(&d.ID); err != nil {
			return err
		}
	}
	err := tx.QueryRow(ctx, `
		INSERT INTO document_versions (document_id, version, name, format, size, digest, pages, paged, reviewed, passages, notices, tainted, visibility, owner_id, dated_at)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15) RETURNING id`,
		d.ID, d.Version, d.Name, d.Format, d.Size, d.digest, d.Pages, d.Paged, d.Reviewed, d.Passages, db.JSON(d.Notices), d.Tainted,
		d.Label.Visibility, d.Label.OwnerID, d.Date).Scan(&d.versionID)
	if err != nil {
		return err
	}
	if _, err := tx.Exec(ctx, `INSERT INTO document_originals (version_id, content) VALUES ($1, $2)`, d.versionID, original); err != nil {
		return err
	}
	for review, parts := range map[bool][]extract.Part{false: content.Parts, true: content.Review} {
		for _, page := range byPage(parts) {
			_, err := tx.Exec(ctx, `INSERT INTO document_pages (version_id, review, page, parts) VALUES ($1, $2, $3, $4)`,
				d.versionID, review, page[0].Page, db.JSON(page))
			if err != nil {
				return err
			}
		}
	}
	return nil
}

func byPage(parts []extract.Part) (pages [][]extract.Part) {
	start := 0
	for i, part := range parts {
		if i+1 == len(parts) || parts[i+1].Page != part.Page {
			pages, start = append(pages, parts[start:i+1]), i+1
		}
	}
	return pages
}

// publish makes a stored version the current one.
func (s *Store) publish(ctx context.Context, tx *db.Tx, d Document, content *extract.Document, passages []search.Item) error {
	_, err := tx.Exec(ctx, `UPDATE documents SET name_key = $2, family = $3, domain = $4, version = $5 WHERE id = $1`,
		d.ID, keyOf(d.Name), familyOf(d.Name), d.Domain, d.Version)
	if err != nil {
		return err
	}
	origin := d.Origin()
	if d.Version > 1 {
		if err := s.index.Remove(ctx, tx, origin); err != nil {
			return err
		}
		if err := s.sources.Supersede(ctx, tx, origin, d.Version); err != nil {
			return err
		}
		if err := s.restrictHistory(ctx, tx, d); err != nil {
			return err
		}
	}
	for i := range passages {
		p := &passages[i]
		p.Origin, p.Version, p.Title, p.Domain, p.Label, p.Date, p.Tainted = origin, d.Version, d.Name, d.Domain, d.Label, d.Date, d.Tainted
	}
	if err := s.index.Add(ctx, tx, passages); err != nil {
		return err
	}
	return s.notify(ctx, tx, Change{Kind: Stored, Document: d, Content: content})
}
