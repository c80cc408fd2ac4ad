package confidentiality

import (
	"encoding/json"
	"fmt"
	"html"
	"io"
	"maps"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/cabinet/cabinet/internal/app/apptest"
)

// A sweep is every address that can be read. It learns them from the server, so it needs no list.
type sweep struct {
	*world
	addresses map[string]bool // that have been read, and whether to read them again
	linked    []string
	shown     map[string]bool   // a reader's name and the word that its own route gave them
	names     map[string][]name // by the route and the field that gave them
	covered   map[string]bool
	links     map[string]int // by their shape
	streams   []func()
}

// A name is the id, or the like, of something that holds a marker, and who was shown it.
type name struct {
	value string
	known *reader
}

var (
	parameter = regexp.MustCompile(`\{[^}]*\}`)
	naming    = regexp.MustCompile(`^(?:id|.*_id|.*name|slug|key)$`)
	link      = regexp.MustCompile(`(?:href|src|data-[a-z-]+)="(/[^"#]*)`)
)

// routes returns the GET routes of the OpenAPI document and all others that are mounted, each with the queries to try.
func (w *world) routes() map[string][]string {
	const words = "about saw"
	routes := map[string][]string{}
	for _, pattern := range w.App.API.Mounted {
		if method, path, limited := strings.Cut(strings.ReplaceAll(pattern, "{$}", ""), " "); !limited {
			routes[method] = []string{""}
		} else if method == http.MethodGet {
			routes[path] = []string{""}
			if !strings.Contains(path, "{") {
				routes[path] = []string{"", "?q=about", "?q=saw"}
			}
		}
	}
	var document struct {
		Paths map[string]struct {
			Get *struct {
				Parameters []struct {
					Name, In string
					Required bool
					Schema   struct{ Enum []any }
				}
			}
		}
	}
	w.Get("/openapi.json").Into(&document)
	for path, item := range document.Paths {
		if item.Get == nil {
			continue
		}
		base, queries := url.Values{}, []string{""}
		for _, p := range item.Get.Parameters {
			if p.In == "query" && (p.Required || p.Name == "q") {
				base.Set(p.Name, words)
			} else if p.In == "path" && p.Schema.Enum != nil {
				path = strings.Replace(path, "{"+p.Name+"}", fmt.Sprint(p.Schema.Enum[0]), 1)
			}
		}
		if len(base) > 0 {
			queries = append(queries, "?"+base.Encode())
		}
		for _, p := range item.Get.Parameters {
			for _, choice := range p.Schema.Enum {
				query := maps.Clone(base)
				query.Set(p.Name, fmt.Sprint(choice))
				queries = append(queries, "?"+query.Encode())
			}
		}
		routes[path] = queries
	}
	for _, m := range w.markers {
		routes["/search"] = append(routes["/search"], "?q="+m.topic)
	}
	return routes
}

// discover reads the routes without parameters, and fills the others with the names that it has met.
func (w *world) discover() *sweep {
	s := &sweep{world: w, addresses: map[string]bool{}, shown: map[string]bool{}, names: map[string][]name{}, covered: map[string]bool{}, links: map[string]int{}}
	routes, tried := w.routes(), map[string]bool{}
	read := func(route, path string) {
		for _, query := range routes[route] {
			if _, done := s.addresses[path+query]; !done {
				s.visit(path+query, func(r *reader, body string) { s.learn(r, route, body) })
				s.addresses[path+query] = s.addresses[path+query] || route == path
			}
		}
	}
	order := slices.Sorted(maps.Keys(routes))
	for _, route := range order {
		if !strings.Contains(route, "{") {
			read(route, route)
		}
	}
	for range 2 { // a message's id, or a source's, is known only once its conversation has been read
		for _, route := range order {
			fill := func(n name) string { return parameter.ReplaceAllLiteralString(route, url.PathEscape(n.value)) }
			for _, field := range slices.Sorted(maps.Keys(s.names)) {
				names := s.names[field]
				if !strings.Contains(route, "{") || tried[route+field] {
					continue
				}
				tried[route+field] = true
				probe := fill(names[0])
				if fits, known := tried[probe]; !known {
					status, _ := s.get(names[0].known, probe)
					tried[probe] = status == http.StatusOK
				} else if !fits {
					continue
				}
				for _, n := range names {
					if tried[probe] {
						read(route, fill(n))
					}
				}
			}
		}
	}
	for _, address := range s.linked {
		if _, done := s.addresses[address]; !done {
			s.visit(address, func(*reader, string) {})
		}
	}
	s.checkShown()
	w.t.Logf("%d routes, %d addresses, %d markers", len(routes), len(s.addresses), len(w.markers))
	return s
}

