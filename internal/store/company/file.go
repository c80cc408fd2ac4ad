package company

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"github.com/jonboulle/clockwork"
	"go.yaml.in/yaml/v4"

	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/platform/config"
	"github.com/cabinet/cabinet/internal/platform/db"
	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/platform/lineage"
	"github.com/cabinet/cabinet/internal/store/people"
)

// maxProfileBytes bounds a file that is part of every prompt.
const maxProfileBytes = 64 << 10

// A Store is the company's profile, departments and workspace.
type Store struct {
	// DefaultZone names the time zone to use when the workspace has none. Unset or empty means the system's.
	DefaultZone func() string
	// Log is told of a profile that cannot be read.
	Log *slog.Logger
	// Books, if set, has the figures that replace the profile's own.
	Books Books

	db     *db.DB
	clock  clockwork.Clock
	roster *people.Store
	graph  *lineage.Graph // nil until Trace
	path   string
	zones  sync.Map // name to *time.Location

	mu      sync.Mutex
	text    []byte  // the file as last seen
	profile Profile // the last one that could be read
	problem error   // why text cannot be
}

// NewStore returns the company whose profile is the file at profilePath, which need not exist.
func NewStore(d *db.DB, clock clockwork.Clock, roster *people.Store, profilePath string) *Store {
	return &Store{Log: slog.New(slog.DiscardHandler), db: d, clock: clock, roster: roster, path: profilePath}
}

// Profile returns what the clearance may see of the profile as the file has it
// now. If the file cannot be read, it returns the last good profile and the cause.
func (s *Store) Profile(c access.Clearance) (Profile, error) {
	p, problem := s.whole()
	seen, _, err := s.divide(context.Background(), s.db, c, p.For(c))
	return seen, cmp.Or(problem, err)
}

func (s *Store) whole() (Profile, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	// Comparing so small a file costs microseconds and, unlike its date, misses no edit.
	text, err := s.read()
	if err == nil && !bytes.Equal(text, s.text) {
		var file profileFile
		file, s.problem = parse(text)
		if s.problem == nil {
			s.profile = file.profile
		} else {
			s.Log.Warn("the company profile cannot be read, so the last good one stays in use", "cause", s.problem)
		}
		s.text = text
		if len(file.unknown) > 0 {
			s.Log.Warn("the company profile has keys that Cabinet does not use; docs/company.md lists the fields", "count", len(file.unknown))
		}
	}
	return s.profile, cmp.Or(err, s.problem)
}

func (s *Store) read() ([]byte, error) {
	text, err := os.ReadFile(s.path)
	if errors.Is(err, os.ErrNotExist) {
		return nil, nil
	}
	return text, err
}

// UpdateProfile changes the profile by calling edit, and returns the result.
// Lines that are kept from the clearance are in neither, and stay in the file.
func (s *Store) UpdateProfile(ctx context.Context, c access.Clearance, edit func(*Profile) error) (Profile, error) {
	return db.Result(ctx, s.db, func(tx *db.Tx) (Profile, error) { return s.UpdateProfileTx(ctx, tx, c, edit) })
}

// UpdateProfileTx is UpdateProfile inside a transaction. The file is replaced
// as its last step, so one that fails earlier leaves the file alone.
func (s *Store) UpdateProfileTx(ctx context.Context, tx *db.Tx, c access.Clearance, edit func(*Profile) error) (Profile, error) {
	var seen Profile
	text, err := s.edited(ctx, tx, func(p *Profile) (err error) {
		var hidden Profile
		if seen, hidden, err = s.divide(ctx, tx, c, *p); err != nil {
			return err
		}
		err = edit(&seen)
		*p = seen.with(hidden)
		return err
	})
	if err != nil {
		return Profile{}, err
	}
	tx.BeforeCommit(func() error {
		if err := os.MkdirAll(filepath.Dir(s.path), 0o700); err != nil {
			return err
		}
		return config.WriteFile(s.path, text)
	})
	return seen.filled(), nil
}

