package obligation

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/platform/db"
	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/store/document"
	"github.com/cabinet/cabinet/internal/text/extract"
)

var (
	contractTitle = regexp.MustCompile(`(?i)\b(?:agreement|contract|amendment|addendum|lease|order form|statement of work|msa|sow)\b`)
	contractWords = regexp.MustCompile(`(?i)\b(?:effective date|initial term|renew(?:s|al)?|terminat(?:e|ion)|written notice|` +
		`(?:either|each) party|the parties|governing law|liability|is (?:replaced|amended)|all other terms|shall)\b`)
)

// looksLikeContract reports whether a document calls itself one, and is worded like one.
func looksLikeContract(name string, content *extract.Document) bool {
	const opening, read, enough = 400, 30_000, 2 // bytes, bytes, and different phrases
	var text strings.Builder
	for _, part := range content.Parts {
		if text.Len() < read {
			text.WriteString(part.Text + "\n")
		}
	}
	title := strings.ReplaceAll(name, "_", " ") + " " + text.String()[:min(opening, text.Len())]
	phrases := contractWords.FindAllString(strings.ToLower(text.String()), -1)
	slices.Sort(phrases)
	return contractTitle.MatchString(title) && len(slices.Compact(phrases)) >= enough
}

func (s *Store) noticeContract(ctx context.Context, tx *db.Tx, change document.Change) error {
	if change.Kind != document.Stored || change.Content == nil || !looksLikeContract(change.Document.Name, change.Content) {
		return nil
	}
	_, err := tx.Exec(ctx, `INSERT INTO unread_contracts (document_id) VALUES ($1) ON CONFLICT DO NOTHING`, change.Document.ID)
	return err
}

// Unread returns the latest contracts that the clearance may see and that nobody has read for their dates.
func (s *Store) Unread(ctx context.Context, c access.Clearance) ([]document.Document, error) {
	ids, err := db.All(ctx, s.DB, db.Column[int64], `SELECT document_id FROM unread_contracts ORDER BY document_id DESC LIMIT 50`)
	var contracts []document.Document
	for _, id := range ids {
		d, err := s.Documents.ByID(ctx, c, id)
		if err == nil {
			contracts = append(contracts, d)
		} else if !errors.Is(err, fault.ErrNotFound) {
			return nil, err
		}
	}
	return contracts, err
}

// Dismiss stops offering to read a document.
func (s *Store) Dismiss(ctx context.Context, c access.Clearance, documentID int64) error {
	if _, err := s.Documents.ByID(ctx, c, documentID); err != nil {
		return err
	}
	_, err := s.DB.Exec(ctx, `DELETE FROM unread_contracts WHERE document_id = $1`, documentID)
	return err
}

// Request is the message with which a person takes up the offer to read a contract.
func Request(d document.Document) string {
	return fmt.Sprintf("Read %q and any amendment to it for the term, renewal, notice, price changes and payment dates, and track them.", d.Name)
}
