//go:build unix

package main

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"mime/multipart"
	"net"
	"net/http"
	"net/url"
	"os"
	"strings"
	"time"

	"github.com/cabinet/cabinet/internal/app"
	"github.com/cabinet/cabinet/internal/platform/config"
	"github.com/cabinet/cabinet/internal/text/embed"
	"github.com/cabinet/cabinet/internal/text/search"
)

// A product is a running Cabinet on a fresh workspace.
type product struct {
	*app.App
	url, token string
	vectors    *vectorCache
	lines      map[string]string // the corpus id of each chat message, by its ref
}

func withProduct(ctx context.Context, o options, use func(*product) error) (err error) {
	home, err := os.MkdirTemp("", "cabinet-bench")
	if err != nil {
		return err
	}
	defer os.RemoveAll(home)
	p := &product{token: rand.Text()}
	env := []string{"CABINET_TOKEN=" + p.token}
	if o.postgres != "" {
		address, drop, err := newDatabase(ctx, o.postgres)
		if err != nil {
			return err
		}
		defer drop()
		env = append(env, "DATABASE_URL="+address)
	}
	settings, err := config.Open(home, env)
	if err == nil && o.model != "" {
		err = settings.Set("knowledge.modelDir", o.model)
	}
	if err != nil {
		return err
	}
	if p.App, err = app.Open(ctx, app.Options{Config: settings}); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, p.Close(ctx)) }()
	if err := p.useEmbedder(o); err != nil {
		return err
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	p.url = "http://" + listener.Addr().String()
	if err := p.Start(ctx, listener); err != nil {
		return err
	}
	return use(p)
}

// useEmbedder puts a cache before the built-in embedder, whose model is kept between runs too.
func (p *product) useEmbedder(o options) error {
	if len(o.modes) == 1 && o.modes[0] == string(search.Words) {
		p.Index.Use(func() search.Embedder { return nil })
		return nil
	}
	dir, err := os.UserCacheDir()
	if err != nil {
		return err
	}
	service := embed.New(embed.Options{Settings: p.Settings, CacheDir: dir + "/cabinet", Clock: p.Clock, Log: p.Log})
	p.vectors, err = openCache(service.Current(), o.vectors)
	p.Index.Use(func() search.Embedder { return p.vectors })
	return err
}

func newDatabase(ctx context.Context, server string) (address string, drop func(), err error) {
	parsed, err := url.Parse(server)
	if err != nil {
		return "", nil, err
	}
	admin, err := sql.Open("pgx", server)
	if err != nil {
		return "", nil, err
	}
	name := "cabinet_bench_" + strings.ToLower(rand.Text())
	parsed.Path = "/" + name
	_, err = admin.ExecContext(ctx, "CREATE DATABASE "+name)
	return parsed.String(), func() {
		if _, err := admin.ExecContext(ctx, "DROP DATABASE "+name+" WITH (FORCE)"); errors.Join(err, admin.Close()) != nil {
			fmt.Fprintln(os.Stderr, "the database", name, "is left behind:", err)
		}
	}, err
}

func (p *product) call(ctx context.Context, method, path, contentType string, body io.Reader, reply any) error {
	req, err := http.NewRequestWithContext(ctx, method, p.url+path, body)
	if err != nil {
		return err
	}
	req.Header = http.Header{"Authorization": {"Bearer " + p.token}, "Content-Type": {contentType}}
	resp, err := http.DefaultClient.Do(req)
	if err != nil {
		return err
	}
	defer resp.Body.Close()
	data, err := io.ReadAll(resp.Body)
	if err != nil || resp.StatusCode >= 300 {
		return errors.Join(err, fmt.Errorf("%s %s: %s: %s", method, path, resp.Status, data))
	}
	return json.Unmarshal(data, reply)
}

func (p *product) upload(ctx context.Context, name, text string) error {
	var body bytes.Buffer
	form := multipart.NewWriter(&body)
	file, err := form.CreateFormFile("file", name)
	if err != nil {
		return err
	}
	if _, err := io.WriteString(file, text); errors.Join(err, form.Close()) != nil {
		return err
	}
	return p.call(ctx, http.MethodPost, "/documents", form.FormDataContentType(), &body, new(any))
}

// search returns the corpus ids of the first ten results.
func (p *product) search(ctx context.Context, text string, in search.Kind, mode string) (ids []string, err error) {
	var reply struct{ Results []struct{ Title, Ref string } }
	err = p.call(ctx, http.MethodGet, "/search?"+url.Values{"q": {text}, "k": {"10"}, "in": {string(in)}, "mode": {mode}}.Encode(), "", nil, &reply)
	for _, r := range reply.Results {
		ids = append(ids, cmp.Or(p.lines[r.Ref], r.Ref, strings.TrimSuffix(r.Title, ".txt")))
	}
	return ids, err
}

func (p *product) awaitVectors(ctx context.Context) error {
	for ; ; time.Sleep(time.Second) {
		var health struct{ Embedder search.Status }
		if err := p.call(ctx, http.MethodGet, "/health", "", nil, &health); err != nil {
			return err
		}
		switch health.Embedder.State {
		case search.Ready, search.Off:
			return nil
		case search.Unavailable:
			return errors.New(health.Embedder.Detail)
		}
	}
}
