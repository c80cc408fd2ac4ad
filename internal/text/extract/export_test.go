package extract

import "context"

// ReadUnguarded is Read without OCR, and without the guard that turns a parser's panic into a refusal.
func ReadUnguarded(ctx context.Context, name string, data []byte) (Document, error) {
	return New(Options{Tesseract: "absent"}).content(ctx, file{name: name, data: data, room: new(int64(MaxUnpacked))})
}
