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
	"github.com/cabinet/cabinet/internal/platform/lineage"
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
	// LocalOnly and ShareHidden are as in Edit. Without them, a new version is like the one before.
	LocalOnly   *bool
	ShareHidden *bool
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
	label := access.Label{Visibility: cmp.Or(u.Visibility, access.Leadership), OwnerID: c.PersonID, Tainted: u.Tainted}
	label.LocalOnly = u.LocalOnly != nil && *u.LocalOnly
	prepared, passages, err := s.prepare(ctx, u, label, content)
	if err != nil {
		return r, err
	}
	err = s.write(ctx, func(tx *db.Tx) error {
		earlier, next, err := place(ctx, tx, c, u, prepared)
		if err != nil {
			return err
		}
		if !earlier.Gone && earlier.digest == next.digest && earlier.Name == next.Name && earlier.Label.Tainted == next.Label.Tainted {
			edit := Edit{Visibility: u.Visibility, Domain: u.Domain, LocalOnly: &next.Label.LocalOnly}
			if mayManage(c, earlier) == nil {
				edit.ShareHidden = u.ShareHidden
			}
			r.Unchanged = true
			r.Document, err = s.refile(ctx, tx, earlier, edit, c.PersonID)
			return err
		}
		if err := s.detach(ctx, tx, earlier); err != nil {
			return err
		}
		if err := s.store(ctx, tx, &next, u.Data, content, passages); err != nil {
			return err
		}
		if err := s.announce(ctx, tx, next, *content); err != nil {
			return err
		}
		r.Document = next
		if next.Version > 1 {
			was := next.Label
			was.LocalOnly = was.LocalOnly && earlier.Label.LocalOnly // a new mark reaches the earlier versions, and no more
			return s.relabelEarlier(ctx, tx, was, next)
		}
		r.Similar, err = db.All(ctx, tx, scan, selectCurrent+`d.family = $1 AND d.name_key <> $2 AND NOT d.attached AND `+c.SQL("v")+`
			ORDER BY v.id DESC LIMIT 5`, familyOf(next.Name), keyOf(next.Name))
		return err
	})
	return r, err
}

// prepare returns an upload as the first version of a document, with its passages.
func (s *Store) prepare(ctx context.Context, u Upload, label access.Label, content *extract.Document) (Document, []search.Item, error) {
	hidden, hasTables := hiddenSheetsOf(content.Sheets), len(content.Sheets) > 0
	content.Notices = append(content.Notices, totalNotices(content.Sheets)...)
	content.Sheets = nil // only the text is stored
	room, err := s.roomFor(ctx, u, content)
	if err != nil {
		return Document{}, nil, err
	}
	passages, notices := passagesOf(content, room)
	content.Notices = append(content.Notices, notices...)
	label.Tainted = label.Tainted || content.Outside
	return Document{
		Version:   1,
		Current:   true,
		Name:      u.Name,
		Domain:    cmp.Or(u.Domain, search.General),
		Format:    content.Format,
		Size:      int64(len(u.Data)),
		Pages:     content.Pages,
		Paged:     content.Paged,
		Reviewed:  len(content.Review) > 0,
		HasTables: hasTables,
		Passages:  len(passages),
		Notices:   content.Notices,
		Omissions: content.Omissions,
		Label:     label,
		Date:      cmp.Or(u.Date, s.clock.Now()).UTC().Truncate(time.Millisecond),

		HiddenSheets: hidden,
		HiddenShared: u.ShareHidden != nil && *u.ShareHidden,

		digest:         digestOf(u.Data, content),
		audienceChosen: u.Visibility != "",
	}, passages, nil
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
	return s.db.WriteLocked(ctx, "documents", fn)
}

