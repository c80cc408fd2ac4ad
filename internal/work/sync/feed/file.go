package feed

import (
	"crypto/sha256"
	"encoding/hex"

	"github.com/cabinet/cabinet/internal/text/extract"
)

// WhyNot says why a file is not worth reading, from its name and size alone. It is empty for one that is.
func WhyNot(name string, size int64) string {
	if !extract.Reads(name) {
		return "Cabinet does not read this type of file."
	}
	if err := extract.CheckSize("It", size); err != nil {
		return err.Error()
	}
	return ""
}

// Digest returns a stamp for content that is at hand.
func Digest(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:])
}
