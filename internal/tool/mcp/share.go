package mcp

import (
	"slices"
	"strings"
)

// Sharing, like mail, is recognised by the words in the names of a tool and its fields.
const (
	shareWords    = "share sharing access permission permissions grant acl collaborator collaborators delegate owner"
	removalWords  = "revoke remove delete unshare"
	granteeWords  = "with owner grantee member members collaborator collaborators principal user users email emails"
	audienceWords = "type scope audience visibility"
)

// shares reports whether a call may give someone access to something.
func shares(args callArgs) bool {
	action, _ := args.Arguments["action"].(string)
	if mentions(args.Tool+" "+action, removalWords) {
		return false
	}
	found := mentions(args.Tool, shareWords) && !mentions(args.Tool, readingVerbs)
	walk(nil, map[string]any(args.Arguments), func(keys []string, value any) {
		given := value != nil && value != false && value != ""
		found = found || given && mentions(keys[len(keys)-1], "share sharing")
	})
	return found
}

// grantees returns the addresses that a sharing call lets in. open is true if
// it also lets in people whom it does not name by address.
func grantees(args callArgs) (addresses []string, open bool) {
	walk(nil, map[string]any(args.Arguments), func(keys []string, value any) {
		field := strings.Join(words(keys[len(keys)-1]), " ")
		text, _ := value.(string)
		switch {
		case text == "" || field == "user google email": // the connected account
		case mentions(field, audienceWords):
			open = open || mentions(text, "anyone anonymous everyone public domain organization")
		case mentions(field, "link") && mentions(field, shareWords):
			open = open || !mentions(text, "off none private restricted")
		case mentions(field, proseWords), mentions(field, "role roles name time"):
		case slices.ContainsFunc(keys, func(key string) bool { return mentions(key, granteeWords+" "+recipientWords) }):
			addresses = append(addresses, addressesIn(text)...)
			open = open || len(addressesIn(text)) == 0
		}
	})
	return addresses, open || mentions(args.Tool, "link") && len(addresses) == 0
}
