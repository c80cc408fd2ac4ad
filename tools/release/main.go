// Release builds the release archives and their checksums. Run it from the top
// of the repository:
//
//	go run ./tools/release -version 1.0.0 [-out dist] [linux/amd64 ...]
package main

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"errors"
	"flag"
	"fmt"
	"io"
	"io/fs"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing/fstest"
	"time"
)

const versionVariable = "github.com/cabinet/cabinet/internal/cli.release"

func main() {
	version := flag.String("version", "0.0.0-dev", "the release's version")
	out := flag.String("out", "dist", "the folder for the archives")
	flag.Parse()
	log.SetFlags(0)
	targets := flag.Args()
	if len(targets) == 0 {
		targets = []string{"linux/amd64", "linux/arm64", "darwin/amd64", "darwin/arm64", "windows/amd64", "windows/arm64"}
	}
	if err := release(strings.TrimPrefix(*version, "v"), *out, targets); err != nil {
		log.Fatal(err)
	}
}

func release(version, out string, targets []string) error {
	if err := os.MkdirAll(out, 0o755); err != nil {
		return err
	}
	var sums bytes.Buffer
	for _, target := range targets {
		system, arch, _ := strings.Cut(target, "/")
		program, extension, pack := "cabinet", ".tar.gz", packTar
		if system == "windows" {
			program, extension, pack = "cabinet.exe", ".zip", packZip
		}
		files, err := contents(version, system, arch, program)
		if err != nil {
			return fmt.Errorf("%s: %w", target, err)
		}
		var archive bytes.Buffer
		name := fmt.Sprintf("cabinet_%s_%s_%s%s", version, system, arch, extension)
		if err := pack(&archive, files); err != nil {
			return err
		}
		if err := os.WriteFile(filepath.Join(out, name), archive.Bytes(), 0o644); err != nil {
			return err
		}
		fmt.Fprintf(&sums, "%x  %s\n", sha256.Sum256(archive.Bytes()), name)
		fmt.Println(filepath.Join(out, name))
	}
	return os.WriteFile(filepath.Join(out, "SHA256SUMS"), sums.Bytes(), 0o644)
}

// contents builds the program and gathers what is shipped beside it.
func contents(version, system, arch, program string) (fs.FS, error) {
	dir, err := os.MkdirTemp("", "cabinet-release-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	built := filepath.Join(dir, program)
	cmd := exec.Command("go", "build", "-trimpath", "-ldflags=-s -w -X "+versionVariable+"="+version, "-o", built, "./cmd/cabinet")
	cmd.Env, cmd.Stderr = append(os.Environ(), "CGO_ENABLED=0", "GOOS="+system, "GOARCH="+arch), os.Stderr
	if err := cmd.Run(); err != nil {
		return nil, err
	}
	files := fstest.MapFS{}
	add := func(name, path string, mode fs.FileMode) {
		data, readErr := os.ReadFile(path)
		files[filepath.ToSlash(name)], err = &fstest.MapFile{Data: data, Mode: mode, ModTime: time.Now()}, errors.Join(err, readErr)
	}
	add(program, built, 0o755)
	for _, pattern := range []string{"LICENSE*", "NOTICE*", "README.md", "docs/*.*", "docs/*/*.*"} {
		paths, _ := filepath.Glob(pattern)
		for _, path := range paths {
			add(path, path, 0o644)
			for dir := filepath.Dir(path); dir != "."; dir = filepath.Dir(dir) {
				files[filepath.ToSlash(dir)] = &fstest.MapFile{Mode: fs.ModeDir | 0o755, ModTime: time.Now()}
			}
		}
	}
	return files, err
}

func packTar(out io.Writer, files fs.FS) error {
	compressed := gzip.NewWriter(out)
	w := tar.NewWriter(compressed)
	return errors.Join(w.AddFS(files), w.Close(), compressed.Close())
}

func packZip(out io.Writer, files fs.FS) error {
	w := zip.NewWriter(out)
	return errors.Join(w.AddFS(files), w.Close())
}
