package rig

import (
	"bytes"
	"context"
	"errors"
	"io"
	"mime/multipart"
	"net/http"
	"time"
)

// The largest files need minutes, and a benchmark holds many conversations at once.
var client = &http.Client{Timeout: 10 * time.Minute, Transport: &http.Transport{MaxIdleConnsPerHost: 64}}

// A Client is the address of a server whose owner has Token.
type Client string

// A Reply is a whole response.
type Reply struct {
	Status int
	Body   []byte
}

// Do sends a request as the owner. Any status is a reply, not an error.
func (c Client) Do(ctx context.Context, method, path, contentType string, body []byte) (Reply, error) {
	req, err := http.NewRequestWithContext(ctx, method, string(c)+path, bytes.NewReader(body))
	if err != nil {
		return Reply{}, err
	}
	req.Header = http.Header{"Authorization": {"Bearer " + Token}, "Content-Type": {contentType}}
	resp, err := client.Do(req)
	if err != nil {
		return Reply{}, err
	}
	defer resp.Body.Close()
	data, err := io.ReadAll(resp.Body)
	return Reply{resp.StatusCode, data}, err
}

// Upload sends a document.
func (c Client) Upload(ctx context.Context, name string, data []byte) (Reply, error) {
	var body bytes.Buffer
	form := multipart.NewWriter(&body)
	file, err := form.CreateFormFile("file", name)
	if err == nil {
		_, err = file.Write(data)
	}
	if err = errors.Join(err, form.Close()); err != nil {
		return Reply{}, err
	}
	return c.Do(ctx, http.MethodPost, "/documents", form.FormDataContentType(), body.Bytes())
}
