package extract

import (
	"bytes"
	"errors"
	"fmt"
	"image"
	"image/draw"
	_ "image/gif" // the formats that Office files keep pictures in
	_ "image/jpeg"
	_ "image/png"

	_ "golang.org/x/image/bmp"
	scale "golang.org/x/image/draw"
	_ "golang.org/x/image/tiff"
)

const (
	// maxPixels is a page scanned at 500 dpi, and bounds the memory of decoding a picture.
	maxPixels = 25_000_000
	// glancePixels is about the longer side at which a picture is judged before OCR.
	glancePixels = 1000
)

// looksPrinted tells a picture of text or a table from a photograph, at a small part of the cost of OCR.
// Wherever print is not plain, it is thin marks on an even ground. In doubt, it is print.
func looksPrinted(picture *image.Gray) bool {
	const side = 24
	size := picture.Rect.Size()
	step := max(1, max(size.X, size.Y)/glancePixels)
	printed, shaded := 0, 0
	var tile [side * side]uint8
	for top := 0; top+side*step <= size.Y; top += side * step {
		for left := 0; left+side*step <= size.X; left += side * step {
			for i := range tile {
				tile[i] = picture.Pix[(top+i/side*step)*picture.Stride+left+i%side*step]
			}
			ground, even, marked, edges, inked := groundOf(tile[:]), 0, 0, 0, false
			for _, shade := range tile {
				off := contrast(shade, ground)
				if off <= 16 {
					even++
				} else if off > 56 {
					marked++
				}
				if inked != (off > 56) {
					inked, edges = !inked, edges+1
				}
			}
			switch {
			case even*10 >= len(tile)*9 && marked*40 < len(tile):
			case even*2 >= len(tile) && marked*3 >= len(tile)-even && edges*4 >= marked:
				printed++
			default:
				shaded++
			}
		}
	}
	return printed >= 6 && printed*5 >= shaded*2
}

// groundOf returns the commonest shade.
func groundOf(shades []uint8) uint8 {
	var counts, sums [16]int
	best := uint8(0)
	for _, shade := range shades {
		counts[shade/16]++
		sums[shade/16] += int(shade)
		if counts[shade/16] > counts[best] {
			best = shade / 16
		}
	}
	return uint8(sums[best] / counts[best])
}

var errPictureForm = errors.New("the picture's format or size is not one that is read")

// greyOf decodes a picture as it shows on white paper. It tells weigh of the memory that this will take.
func greyOf(data []byte, weigh func(bytes int64) error) (*image.Gray, error) {
	size, _, err := image.DecodeConfig(bytes.NewReader(data))
	pixels := int64(size.Width) * int64(size.Height)
	if err != nil || pixels > maxPixels {
		return nil, errPictureForm
	}
	if pixels > largeRead {
		if err := weigh(pixels); err != nil {
			return nil, err
		}
	}
	decoded, _, err := image.Decode(bytes.NewReader(data))
	if err != nil {
		return nil, errPictureForm
	}
	switch picture := decoded.(type) {
	case *image.Gray:
		return picture, nil
	case *image.YCbCr:
		return &image.Gray{Pix: picture.Y, Stride: picture.YStride, Rect: picture.Rect}, nil
	}
	bounds := decoded.Bounds()
	grey, line := image.NewGray(bounds), image.NewRGBA(image.Rect(0, 0, bounds.Dx(), 1))
	for y := range bounds.Dy() {
		draw.Draw(line, line.Rect, decoded, bounds.Min.Add(image.Pt(0, y)), draw.Src)
		for x := range bounds.Dx() {
			p := line.Pix[4*x:]
			grey.Pix[y*grey.Stride+x] = uint8((77*int(p[0])+150*int(p[1])+29*int(p[2]))>>8) + 255 - p[3]
		}
	}
	return grey, nil
}

// enlarged brings a screenshot's letters to a size that tesseract reads well.
func enlarged(picture *image.Gray) *image.Gray {
	size := picture.Rect.Size()
	times := min(3, scanPixels*2/3/max(size.X, size.Y, 1))
	if times < 2 {
		return picture
	}
	larger := image.NewRGBA(image.Rectangle{Max: size.Mul(times)})
	scale.BiLinear.Scale(larger, larger.Rect, picture, picture.Rect, draw.Src, nil)
	grey := image.NewGray(larger.Rect)
	for i := range grey.Pix {
		grey.Pix[i] = larger.Pix[4*i]
	}
	return grey
}

// pgm writes a picture in the plainest format that tesseract takes.
func pgm(picture *image.Gray) []byte {
	width, height := picture.Rect.Dx(), picture.Rect.Dy()
	data := fmt.Appendf(make([]byte, 0, width*height+32), "P5 %d %d 255\n", width, height)
	for y := range height {
		data = append(data, picture.Pix[y*picture.Stride:][:width]...)
	}
	return data
}
