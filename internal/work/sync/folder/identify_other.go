//go:build !linux && !darwin

package folder

import "io/fs"

// identify has nothing to go by here, so a renamed file is known by its content.
func identify(string, fs.FileInfo) (trace string, touched int64) { return "", 0 }
