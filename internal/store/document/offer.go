package document

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/platform/db"
	"github.com/cabinet/cabinet/internal/platform/fault"
)

// An Offer proposes an attachment as the next version of a document that its sender may change.
type Offer struct {
	ID         int64  `json:"id"`
	Filename   string `json:"filename"`
	ReplacesID int64  `json:"replaces_id"`
	Replaces   string `json:"replaces"`
	// Visibility is who would see it. It is empty where the sender must be asked.
	Visibility access.Visibility `json:"visibility,omitempty"`
}

func (o Offer) notice() string {
	seen := ""
	if o.Visibility != "" && o.Visibility != access.Private {
		seen = ", which " + strings.ToLower(audienceName(o.Visibility)) + " sees"
	}
	return fmt.Sprintf("Is %s a newer version of the stored %s%s? Send /replace to make it the next one.", o.Filename, o.Replaces, seen)
}

func audienceName(v access.Visibility) string {
	return cmp.Or(map[access.Visibility]string{access.Team: "Everyone", access.Leadership: "Leadership"}[v], "Nobody else")
}

// relatives returns the other documents with a name like this one's: those of the very name first, and attachments last.
func relatives(ctx context.Context, q db.Querier, c access.Clearance, d Document) ([]Document, error) {
	return db.All(ctx, q, scan, selectCurrent+`d.family = $1 AND d.id <> $2 AND `+c.SQL("v")+`
		ORDER BY d.attached, d.name_key <> $3, v.id DESC LIMIT 50`, familyOf(d.Name), d.ID, keyOf(d.Name))
}

// offerFor returns the offer for an attachment in a conversation with the clearance c, if there is one.
func (s *Store) offerFor(ctx context.Context, q db.Querier, c, sender access.Clearance, d Document) (*Offer, error) {
	if !d.Attached || c.Level < access.LevelTeam {
		return nil, nil
	}
	related, err := relatives(ctx, q, c, d)
	i := slices.IndexFunc(related, func(other Document) bool {
		// A picture's name, such as image.png, says nothing of what it shows.
		older := other.VersionID < d.VersionID && (other.Format != "image" || !other.Attached)
		return older && sender.Sees(other.Label) && mayManage(sender, other) == nil
	})
	if err != nil || i < 0 {
		return nil, err
	}
	older := related[i]
	offer := Offer{ID: d.ID, Filename: d.Name, ReplacesID: older.ID, Replaces: older.Name}
	inherited, err := inheritedVisibility(ctx, q, sender, older)
	if inherited == older.Label.Visibility {
		offer.Visibility = inherited
	}
	return &offer, err
}

// Offers returns those that stand for a conversation's attachments, the latest first.
func (s *Store) Offers(ctx context.Context, q db.Querier, c, sender access.Clearance, conversationID string) ([]Offer, error) {
	attached, err := db.All(ctx, q, scan, selectCurrent+c.SQL("v")+`
		AND d.id IN (SELECT document_id FROM document_attachments WHERE conversation_id = $1) ORDER BY v.id DESC LIMIT 20`,
		conversationID)
	if err != nil {
		return nil, err
	}
	var offers []Offer
	for _, d := range attached {
		offer, err := s.offerFor(ctx, q, c, sender, d)
		if err != nil {
			return nil, err
		}
		if offer != nil {
			offers = append(offers, *offer)
		}
	}
	return offers, nil
}

// Replace answers "/replace [file] [team or leadership]", by which a sender takes up an offer.
func (s *Store) Replace(ctx context.Context, tx *db.Tx, c, sender access.Clearance, conversationID, words string) (string, error) {
	name, visibility := splitAudience(words)
	offers, err := s.Offers(ctx, tx, c, sender, conversationID)
	if err != nil {
		return "", err
	}
	offers = slices.DeleteFunc(offers, func(o Offer) bool { return name != "" && keyOf(o.Filename) != keyOf(name) })
	if len(offers) == 0 {
		return "No attachment here is named like a document that you may change. Nothing was replaced.", nil
	}
	if len(offers) > 1 && name == "" {
		var choices []string
		for _, o := range offers {
			choices = append(choices, "/replace "+o.Filename)
		}
		return "Which one? Send " + strings.Join(choices, ", or ") + ".", nil
	}
	offer := offers[0]
	if visibility == "" && offer.Visibility == "" {
		return fmt.Sprintf("%s is a colleague's, and everyone sees it. Who should see the new version? Send %s, or %s.",
			offer.Replaces, command(name, access.Team), command(name, access.Leadership)), nil
	}
	d, err := s.SupersedeTx(ctx, tx, sender, offer.ID, offer.ReplacesID, cmp.Or(visibility, offer.Visibility))
	if refusal, forUser := fault.Message(err); err != nil && forUser {
		return refusal, nil // SupersedeTx refuses before it writes
	} else if err != nil {
		return "", err
	}
	done := fmt.Sprintf("%s is now version %d of the stored %s. %s sees it.", d.Name, d.Version, offer.Replaces, audienceName(d.Label.Visibility))
	if d.HiddenLabel() != d.Label {
		done += " Its hidden sheets are kept from the team."
	}
	return done, nil
}

func command(name string, visibility access.Visibility) string {
	return strings.Join(strings.Fields("/replace "+name+" "+string(visibility)), " ")
}

// splitAudience takes a last word such as "team" from what follows the command.
func splitAudience(words string) (name string, visibility access.Visibility) {
	last := strings.LastIndex(words, " ") + 1
	visibility, known := access.ParseVisibility(words[last:])
	if strings.EqualFold(words[last:], "everyone") {
		visibility, known = access.Team, true
	}
	if !known {
		return strings.Trim(words, `"'“” `), ""
	}
	return strings.Trim(words[:last], `"'“” `), visibility
}

// Ranked sorts documents by which one a name means to a reader in a conversation. An attachment comes first
// until a namesake gets a later version. Otherwise the reader's own comes first, and then the first stored.
func Ranked(c access.Clearance, documents []Document) []Document {
	latest := map[string]int64{}
	for _, d := range documents {
		latest[keyOf(d.Name)] = max(latest[keyOf(d.Name)], d.VersionID)
	}
	rank := func(d Document) int {
		switch {
		case d.Attached && d.VersionID == latest[keyOf(d.Name)]:
			return 0
		case d.Attached:
			return 3
		case owns(c, d):
			return 1
		default:
			return 2
		}
	}
	return slices.SortedFunc(slices.Values(documents), func(a, b Document) int {
		return cmp.Or(cmp.Compare(rank(a), rank(b)), cmp.Compare(a.ID, b.ID))
	})
}
