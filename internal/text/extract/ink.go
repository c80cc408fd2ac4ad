package extract

import (
	"bytes"
	"image"
)

// inkOf returns a picture's marks as black on white. Tesseract cannot read a table
// through its rules, and passes over light letters on a dark band, which is how headings are set.
func inkOf(picture *image.Gray) *image.Gray {
	size := picture.Rect.Size()
	ink := image.NewGray(image.Rectangle{Max: size})
	// A rule is longer than any letter, and thinner than any band.
	long, thin := max(20, max(size.X, size.Y)/10), max(2, max(size.X, size.Y)/400)
	row := func(y int) []uint8 { return picture.Pix[min(y, size.Y-1)*picture.Stride:][:size.X] }
	var sample []uint8
	for y := 0; y < size.Y; y += 1 + size.Y/50 {
		sample = append(sample, row(y)...)
	}
	ground := bytes.Repeat([]byte{groundOf(sample)}, size.X)
	for y := range size.Y {
		shades, below, out := row(y), row(y+thin+1), ink.Pix[y*ink.Stride:]
		for x := 0; x < size.X; {
			shade, end := shades[x], evenUntil(shades, x, thin)
			stretch := end-x >= long
			for ; x < end; x++ {
				even := stretch && alike(shades[x], shade)
				if even && alike(below[x], shade) {
					ground[x] = shades[x]
				}
				out[x] = 255
				if !even && !alike(shades[x], ground[x]) {
					out[x] -= contrast(shades[x], ground[x])
				}
			}
		}
	}
	eraseUprights(ink, long, 2*thin)
	return ink
}

func contrast(a, b uint8) uint8 { return max(a, b) - min(a, b) }
func alike(a, b uint8) bool     { return contrast(a, b) <= 32 }

// evenUntil returns where the stretch of one shade ends. It goes on across a thin line now and then.
func evenUntil(shades []uint8, start, thin int) (end int) {
	end = start + 1
	for x, since := end, start; x < len(shades) && x <= end+thin; x++ {
		if !alike(shades[x], shades[start]) {
			continue
		}
		if x > end {
			if end-since < 8*thin {
				break
			}
			since = x
		}
		end = x + 1
	}
	return end
}

// eraseUprights whitens the long vertical lines, which have gaps where others crossed them.
func eraseUprights(ink *image.Gray, long, gap int) {
	size := ink.Rect.Size()
	for x := range size.X {
		first, last, marks := 0, 0, 0
		for y := 0; y <= size.Y+gap; y++ {
			if y < size.Y && !alike(ink.Pix[y*ink.Stride+x], 255) {
				if marks++; marks == 1 {
					first = y
				}
				last = y
			} else if marks > 0 && y > last+gap {
				// The letters of a column stand one under another too, but with more room between them.
				for i := first; i <= last && marks >= long && marks*8 >= (last-first)*7; i++ {
					ink.Pix[i*ink.Stride+x] = 255
				}
				marks = 0
			}
		}
	}
}
