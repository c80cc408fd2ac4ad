// Package child prepares the programs that tools start, so that they learn none
// of the server's secrets and leave no process behind.
package child

import (
	"os"
	"strings"
)

// Env returns the variables that say where programs are and how to show text.
// Everything else in the server's environment may be a secret.
func Env(also ...string) []string {
	env := []string{}
	for _, name := range append(strings.Fields("PATH LANG LC_ALL TZ SYSTEMROOT PATHEXT"), also...) {
		if value, ok := os.LookupEnv(name); ok {
			env = append(env, name+"="+value)
		}
	}
	return env
}
