//go:build unix

package main

import (
	"cmp"
	"context"
	"crypto/rand"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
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
	"github.com/cabinet/cabinet/test/rig"
)

// A product is a running Cabinet on a fresh workspace.
type product struct {
	*app.App
	client  rig.Client
	vectors *vectorCache
	lines   map[string]string // the corpus id of each chat message, by its ref
}

func withProduct(ctx context.Context, o options, use func(*product) error) (err error) {
	home, err := os.MkdirTemp("", "cabinet-bench")
	if err != nil {
		return err
	}
	defer os.RemoveAll(home)
	p := &product{}
	env := []string{"CABINET_TOKEN=" + rig.Token}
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
	p.client = rig.Client("http://" + listener.Addr().String())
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

func (p *product) get(ctx context.Context, path string, into any) error {
	reply, err := p.client.Do(ctx, http.MethodGet, path, "", nil)
	if err = failure(path, reply, err); err != nil {
		return err
	}
	return json.Unmarshal(reply.Body, into)
}

func (p *product) upload(ctx context.Context, name, text string) error {
	reply, err := p.client.Upload(ctx, name, []byte(text))
	return failure(name, reply, err)
}

func failure(what string, reply rig.Reply, err error) error {
	if err == nil && reply.Status != http.StatusOK {
		return fmt.Errorf("%s: status %d: %s", what, reply.Status, reply.Body)
	}
	return err
}

// search returns the corpus ids of the first ten results.
func (p *product) search(ctx context.Context, text string, in search.Kind, mode string) (ids []string, err error) {
	var reply struct{ Results []struct{ Title, Ref string } }
	err = p.get(ctx, "/search?"+url.Values{"q": {text}, "k": {"10"}, "in": {string(in)}, "mode": {mode}}.Encode(), &reply)
	for _, r := range reply.Results {
		ids = append(ids, cmp.Or(p.lines[r.Ref], r.Ref, strings.TrimSuffix(r.Title, ".txt")))
	}
	return ids, err
}

func (p *product) awaitVectors(ctx context.Context) error {
	for ; ; time.Sleep(time.Second) {
		var health struct{ Embedder search.Status }
		if err := p.get(ctx, "/health", &health); err != nil {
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
