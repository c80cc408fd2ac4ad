package shell

import (
	"os"
	"path/filepath"
	"strings"
)

// limits is all that one command may reach.
type limits struct {
	read, write []string
	network     bool
}

// system is what programs need in order to start, and holds no secrets.
const system = `/bin /sbin /lib /lib32 /lib64 /nix/store
	/usr/bin /usr/sbin /usr/lib /usr/lib32 /usr/lib64 /usr/libexec /usr/share
	/usr/local/bin /usr/local/lib /usr/local/libexec /usr/local/share
	/etc/ld.so.cache /etc/localtime /etc/passwd /etc/group /etc/nsswitch.conf /etc/gitconfig
	/etc/hosts /etc/resolv.conf /etc/gai.conf /etc/services /etc/protocols
	/etc/ssl/certs /etc/ssl/cert.pem /etc/ssl/openssl.cnf /etc/ca-certificates /etc/pki/ca-trust /etc/pki/tls/certs
	/dev/zero /dev/random /dev/urandom /sys/devices/system/cpu`

func (s *Shell) limits(st stage, scratch string) limits {
	l := limits{read: []string{s.dir}, write: []string{scratch, os.DevNull}, network: st.network}
	if st.writes {
		l.write = append(l.write, s.dir)
	}
	paths := append(strings.Fields(system), st.path)
	if program, err := filepath.EvalSymlinks(st.path); err == nil {
		paths = append(paths, installation(st.path)...)
		paths = append(paths, installation(program)...)
	}
	if st.writes || among(st.args[0], "ps lsof df") {
		paths = append(paths, "/proc") // the sandbox still hides other processes' environments
	}
	home := resolved(filepath.Dir(s.dir))
	for _, path := range paths {
		l.read = append(l.read, around(path, home)...)
	}
	return l
}

// installation returns the folders of a program that a version manager put somewhere of its own.
func installation(program string) []string {
	bin := filepath.Dir(program)
	if filepath.Base(bin) != "bin" {
		return nil
	}
	return []string{bin, filepath.Join(bin, "..", "lib"), filepath.Join(bin, "..", "libexec")}
}

// around returns the path or, if the workspace is kept somewhere beneath it,
// everything else that is. A rule can only grant a whole tree.
func around(path, home string) []string {
	path = resolved(path)
	if within(home, path) {
		return nil
	}
	if !within(path, home) {
		return []string{path}
	}
	var paths []string
	entries, _ := os.ReadDir(path) // what cannot be listed is not granted
	for _, entry := range entries {
		if entry.Type()&os.ModeSymlink == 0 {
			paths = append(paths, around(filepath.Join(path, entry.Name()), home)...)
		}
	}
	return paths
}

func resolved(path string) string {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		return target
	}
	return path
}

func within(dir, path string) bool {
	rel, err := filepath.Rel(dir, path)
	return err == nil && filepath.IsLocal(rel)
}
