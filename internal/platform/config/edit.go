package config

import (
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/gofrs/flock"

	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/platform/jsonvalue"
)

// Set gives one key a value, which may be anything that encoding/json writes.
func (s *Store) Set(key string, value any) error { return s.Edit(map[string]any{key: value}, nil) }

// Unset removes a key, or a group with all that is in it, so that defaults apply.
func (s *Store) Unset(key string) error { return s.Edit(nil, []string{key}) }

// Edit removes and sets keys in one write, and only if the result is valid. The
// rest of the file stays byte for byte. A value is passed over if it is a mask,
// or what the key's ${env:} reference already yields, so a form can be saved whole.
func (s *Store) Edit(set map[string]any, remove []string) error {
	return s.locked(func() error {
		text, err := s.read(FileName)
		if err != nil {
			return err
		}
		for _, key := range remove {
			if text, err = without(text, canonical(key)); err != nil {
				return err
			}
		}
		for _, key := range slices.Sorted(maps.Keys(set)) {
			if text, err = s.with(text, key, set[key]); err != nil {
				return err
			}
		}
		return s.save(text)
	})
}

// Text returns the settings file as it is written, secrets included.
func (s *Store) Text() (string, error) { return s.read(FileName) }

// Written returns the file's own values by dot key, with references left as
// they are and secrets masked.
func (s *Store) Written() (map[string]any, error) {
	text, err := s.Text()
	if err != nil {
		return nil, err
	}
	members, err := Members([]byte(text))
	values := map[string]any{}
	for _, m := range members {
		if text, _ := scalarText(m.Value); IsSecret(m.Key) && !m.Object && !isReference(text) {
			values[m.Key] = Mask(text)
		} else if !m.Object {
			values[m.Key] = m.Value
		}
	}
	return values, err
}

func isReference(text string) bool {
	return strings.HasPrefix(text, "${env:") && strings.Index(text, "}") == len(text)-1
}

// locked keeps other edits out, from this process and from others.
func (s *Store) locked(edit func() error) error {
	lock := flock.New(s.Path(".settings.lock"))
	if err := lock.Lock(); err != nil {
		return fmt.Errorf("lock the settings: %w", err)
	}
	defer lock.Close()
	return edit()
}

func (s *Store) save(text string) error {
	secrets, err := s.read(EnvName)
	if err != nil {
		return err
	}
	if _, err := s.parse([]byte(text), []byte(secrets)); err != nil {
		return err
	}
	return WriteFile(s.Path(FileName), []byte(text))
}

func mustLocate(key string) (place, error) {
	p, ok := locate(key)
	if !ok {
		return p, fault.Invalid("%s", unknownKey(key))
	}
	return p, nil
}

// with returns the text with one key set. A group is set key by key.
func (s *Store) with(text, key string, value any) (string, error) {
	p, err := mustLocate(key)
	if err != nil {
		return "", err
	}
	literal, err := jsonvalue.Encode(value)
	if err != nil {
		return "", fault.Invalid("%s cannot hold that value: %v.", p, err)
	}
	given, err := (&parser{text: literal}).whole()
	if err != nil {
		return "", err
	}
	if given.object && len(given.members) > 0 && p.group() {
		for _, m := range given.members {
			if text, err = s.with(text, join(key, m.key), json.RawMessage(literal[m.node.start:m.end])); err != nil {
				return "", err
			}
		}
		return text, nil
	}
	word, _ := scalarText(given.value)
	if p.secret() && IsMask(word) {
		return text, nil
	}
	if given.value != nil && !given.object && !strings.Contains(literal, "${env:") {
		if err := assign(reflect.New(p.typ).Elem(), p.tag, given.value); err != nil {
			return "", fault.Notice{Code: "bad_setting", Cause: fmt.Sprintf("{setting} %v.", err), Setting: p.String()}.Fault(fault.ErrInvalid)
		}
	}
	root, err := parseFile(text)
	if err != nil {
		return "", err
	}
	for _, e := range inForce(flatten(root, "")) {
		if e.path != p.String() {
			continue
		}
		if current := s.Current(); current != nil && word != "" {
			if now, _ := current.expand(e.value); now == any(word) {
				return text, nil
			}
		}
		return text[:e.node.start] + literal + text[e.end:], nil
	}
	name, _ := jsonvalue.Encode(p.String())
	return appendMember(text, root, name+": "+literal), nil
}

// appendMember adds a line at the end of the file's object, where it outranks the rest.
func appendMember(text string, root *node, line string) string {
	eol := newline(text)
	if root.start < 0 {
		return strings.TrimLeft(text+eol, "\r\n") + "{" + eol + "  " + line + "," + eol + "}" + eol
	}
	head, tail := strings.TrimRight(text[:root.end-1], " \t"), text[root.end-1:]
	indent := "  "
	if len(root.members) > 0 {
		last := root.members[len(root.members)-1]
		if before := text[strings.LastIndex(text[:last.start], "\n")+1 : last.start]; strings.TrimSpace(before) == "" {
			indent = before
		}
		if last.comma < 0 {
			head = head[:last.end] + "," + head[last.end:]
		}
	}
	if !strings.HasSuffix(head, "\n") {
		head += eol
	}
	return head + indent + line + "," + eol + tail
}

// without returns the text with every mention of a key cut out. Comments stay.
func without(text, key string) (string, error) {
	for {
		root, err := parseFile(text)
		if err != nil {
			return "", err
		}
		all := flatten(root, "")
		i := slices.IndexFunc(all, func(e entry) bool { return within(e.path, key) })
		if i < 0 {
			return text, nil
		}
		m := all[i].member
		head, tail := text[:m.start], text[m.end:]
		if m.comma >= 0 {
			tail = text[m.end:m.comma] + text[m.comma+1:]
		}
		tail = strings.TrimLeft(tail, " \t")
		if bare := strings.TrimRight(head, " \t"); strings.HasSuffix(bare, "\n") && strings.HasPrefix(tail, newline(text)) {
			head, tail = bare, tail[len(newline(text)):]
		}
		text = head + tail
	}
}

// ParseValue reads a value as someone types it after a key: a text where the key
// takes one, and otherwise JSON5 if it is that.
func ParseValue(key, typed string) any {
	p, ok := locate(key)
	if ok && p.typ.Kind() == reflect.String {
		return typed
	}
	n, err := (&parser{text: typed}).whole()
	if err != nil {
		return typed
	}
	return n.value
}
