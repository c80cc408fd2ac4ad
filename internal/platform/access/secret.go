package access

import (
	"crypto/sha256"
	"fmt"
)

// Digest is what is stored of a secret that gives access, such as a token or a link.
func Digest(secret string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(secret))) }