// edited locks the file, and returns its text as edit would have it.
func (s *Store) edited(ctx context.Context, tx *db.Tx, edit func(*Profile) error) ([]byte, error) {
	if err := tx.Lock(ctx, "profile"); err != nil {
		return nil, err
	}
	text, err := s.read()
	if err != nil {
		return nil, err
	}
	file, err := parse(text)
	if err != nil {
		return nil, err
	}
	earlier := file.profile
	before, err := profileNode(earlier)
	if err == nil {
		err = edit(&file.profile)
	}
	if err != nil {
		return nil, err
	}
	after, err := profileNode(file.profile)
	if err != nil {
		return nil, err
	}
	amend(file.fields, before, after)
	if text, err = yaml.Dump(file.document, yaml.WithIndent(2), yaml.WithLineWidth(-1)); err != nil {
		return nil, err
	}
	if file, err = parse(text); err != nil {
		return nil, err
	}
	if file.profile.Name == "" {
		return nil, fault.Invalid("The profile needs the company's name.")
	}
	return text, file.profile.CheckChanges(earlier)
}

func profileNode(p Profile) (*yaml.Node, error) {
	text, err := json.Marshal(p.filled())
	if err != nil {
		return nil, err
	}
	return jsonNode(text)
}

// mended undoes what typing and pasting do to YAML: tabs that indent, no-break spaces and a code fence.
func mended(text []byte) []byte {
	var b bytes.Buffer
	for line := range strings.Lines(strings.ReplaceAll(string(text), "\u00a0", " ")) {
		rest := strings.TrimLeft(line, " \t")
		if strings.HasPrefix(rest, "```") {
			rest = "\n"
		}
		b.WriteString(strings.ReplaceAll(strings.TrimSuffix(line, strings.TrimLeft(line, " \t")), "\t", "    ") + rest)
	}
	return b.Bytes()
}

type profileFile struct {
	document *yaml.Node
	fields   *yaml.Node // the mapping in document that holds the profile
	profile  Profile
	unknown  []string
}

func parse(text []byte) (profileFile, error) {
	if len(text) > maxProfileBytes {
		return profileFile{}, fault.TooLarge("The company profile may have at most 64 KiB. Upload longer material as a document.")
	}
	f := profileFile{document: new(yaml.Node)}
	if err := yaml.Unmarshal(text, f.document); err != nil && yaml.Unmarshal(mended(text), f.document) != nil {
		where := ""
		if syntax, ok := errors.AsType[*yaml.LoadError](err); ok && syntax.Mark.Line > 0 {
			where = fmt.Sprintf(" near line %d", syntax.Mark.Line)
		}
		return f, fault.Invalid("profile.yaml is not valid YAML%s. Save it as UTF-8, indent evenly, and put quotes round text that holds a colon.", where)
	}
	if len(f.document.Content) == 0 || blank(f.document.Content[0]) {
		f.document = &yaml.Node{Kind: yaml.DocumentNode, Content: []*yaml.Node{mappingOf(scalar("!!str", "company"), mappingOf())}}
	}
	f.fields = f.document.Content[0]
	if f.fields.Kind != yaml.MappingNode {
		return f, fault.Invalid("profile.yaml must hold lines such as \"name: Acme\", with a space after the colon.")
	}
	root := f.fields
	for i := 0; i+1 < len(root.Content); i += 2 {
		switch key, value := root.Content[i], root.Content[i+1]; {
		case squash(key.Value) != "company" || blank(value):
		case value.Kind == yaml.MappingNode: // whatever stands beside it was meant to be inside
			value.Content = append(append(value.Content, root.Content[:i]...), root.Content[i+2:]...)
			f.fields, root.Content = value, []*yaml.Node{key, value}
		default:
			key.Value = "name"
		}
	}
	var err error
	if f.unknown, err = f.profile.decode(f.fields); err != nil {
		return f, fault.Invalid("profile.yaml: %w", err)
	}
	return f, nil
}
