package embed

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"time"
)

// repository is the built-in model's name on the hub. Its licence is Apache-2.0.
const repository = "sentence-transformers/all-MiniLM-L6-v2"

// downloadTime is long, because a hub or its mirror may be silent for minutes before it begins.
const downloadTime = 30 * time.Minute

// A file is a part of the model. Nothing with another digest is kept.
type file struct {
	name   string
	size   int64
	sha256 string
}

func publishedFiles() []file {
	return []file{
		{"config.json", 612, "953f9c0d463486b10a6871cc2fd59f223b2c70184f49815e7efbcab5d8908b41"},
		{"vocab.txt", 231_508, "07eced375cec144d27c900241f3e339478dec958f92fddbc551f295c992038a3"},
		{"model.safetensors", 90_868_376, "53aa51172d142c89d9012cce15ae4d6cc0ca6895895114379cacb4fab128d9db"},
	}
}

func present(dir string, files []file) bool {
	return !slices.ContainsFunc(files, func(f file) bool {
		_, err := os.Stat(filepath.Join(dir, f.name))
		return err != nil
	})
}

// ensure fetches the file into dir, unless a sound copy is there.
func (f file) ensure(ctx context.Context, hub, dir string) error {
	path := filepath.Join(dir, f.name)
	if old, err := os.Open(path); err == nil {
		err = f.copy(io.Discard, old)
		old.Close()
		if err == nil {
			return nil
		}
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	// A download that was killed leaves its part behind.
	parts, _ := filepath.Glob(path + ".*.part") // a pattern that cannot match only leaves them there
	for _, part := range parts {
		if info, err := os.Stat(part); err == nil && time.Since(info.ModTime()) > downloadTime {
			os.Remove(part)
		}
	}
	part, err := os.CreateTemp(dir, f.name+".*.part")
	if err != nil {
		return err
	}
	defer os.Remove(part.Name())
	if err := errors.Join(f.download(ctx, hub, part), part.Close()); err != nil {
		return fmt.Errorf("%s: %w", f.name, err)
	}
	return os.Rename(part.Name(), path)
}

func (f file) download(ctx context.Context, hub string, to io.Writer) error {
	ctx, cancel := context.WithTimeout(ctx, downloadTime)
	defer cancel()
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, hub+"/"+repository+"/resolve/main/"+f.name, nil)
	if err != nil {
		return err
	}
	resp, err := http.DefaultClient.Do(req)
	if cause, ok := errors.AsType[*url.Error](err); ok {
		return cause.Err // without the address, which may be signed
	} else if err != nil {
		return err
	}
	defer resp.Body.Close()
	if resp.StatusCode != http.StatusOK {
		return fmt.Errorf("the hub answered %s", resp.Status)
	}
	return f.copy(to, resp.Body)
}

func (f file) copy(to io.Writer, from io.Reader) error {
	sum := sha256.New()
	if _, err := io.Copy(io.MultiWriter(to, sum), io.LimitReader(from, f.size+1)); err != nil {
		return err
	}
	if hex.EncodeToString(sum.Sum(nil)) != f.sha256 {
		return errors.New("its checksum is not the published one")
	}
	return nil
}
