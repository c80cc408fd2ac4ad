// Package apart helps to run Cabinet's own binary as a helper, for work on users' input that
// cannot be stopped from inside or could take all memory. A helper that dies takes nothing with it.
package apart

import (
	"os"
	"runtime/debug"
	"strings"
)

// Program returns the running program if it is Cabinet's own, whose main can act as each helper.
func Program() string {
	if info, ok := debug.ReadBuildInfo(); !ok || !strings.HasSuffix(info.Path, "/cmd/cabinet") {
		return ""
	}
	program, _ := os.Executable()
	return program
}

// Environment is what a program that opens users' files gets: none of the server's keys.
func Environment() []string {
	env := []string{"OMP_THREAD_LIMIT=1"} // tesseract's threads only get in each other's way
	for _, name := range []string{"PATH", "TESSDATA_PREFIX", "LD_LIBRARY_PATH", "SYSTEMROOT", "GOCOVERDIR", "SQLITE_TMPDIR", "TMPDIR", "TEMP", "TMP"} {
		if value, set := os.LookupEnv(name); set {
			env = append(env, name+"="+value)
		}
	}
	return env
}
