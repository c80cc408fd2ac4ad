package config

import (
	"cmp"
	"reflect"
	"slices"
	"strings"
)

// A Key describes one setting. In its name <angle brackets> stand for a name of
// the user's choosing.
type Key struct {
	Name, Type, Default, Doc string
	Env, Enum                []string
	Secret                   bool
	Restart                  bool // a running server does not follow a change
}

// Keys lists every setting, in the order of Settings.
func Keys() []Key { return keysOf(reflect.TypeFor[Settings](), "", "", nil) }

func keysOf(t reflect.Type, path string, tag reflect.StructTag, names []string) (keys []Key) {
	switch t.Kind() {
	case reflect.Struct:
		for f := range t.Fields() {
			if f.IsExported() {
				keys = append(keys, keysOf(f.Type, join(path, f.Tag.Get("key")), f.Tag, strings.Split(f.Tag.Get("names"), ","))...)
			}
		}
		return keys
	case reflect.Map:
		return keysOf(t.Elem(), path+".<"+cmp.Or(names[0], "name")+">", tag, append(names[1:], ""))
	case reflect.Pointer:
		return keysOf(t.Elem(), path, tag, names)
	}
	kind := map[reflect.Kind]string{reflect.String: "text", reflect.Bool: "true or false", reflect.Slice: "list"}[t.Kind()]
	return []Key{{
		Name: path, Type: cmp.Or(kind, "number"), Default: tag.Get("default"), Doc: tag.Get("doc"),
		Env: strings.Fields(tag.Get("env")), Enum: strings.Fields(tag.Get("enum")), Secret: tag.Get("secret") != "",
		Restart: tag.Get("restart") != "",
	}}
}

func join(path, name string) string {
	if path == "" {
		return name
	}
	return path + "." + name
}

// A place is where a key leads in Settings.
type place struct {
	steps []string // field keys in their own letter case, and map keys
	typ   reflect.Type
	tag   reflect.StructTag
}

func (p place) String() string { return strings.Join(p.steps, ".") }
func (p place) secret() bool   { return p.tag.Get("secret") != "" }
func (p place) group() bool    { return isGroup(p.typ) }

func isGroup(t reflect.Type) bool { return t.Kind() == reflect.Struct || t.Kind() == reflect.Map }

func field(t reflect.Type, key string) (reflect.StructField, bool) {
	for f := range t.Fields() {
		if f.IsExported() && strings.EqualFold(f.Tag.Get("key"), key) {
			return f, true
		}
	}
	return reflect.StructField{}, false
}

// locate follows a dot key through the types of Settings.
func locate(key string) (place, bool) {
	p := place{typ: reflect.TypeFor[Settings]()}
	for parts := strings.Split(key, "."); len(parts) > 0; {
		n := 1
		switch p.typ.Kind() {
		case reflect.Struct:
			f, ok := field(p.typ, parts[0])
			if !ok {
				return p, false
			}
			p.steps, p.typ, p.tag = append(p.steps, f.Tag.Get("key")), f.Type, f.Tag
		case reflect.Map:
			if p.typ = p.typ.Elem(); !isGroup(p.typ) {
				n = len(parts)
			} else if p.tag.Get("dotted") != "" {
				n = len(parts)
				if _, ok := field(p.typ, parts[n-1]); ok && n > 1 {
					n--
				}
			}
			if parts[0] == "" {
				return p, false
			}
			p.steps = append(p.steps, strings.Join(parts[:n], "."))
		default:
			return p, false
		}
		parts = parts[n:]
	}
	return p, true
}

// change calls edit on the value at the end of steps, making map entries on the way.
func change(v reflect.Value, steps []string, edit func(reflect.Value) error) error {
	if len(steps) == 0 {
		return edit(v)
	}
	if v.Kind() == reflect.Struct {
		f, _ := field(v.Type(), steps[0])
		return change(v.FieldByIndex(f.Index), steps[1:], edit)
	}
	if v.IsNil() {
		v.Set(reflect.MakeMap(v.Type()))
	}
	key, entry := reflect.ValueOf(steps[0]), reflect.New(v.Type().Elem()).Elem()
	if old := v.MapIndex(key); old.IsValid() {
		entry.Set(old)
	} else {
		setDefaults(entry)
	}
	err := change(entry, steps[1:], edit)
	v.SetMapIndex(key, entry)
	return err
}

// nearest returns the setting that an unknown key most likely means, or "".
func nearest(key string) string {
	parts := strings.Split(key, ".")
	best, least := "", len(key)/3+2
	for _, k := range Keys() {
		names := strings.Split(k.Name, ".")
		for i := range min(len(names), len(parts)) {
			if names[i][0] == '<' {
				names[i] = parts[i]
			}
		}
		name := strings.Join(names, ".")
		d := distance(strings.ToLower(key), strings.ToLower(name))
		if strings.EqualFold(names[len(names)-1], key) || slices.Contains(k.Env, key) {
			d = 2 // the right name in the wrong place
		}
		if d < least {
			best, least = name, d
		}
	}
	return best
}

// distance counts the letters to add, drop, change or swap to make b of a.
func distance(a, b string) int {
	d := make([][]int, len(a)+1)
	for i := range d {
		d[i] = make([]int, len(b)+1)
		for j := range d[i] {
			if i == 0 || j == 0 {
				d[i][j] = i + j
				continue
			}
			d[i][j] = min(d[i-1][j], d[i][j-1], d[i-1][j-1]) + 1
			if a[i-1] == b[j-1] {
				d[i][j] = d[i-1][j-1]
			} else if i > 1 && j > 1 && a[i-1] == b[j-2] && a[i-2] == b[j-1] {
				d[i][j] = min(d[i][j], d[i-2][j-2]+1)
			}
		}
	}
	return d[len(a)][len(b)]
}
