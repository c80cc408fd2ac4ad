package api

import (
	"mime/multipart"

	"github.com/danielgtaylor/huma/v2"
)

// withFileTypes gives a type to each empty upload. If its sender gave none, Huma would look for one
// in its first bytes and fail, before the reader could call it empty.
func withFileTypes(ctx huma.Context, next func(huma.Context)) { next(typedFiles{ctx}) }

type (
	humaContext = huma.Context // embedded under this name, since it has a method called Context
	typedFiles  struct{ humaContext }
)

func (t typedFiles) Unwrap() huma.Context { return t.humaContext }

func (t typedFiles) GetMultipartForm() (*multipart.Form, error) {
	form, err := t.humaContext.GetMultipartForm()
	if err != nil {
		return form, err
	}
	for _, files := range form.File {
		for _, file := range files {
			if file.Size == 0 {
				file.Header.Set("Content-Type", "application/octet-stream")
			}
		}
	}
	return form, nil
}
