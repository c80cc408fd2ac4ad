package config

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/cabinet/cabinet/internal/platform/fault"
)

// An entry is one member of the file, at any depth, under its full dot key.
type entry struct {
	path string
	member
}

// within reports whether a dot key is parent or lies below it.
func within(key, parent string) bool { return key == parent || strings.HasPrefix(key, parent+".") }

func canonical(key string) string {
	if p, ok := locate(key); ok {
		return p.String()
	}
	return key
}

// flatten lists an object's members in file order, each object before its own.
func flatten(n *node, path string) (all []entry) {
	for _, m := range n.members {
		e := entry{canonical(join(path, m.key)), m}
		all = append(all, e)
		if m.object {
			all = append(all, flatten(m.node, e.path)...)
		}
	}
	return all
}

// inForce drops each entry that a later one replaces.
func inForce(all []entry) (kept []entry) {
	for _, e := range all {
		merged := merges(e.path)
		kept = slices.DeleteFunc(kept, func(old entry) bool {
			return old.path == e.path || !merged && within(old.path, e.path)
		})
		kept = append(kept, e)
	}
	return kept
}

// merges reports whether an object under this key adds to what earlier lines set.
// A collection of names, such as agents, is replaced instead, as in Open Wren.
// Those under security merge too, because dropping an entry there lifts a limit.
func merges(key string) bool {
	p, known := locate(key)
	if !known {
		return false
	}
	return p.typ.Kind() == reflect.Struct || p.typ.Kind() == reflect.Map && within(key, "security")
}

// Parse reads the text of a settings file, with the given variables.
func Parse(data []byte, env map[string]string) (*Settings, error) {
	text := decodeText(data)
	root, err := parseFile(text)
	if err != nil {
		return nil, err
	}
	s := &Settings{env: env, given: map[string]bool{}, unknown: map[string]any{}}
	setDefaults(reflect.ValueOf(s).Elem())
	s.Security.Subcommands = defaultSubcommands()
	if err := s.applyVariables(); err != nil {
		return nil, err
	}
	for _, e := range inForce(flatten(root, "")) {
		where := fmt.Sprintf("%s line %d", FileName, lineAt(text, e.start))
		if err := s.apply(e, where); err != nil {
			return nil, fault.Invalid("%s: %s %v.", where, e.path, err)
		}
	}
	if s.Timezone != "" {
		s.zone, _ = time.LoadLocation(s.Timezone) // checked when it was assigned
	}
	s.completeEmail()
	err = s.completeProviders()
	s.secrets = secretsIn(reflect.ValueOf(s).Elem(), false)
	return s, err
}

func (s *Settings) warn(format string, args ...any) {
	s.warnings = append(s.warnings, fmt.Sprintf(format, args...))
}

func (s *Settings) set(p place, value any) error {
	return change(reflect.ValueOf(s).Elem(), p.steps, func(v reflect.Value) error {
		s.given[p.String()] = true
		return assign(v, p.tag, value)
	})
}

func badVariable(name string, err error) error {
	return fault.Invalid("The variable %s, in the environment or %s, %v.", name, EnvName, err)
}

func (s *Settings) applyVariables() error {
	for _, name := range []string{"VECTOR_STORE_PATH", "EPISODIC_DB_PATH", "SCHEDULER_POLL_INTERVAL_SECONDS", "OE_PUBLIC_DEPLOYMENT", "CALLER_ASSERTION_PUBLIC_KEYS"} {
		if s.env[name] != "" {
			s.warn("The variable %s has no meaning in Cabinet and is ignored.", name)
		}
	}
	for _, key := range Keys() {
		i := slices.IndexFunc(key.Env, func(name string) bool { return s.env[name] != "" })
		if i < 0 {
			continue
		}
		name := key.Env[i]
		p, _ := locate(key.Name)
		// Open Executive reads these times as UTC, and passes over an invalid one.
		if form := p.tag.Get("check"); form == "daily" || form == "weekly" {
			if err := s.set(p, strings.TrimSuffix(s.env[name], " UTC")+" UTC"); err != nil {
				s.warn("The variable %s is ignored: it %v.", name, err)
			}
		} else if err := s.set(p, s.env[name]); err != nil {
			return badVariable(name, err)
		}
	}
	return nil
}

func (s *Settings) apply(e entry, where string) error {
	p, known := locate(e.path)
	if e.object && known && p.group() {
		return change(reflect.ValueOf(s).Elem(), p.steps, func(v reflect.Value) error {
			if !merges(e.path) {
				v.SetZero()
			}
			return nil
		})
	}
	if e.value == nil || e.object && !known {
		return nil
	}
	value, unset := s.expand(e.value)
	for _, name := range unset {
		s.warn("%s: %s refers to the variable %s, which is not set. Add it to %s.", where, e.path, name, EnvName)
	}
	if !known {
		s.unknown[e.path] = value
		s.warn("%s: %s", where, unknownKey(e.path))
		return nil
	}
	// The text of a reference must never serve as a token, an address or a number.
	if len(unset) > 0 && (p.typ.Kind() != reflect.String || p.secret() || p.tag.Get("check")+p.tag.Get("enum") != "") && p.typ.Kind() != reflect.Slice {
		return nil
	}
	return s.set(p, value)
}

func unknownKey(key string) string {
	if near := nearest(key); near != "" {
		return fmt.Sprintf("%s is not a setting. Did you mean %s?", key, near)
	}
	return key + " is not a setting. `cabinet config keys` lists them."
}

// expand replaces each ${env:NAME}, and names the variables that are not set.
func (s *Settings) expand(value any) (expanded any, unset []string) {
	switch value := value.(type) {
	case []any:
		list := make([]any, len(value))
		for i, item := range value {
			var more []string
			list[i], more = s.expand(item)
			unset = append(unset, more...)
		}
		return list, unset
	case string:
		var out strings.Builder
		for {
			before, after, _ := strings.Cut(value, "${env:")
			name, rest, found := strings.Cut(after, "}")
			if !found {
				return out.String() + value, unset
			}
			text := s.env[name]
			if text == "" {
				text, unset = "${env:"+name+"}", append(unset, name)
			}
			out.WriteString(before + text)
			value = rest
		}
	}
	return value, nil
}

// A Member is one key of a settings file, with its value as written. An object has none: its own members follow it.
type Member struct {
	Key    string
	Value  any
	Object bool
}

// Members lists what is in force in any file of the settings' syntax, in file order.
func Members(data []byte) ([]Member, error) {
	root, err := parseFile(decodeText(data))
	if err != nil {
		return nil, err
	}
	var members []Member
	for _, e := range inForce(flatten(root, "")) {
		members = append(members, Member{e.path, e.value, e.object})
	}
	return members, nil
}
