package people

import "github.com/cabinet/cabinet/internal/platform/db"

// What a restore asks of the roster. These queries must work on the schema of every release.
const (
	// FoundedSQL selects when the owner was recorded, which tells workspaces apart.
	FoundedSQL = `SELECT COALESCE(MAX(created_at), 0) FROM people WHERE role = 'owner'`
	// RolesSQL selects each person's id, and their role or "archived".
	RolesSQL = `SELECT id, CASE WHEN archived THEN 'archived' ELSE role END FROM people`
	// IdentitiesSQL selects each channel and address, parted by a space, and its holder's id.
	IdentitiesSQL = `SELECT channel || ' ' || external_id, person_id FROM identities`
)

// TokenRows are the tokens, sessions and sign-in links.
var TokenRows = db.Revocable{List: `SELECT digest, person_id FROM tokens`, End: `DELETE FROM tokens WHERE digest = $1`}
