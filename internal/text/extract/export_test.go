package extract

import "context"

// ReadUnguarded is Read without OCR, and without the guard that turns a parser's panic into a refusal.
func ReadUnguarded(ctx context.Context, name string, data []byte) (Document, error) {
	r := New(Options{Tesseract: "absent"})
	l, err := r.admit(ctx)
	if err != nil {
		return Document{}, err
	}
	return r.content(ctx, file{name: name, data: data, load: l})
}
