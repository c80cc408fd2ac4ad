package web

import (
	"crypto/sha256"
	"embed"
	"encoding/hex"
	"io/fs"
	"net/http"
	"path"
	"sync"
)

//go:embed assets/*.css assets/*.js assets/*.svg
var assetFiles embed.FS

// assets serves the scripts, the icon, and every .css file in the order of their names as one stylesheet.
// The address holds a digest of them all, so browsers may keep them for good.
type assets struct {
	load func() (files map[string][]byte, version string)
}

func newAssets() *assets {
	return &assets{sync.OnceValues(func() (map[string][]byte, string) {
		files, digest := map[string][]byte{}, sha256.New()
		entries, _ := fs.ReadDir(assetFiles, "assets") // embedded files are always there
		for _, entry := range entries {
			name := entry.Name()
			content, _ := assetFiles.ReadFile("assets/" + name)
			if path.Ext(name) == ".css" {
				name = "app.css"
			}
			files[name] = append(files[name], content...)
			digest.Write(content)
		}
		return files, hex.EncodeToString(digest.Sum(nil)[:5])
	})}
}

func (a *assets) base() string {
	_, version := a.load()
	return "/app/assets/" + version + "/"
}

func (a *assets) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	files, version := a.load()
	content, ok := files[r.PathValue("name")]
	if !ok {
		http.NotFound(w, r)
		return
	}
	if r.PathValue("version") == version {
		w.Header().Set("Cache-Control", "public, max-age=31536000, immutable")
	}
	types := map[string]string{".css": "text/css; charset=utf-8", ".js": "text/javascript; charset=utf-8", ".svg": "image/svg+xml"}
	w.Header().Set("Content-Type", types[path.Ext(r.PathValue("name"))])
	_, _ = w.Write(content) // the viewer has gone
}