// place returns the document that an upload continues, or the zero Document, and the upload as its next version.
func place(ctx context.Context, tx *db.Tx, c access.Clearance, u Upload, alone Document) (earlier, next Document, err error) {
	earlier, err = named(ctx, tx, c, cmp.Or(u.Replaces, u.Name))
	if u.Replaces == "" && (errors.Is(err, fault.ErrNotFound) || earlier.Attached) {
		return Document{}, alone, nil
	} else if err != nil {
		return Document{}, alone, err
	}
	next = alone
	next.ID, next.Version, next.Domain = earlier.ID, earlier.Version+1, cmp.Or(u.Domain, earlier.Domain)
	err = follow(ctx, tx, c, &next, earlier, u.Visibility)
	if errors.Is(err, fault.ErrForbidden) && u.Replaces == "" {
		alone.Label.LocalOnly = next.Label.LocalOnly
		return Document{}, alone, nil
	} else if err != nil {
		return Document{}, alone, err
	}
	if u.LocalOnly != nil && mayManage(c, earlier) == nil {
		next.Label.LocalOnly = *u.LocalOnly
	}
	if u.ShareHidden != nil {
		next.HiddenShared = *u.ShareHidden
	}
	if other, err := named(ctx, tx, c, u.Name); err == nil && other.ID != earlier.ID && !other.Attached {
		const taken = "%s is already a document of its own. Mark it as the newer version of %s, or delete it first."
		return Document{}, alone, fault.Conflict(taken, other.Name, earlier.Name)
	}
	return earlier, next, nil
}

// store writes a version and makes it the current one.
func (s *Store) store(ctx context.Context, tx *db.Tx, d *Document, original []byte, content *extract.Document, passages []search.Item) error {
	if err := insert(ctx, tx, d, original, content); err != nil {
		return fmt.Errorf("store a document: %w", err)
	}
	if _, err := s.graph.Add(ctx, tx, lineage.Node{Ref: d.Ref(), Label: d.Label}); err != nil {
		return err
	}
	if err := s.makeCurrent(ctx, tx, *d); err != nil {
		return err
	}
	return s.addPassages(ctx, tx, *d, passages)
}

func (s *Store) addPassages(ctx context.Context, tx *db.Tx, d Document, passages []search.Item) error {
	for i := range passages {
		p := &passages[i]
		p.Origin, p.Version, p.Title, p.Domain, p.Date = d.Origin(), d.Version, d.Name, d.Domain, d.Date
		p.Label = d.LabelAt(p.Location)
	}
	return s.index.Add(ctx, tx, passages)
}

func insert(ctx context.Context, tx *db.Tx, d *Document, original []byte, content *extract.Document) error {
	if d.ID == 0 {
		if err := tx.QueryRow(ctx, `
			INSERT INTO documents (name_key, family, domain, version, attached) VALUES ('', '', '', 0, $1) RETURNING id`,
			d.Attached).Scan(&d.ID); err != nil {
			return err
		}
	}
	err := tx.QueryRow(ctx, `
		INSERT INTO document_versions (document_id, version, name, format, size, digest, pages, paged, reviewed, passages, notices, label, dated_at,
			has_tables, omissions)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15) RETURNING id`,
		d.ID, d.Version, d.Name, d.Format, d.Size, d.digest, d.Pages, d.Paged, d.Reviewed, d.Passages, db.JSON(d.Notices),
		d.Label, d.Date, d.HasTables, db.JSON(d.Omissions)).Scan(&d.VersionID)
	if err != nil {
		return err
	}
	if err := saveVersion(ctx, tx, *d); err != nil {
		return err
	}
	if _, err := tx.Exec(ctx, `INSERT INTO document_originals (version_id, content) VALUES ($1, $2)`, d.VersionID, original); err != nil {
		return err
	}
	for review, parts := range map[bool][]extract.Part{false: content.Parts, true: content.Review} {
		for _, page := range byPage(parts) {
			_, err := tx.Exec(ctx, `INSERT INTO document_pages (version_id, review, page, parts) VALUES ($1, $2, $3, $4)`,
				d.VersionID, review, page[0].Page, db.JSON(page))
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

// makeCurrent makes a stored version the current one, and takes the one before it out of search.
func (s *Store) makeCurrent(ctx context.Context, tx *db.Tx, d Document) error {
	_, err := tx.Exec(ctx, `UPDATE documents SET name_key = $2, family = $3, domain = $4, version = $5, gone = FALSE WHERE id = $1`,
		d.ID, keyOf(d.Name), familyOf(d.Name), d.Domain, d.Version)
	if err != nil || d.Version == 1 {
		return err
	}
	if err := s.index.Remove(ctx, tx, d.Origin()); err != nil {
		return err
	}
	return s.graph.Correct(ctx, tx, d.refs()[:d.Version-1]...)
}

// announce tells the listeners of a new current version. What they make of it may reach all who see the document.
func (s *Store) announce(ctx context.Context, tx *db.Tx, d Document, content extract.Document) error {
	if d.HiddenLabel() != d.Label {
		content.Parts = d.partsFor(access.Clearance{}, content.Parts)
	}
	return s.notify(ctx, tx, Change{Kind: Stored, Document: d, Content: &content})
}
