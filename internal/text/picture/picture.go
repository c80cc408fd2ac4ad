// Package picture makes a user's picture small enough for any model to take.
package picture

import (
	"bytes"
	"context"
	"image"
	"image/color"
	"net/http"
	"slices"

	"github.com/disintegration/imaging"
	_ "golang.org/x/image/webp" // imaging registers the other formats

	"github.com/cabinet/cabinet/internal/llm"
	"github.com/cabinet/cabinet/internal/platform/apart"
	"github.com/cabinet/cabinet/internal/platform/fault"
)

const (
	maxBytes  = 3_750_000  // 5 MB once encoded, which every provider takes
	maxPixels = 65_000_000 // a phone's largest photo has 50 million
)

// scaleJob runs apart, because a small file can decode to a great deal of memory.
var scaleJob = &apart.Job[[]byte, []byte]{Name: "picture", Memory: 768 << 20, Work: scale}

// scaling lets one picture be decoded at a time.
var scaling = make(chan struct{}, 1)

// RunHelper does a helper's work and exits, if this process was started as one. Call it first in main.
func RunHelper() { scaleJob.Serve() }

// Is reports whether a file is a picture of a format that models read.
func Is(data []byte) bool {
	return slices.Contains([]string{"image/png", "image/jpeg", "image/gif", "image/webp"}, http.DetectContentType(data))
}

// ForModel returns a picture as a block of a prompt, scaled down if it is too large.
func ForModel(ctx context.Context, name string, data []byte) (llm.Block, error) {
	header, _, _ := image.DecodeConfig(bytes.NewReader(data)) // the model may still read what we cannot
	if header.Width*header.Height > maxPixels {
		return llm.Block{}, fault.TooLarge("%s has over %d million pixels, so it was not looked at. Send a smaller copy.",
			name, maxPixels/1_000_000)
	}
	if max(header.Width, header.Height) > llm.MaxImageSide || len(data) > maxBytes {
		select {
		case scaling <- struct{}{}:
			defer func() { <-scaling }()
		case <-ctx.Done():
			return llm.Block{}, ctx.Err()
		}
		var err error
		data, err = scaleJob.Run(ctx, data)
		if err != nil {
			return llm.Block{}, fault.Invalid("%s is damaged or too large to look at. Send a smaller copy.", name)
		}
	}
	return llm.Block{Type: llm.ImageBlock, MediaType: http.DetectContentType(data), Data: data}, nil
}

// scale keeps a screenshot's text sharp in PNG where that fits, and otherwise gives JPEG.
func scale(_ context.Context, data []byte, send func([]byte)) error {
	// A photo's orientation is in its metadata, which the copy will lack.
	full, err := imaging.Decode(bytes.NewReader(data), imaging.AutoOrientation(true))
	if err != nil {
		return err
	}
	small := imaging.Fit(full, llm.MaxImageSide, llm.MaxImageSide, imaging.CatmullRom)
	var out bytes.Buffer
	if http.DetectContentType(data) != "image/jpeg" {
		if err := imaging.Encode(&out, small, imaging.PNG); err != nil {
			return err
		}
	}
	if out.Len() == 0 || out.Len() > maxBytes {
		out.Reset()
		paper := imaging.New(small.Rect.Dx(), small.Rect.Dy(), color.White) // JPEG would show transparency as black
		if err := imaging.Encode(&out, imaging.Overlay(paper, small, image.Point{}, 1), imaging.JPEG, imaging.JPEGQuality(85)); err != nil {
			return err
		}
	}
	send(out.Bytes())
	return nil
}
