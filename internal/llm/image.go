package llm

import (
	"bytes"
	"image"
	_ "image/gif" // the formats that every provider takes
	_ "image/jpeg"
	_ "image/png"
	"slices"

	_ "golang.org/x/image/webp"
)

// The tightest limits on pictures among the providers.
const (
	// MaxImageSide is the size in pixels up to which a picture may be in a request with any number of others.
	MaxImageSide = 2000

	maxLoneImageSide = 8000 // in a request with no more than fewImages
	fewImages        = 20
	maxImages        = 100
	maxImageBytes    = 7_500_000  // 10 MB once encoded
	maxImagesBytes   = 18_000_000 // 24 MB once encoded, of a request's 32
)

// fitImages replaces with a note each picture that would have the request refused.
// Where there are too many, the newest stay.
func fitImages(messages []Message, m Model) {
	var shown []*Block
	size := 0
	for _, message := range slices.Backward(messages) {
		for i := range slices.Backward(message.Blocks) {
			block := &message.Blocks[i]
			if block.Type != ImageBlock {
				continue
			}
			why := whyUnfit(*block, m)
			if why == "" && (len(shown) == maxImages || size+len(block.Data) > maxImagesBytes) {
				why = "the conversation holds too many"
			}
			if why != "" {
				*block = leftOut(why)
				continue
			}
			shown = append(shown, block)
			size += len(block.Data)
		}
	}
	if len(shown) <= fewImages {
		return
	}
	for _, block := range shown {
		if longerSide(block.Data) > MaxImageSide {
			*block = leftOut("it is too large to be shown among so many")
		}
	}
}

func whyUnfit(block Block, m Model) string {
	switch {
	case !m.Images:
		return "this model cannot see images"
	case !slices.Contains([]string{"image/jpeg", "image/png", "image/gif", "image/webp"}, block.MediaType):
		return "only JPEG, PNG, GIF and WebP can be shown"
	case len(block.Data) > maxImageBytes:
		return "it is over 7.5 MB"
	case longerSide(block.Data) > maxLoneImageSide:
		return "it is over 8,000 pixels long"
	default:
		return ""
	}
}

// longerSide reads a picture's size from its header. It is 0 if that cannot be read.
func longerSide(data []byte) int {
	header, _, _ := image.DecodeConfig(bytes.NewReader(data))
	return max(header.Width, header.Height)
}

func leftOut(why string) Block {
	return Block{Type: TextBlock, Text: "[An image was left out here, because " + why + ". Tell the user so.]"}
}
