package picture

import (
	"bytes"
	"errors"
	"image"
	"image/jpeg"
	"image/png"
	"slices"
	"testing"

	"github.com/cabinet/cabinet/internal/platform/fault"
)

func screenshot(width, height int) []byte {
	var data bytes.Buffer
	_ = png.Encode(&data, image.NewGray(image.Rect(0, 0, width, height)))
	return data.Bytes()
}

// sidewaysPhoto is a JPEG whose metadata says to turn it a quarter.
func sidewaysPhoto(width, height int) []byte {
	var data bytes.Buffer
	_ = jpeg.Encode(&data, image.NewGray(image.Rect(0, 0, width, height)), nil)
	const exif = "\xff\xe1\x00\x22Exif\x00\x00MM\x00\x2a\x00\x00\x00\x08\x00\x01" +
		"\x01\x12\x00\x03\x00\x00\x00\x01\x00\x06\x00\x00\x00\x00\x00\x00"
	return slices.Insert(data.Bytes(), 2, []byte(exif)...)
}

func TestALargePictureIsScaled(t *testing.T) {
	for name, tt := range map[string]struct {
		data          []byte
		width, height int
		kind          string
	}{
		"small":           {screenshot(2000, 10), 2000, 10, "image/png"},
		"long screenshot": {screenshot(90, 9000), 20, 2000, "image/png"},
		"a sliver":        {screenshot(9000, 1), 2000, 1, "image/png"},
		"photo":           {sidewaysPhoto(4000, 40), 20, 2000, "image/jpeg"},
	} {
		block, err := ForModel(t.Context(), name, tt.data)
		got, _, _ := image.DecodeConfig(bytes.NewReader(block.Data))
		if err != nil || got.Width != tt.width || got.Height != tt.height || block.MediaType != tt.kind {
			t.Errorf("%s: %d by %d %s, error %v", name, got.Width, got.Height, block.MediaType, err)
		}
	}
}

func TestALargeDamagedPictureIsNamed(t *testing.T) {
	if _, err := ForModel(t.Context(), "cut.png", screenshot(9000, 90)[:60]); !errors.Is(err, fault.ErrInvalid) {
		t.Errorf("error %v", err)
	}
}
