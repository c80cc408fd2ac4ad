//go:build unix

package main

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"io/fs"
	"math/rand/v2"
	"os"
	"sync/atomic"

	"github.com/cabinet/cabinet/internal/text/search"
)

const dimensions = 384

// A record is one entry of the file of vectors.
type record struct {
	Digest [sha256.Size]byte
	Vector [dimensions]float32
}

// A vectorCache embeds each passage once, since the largest set takes half an hour of one core.
type vectorCache struct {
	search.Embedder
	path   string
	known  map[[sha256.Size]byte][]float32
	random atomic.Bool // passages get random vectors, which are as slow to search as real ones
}

func openCache(embedder search.Embedder, path string) (*vectorCache, error) {
	c := &vectorCache{Embedder: embedder, path: path, known: map[[sha256.Size]byte][]float32{}}
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return c, nil
	}
	records := make([]record, len(data)/binary.Size(record{}))
	err = errors.Join(err, binary.Read(bytes.NewReader(data), binary.LittleEndian, records))
	for i := range records {
		c.known[records[i].Digest] = records[i].Vector[:]
	}
	return c, err
}

func (c *vectorCache) Embed(ctx context.Context, texts []string) ([][]float32, error) {
	vectors := make([][]float32, len(texts))
	for i, text := range texts {
		digest := sha256.Sum256([]byte(text))
		if c.random.Load() {
			for range dimensions {
				vectors[i] = append(vectors[i], rand.Float32()-0.5)
			}
		} else if vectors[i] = c.known[digest]; vectors[i] == nil {
			fresh, err := c.Embedder.Embed(ctx, texts[i:i+1])
			if err != nil {
				return nil, err
			}
			vectors[i] = fresh[0]
			if err := c.keep(record{digest, [dimensions]float32(fresh[0])}); err != nil {
				return nil, err
			}
		}
	}
	return vectors, nil
}

func (c *vectorCache) keep(r record) error {
	if c.path == "" {
		return nil
	}
	file, err := os.OpenFile(c.path, os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600)
	if err != nil {
		return err
	}
	return errors.Join(binary.Write(file, binary.LittleEndian, r), file.Close())
}
