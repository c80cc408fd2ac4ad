package api

import (
	"context"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"time"
	"unicode/utf8"

	"github.com/danielgtaylor/huma/v2"

	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/platform/audit"
	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/store/people"
)

// MaxJSON is the largest JSON body.
const MaxJSON = 2 << 20

// formOverhead is the room for what a multipart body holds besides its files.
const formOverhead = 1 << 20

// None is the input of a route that takes nothing.
type None struct{}

// An IDPath names something by its number in a route.
type IDPath struct {
	ID int64 `path:"id"`
}

// A KeyPath names something by a textual id in a route.
type KeyPath struct {
	ID string `path:"id"`
}

// A NamePath names something by its name in a route.
type NamePath struct {
	Name string `path:"name"`
}

// An Option changes a route. Without any, it is for every colleague and answers 200.
type Option func(*route)

type route struct {
	op         huma.Operation
	level      access.Level
	owner      bool
	public     bool
	limit      int64
	adminToken bool
}

// ForAnyone opens a route to contacts too.
func ForAnyone(r *route) { r.level = access.LevelNone }

// ForLeadership keeps a route from the rest of the team.
func ForLeadership(r *route) { r.level = access.LevelLeadership }

// ForOwner keeps a route from everyone but the owner.
func ForOwner(r *route) { r.owner = true }

// Public lets a request without a token through, as the zero Person.
func Public(r *route) { r.public = true }

// orAdminToken lets gateway.adminToken stand for the owner.
func orAdminToken(r *route) { r.adminToken = true }

// Status sets the status of success.
func Status(code int) Option { return func(r *route) { r.op.DefaultStatus = code } }

// Upload lets a multipart body carry files of so many MiB in all.
func Upload(mib int64) Option {
	return func(r *route) { r.limit, r.op.MaxBodyBytes = mib<<20, mib<<20+formOverhead }
}

// Describe edits the route's entry in the OpenAPI document.
func Describe(edit func(*huma.Operation)) Option { return func(r *route) { edit(&r.op) } }

// Route adds a route such as "GET /sessions/{id}" whose result is sent as JSON. The
// input I is a huma input: fields with path or query tags, and a Body or a RawBody.
func Route[I, O any](s *Server, pattern, summary string, handle func(context.Context, people.Person, *I) (O, error), opts ...Option) {
	Raw(s, pattern, summary, func(ctx context.Context, by people.Person, in *I) (*struct{ Body O }, error) {
		body, err := handle(ctx, by, in)
		return &struct{ Body O }{body}, err
	}, opts...)
}

// Action adds a route that answers 204.
func Action[I any](s *Server, pattern, summary string, handle func(context.Context, people.Person, *I) error, opts ...Option) {
	Raw(s, pattern, summary, func(ctx context.Context, by people.Person, in *I) (*struct{}, error) { return nil, handle(ctx, by, in) }, opts...)
}

type personKey struct{}

// Raw adds a route whose result is a huma output, with headers or bytes of its own.
func Raw[I, O any](s *Server, pattern, summary string, handle func(context.Context, people.Person, *I) (*O, error), opts ...Option) {
	method, at, _ := strings.Cut(pattern, " ")
	r := &route{level: access.LevelTeam, op: huma.Operation{
		Method: method, Path: at, Summary: summary, MaxBodyBytes: MaxJSON,
		BodyReadTimeout: -1, // a read deadline would also end the stream that follows
	}}
	for _, opt := range opts {
		opt(r)
	}
	register := func(api huma.API) {
		op := r.op
		op.OperationID, op.Tags = huma.GenerateOperationID(method, at, new(struct{})), []string{strings.Split(at, "/")[1]}
		if !r.public {
			op.Security = []map[string][]string{{"bearer": {}}, {"apiKey": {}}}
		}
		huma.Register(api, op, func(ctx context.Context, in *I) (*O, error) {
			out, err := handle(ctx, ctx.Value(personKey{}).(people.Person), in)
			if err != nil {
				return nil, s.Problem(err)
			}
			return out, nil
		})
	}
	s.routes = append(s.routes, register)
	s.Families[strings.Split(at, "/")[1]]++
	// Deriving every route's schemas would take longer than all the rest of start-up.
	handler := sync.OnceValue(func() http.Handler {
		mux := http.NewServeMux()
		register(s.newAPI(mux))
		return mux
	})
	s.mux.HandleFunc(pattern, func(w http.ResponseWriter, req *http.Request) {
		by, err := s.admit(r, w, req)
		if err != nil {
			s.Fail(w, err)
			return
		}
		by.ThroughModel = req.URL.Query().Get("reader") == "model"
		ctx := context.WithValue(req.Context(), personKey{}, by)
		if by.ActedBy != "" {
			ctx = audit.Acting(ctx, by.ActedBy, by.Name)
		}
		req = req.WithContext(ctx)
		handler().ServeHTTP(w, req)
		if req.MultipartForm != nil {
			_ = req.MultipartForm.RemoveAll() // the system clears its temporary folder in the end
		}
	})
}

// admit decides, before the body is read, whether the caller may use the route.
func (s *Server) admit(r *route, w http.ResponseWriter, req *http.Request) (people.Person, error) {
	by, err := s.identifyFor(r, req)
	query, _ := url.QueryUnescape(req.URL.RawQuery)
	switch {
	case err != nil && r.public:
		return people.Person{}, nil
	case err != nil || r.public:
		return by, err
	case r.owner && by.Role != access.RoleOwner:
		return by, fault.Forbidden("Only the owner may do this.")
	case by.Clearance().Level < r.level && r.level == access.LevelLeadership:
		return by, fault.Forbidden("This is for leadership.")
	case by.Clearance().Level < r.level:
		return by, fault.Forbidden("This is for the company's own people.")
	case strings.Contains(req.URL.Path+query, "\x00") || !utf8.ValidString(req.URL.Path+query):
		return by, fault.Invalid("The address holds characters that are not text.")
	case r.limit > 0 && req.ContentLength > r.limit+formOverhead:
		return by, fault.TooLarge("An upload may have at most %d MiB. Split the file, or save it without its pictures.", r.limit>>20)
	}
	req.Body = http.MaxBytesReader(w, req.Body, max(r.limit, MaxJSON)+formOverhead)
	return by, nil
}

// Timestamp writes a time as the API does.
func Timestamp(t time.Time) string { return t.UTC().Format("2006-01-02T15:04:05.000000+00:00") }

// timeOrNull is Timestamp, with nil for the zero time.
func timeOrNull(t time.Time) *string {
	if t.IsZero() {
		return nil
	}
	return new(Timestamp(t))
}

// List returns what a JSON list is made from: each item converted, and never nil.
func List[T, V any](items []T, view func(T) V) []V {
	views := make([]V, len(items))
	for i, item := range items {
		views[i] = view(item)
	}
	return views
}