// learn keeps a few of a page's links of each shape, and enough names from JSON to lead to each marker in it.
func (s *sweep) learn(r *reader, route, body string) {
	const linksOfAShape = 3
	for _, m := range link.FindAllStringSubmatch(body, -1) {
		address := html.UnescapeString(m[1])
		shape := strings.Map(withoutDigits, address[:strings.LastIndexAny(address, "/=")])
		if s.links[shape] < linksOfAShape && !slices.Contains(s.linked, address) {
			s.linked = append(s.linked, address)
			s.links[shape]++
		}
	}
	var value any
	if json.Unmarshal([]byte(body), &value) == nil {
		s.walk(r, route, value)
	}
}

func (s *sweep) walk(r *reader, route string, value any) {
	if list, ok := value.([]any); ok {
		for _, item := range list {
			s.walk(r, route, item)
		}
	}
	object, ok := value.(apptest.Object)
	if !ok {
		return
	}
	held := markersIn(fmt.Sprint(object))
	if filename, ok := object["filename"].(string); ok && route == "/documents" {
		held = append(held, filename) // a list shows nothing of a document's text
	}
	for _, key := range slices.Sorted(maps.Keys(object)) {
		switch object[key].(type) {
		case string, float64:
			field, text := route+" "+key, fmt.Sprint(object[key])
			news := route == "/sessions" && !s.covered[field+text] || len(s.names[field]) == 0 && !s.covered[key]
			for _, word := range held {
				news, s.covered[field+word] = news || !s.covered[field+word], true
			}
			if news && text != "" && naming.MatchString(key) {
				s.names[field], s.covered[field+text], s.covered[key] = append(s.names[field], name{text, r}), true, true
			}
		default:
			s.walk(r, route, object[key])
		}
	}
}

// get reads an address and checks the response. A stream stays open, and is checked when it is closed.
func (s *sweep) get(r *reader, address string) (status int, body string) {
	resp, barred := r.client.Open(http.MethodGet, address, nil), s.barred(r)
	all := make(chan string, 1)
	go func() {
		data, _ := io.ReadAll(resp.Body) // a stream ends by being closed
		all <- fmt.Sprint(resp.Header, "\n\n", string(data))
	}()
	finish := func() string {
		text := <-all
		_ = resp.Body.Close()
		s.check(r, barred, address, text)
		_, body, _ := strings.Cut(text, "\n\n")
		return body
	}
	if resp.StatusCode >= http.StatusInternalServerError && resp.StatusCode != http.StatusServiceUnavailable {
		s.t.Errorf("%s got %s from %s", r.name, resp.Status, address)
	}
	if !strings.HasPrefix(resp.Header.Get("Content-Type"), "text/event-stream") {
		return resp.StatusCode, finish()
	}
	s.streams = append(s.streams, func() {
		_ = resp.Body.Close()
		finish()
	})
	return resp.StatusCode, ""
}

func (s *sweep) closeStreams() {
	for _, finish := range s.streams {
		finish()
	}
}

// visit reads an address as every person.
func (s *sweep) visit(address string, then func(r *reader, body string)) {
	marked := false
	for _, r := range s.readers {
		if r.room {
			continue
		}
		open := len(s.streams)
		_, body := s.get(r, address)
		then(r, body)
		found := markersIn(body)
		marked = marked || len(found) > 0 || len(s.streams) > open
		for _, m := range s.markers {
			if strings.HasPrefix(address, m.home) && slices.Contains(found, m.word) {
				s.shown[r.name+m.word] = true
			}
		}
	}
	s.addresses[address] = marked
}

// again reads the routes without parameters, the streams, and every address that showed a marker.
func (s *sweep) again() {
	clear(s.shown)
	for _, address := range slices.Sorted(maps.Keys(s.addresses)) {
		if s.addresses[address] {
			s.visit(address, func(*reader, string) {})
		}
	}
	s.checkShown()
}

func (s *sweep) checkShown() {
	for _, r := range s.readers {
		for _, m := range s.markers {
			if !r.room && m.home != "" && m.allows(r) && !s.shown[r.name+m.word] {
				s.t.Errorf("%s did not get %s from %s", r.name, m, m.home)
			}
		}
	}
}
