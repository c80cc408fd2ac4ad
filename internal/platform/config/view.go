package config

import (
	"reflect"
	"strings"
)

// Get returns the value at a dot key, a group as a map, or nil if there is none.
// A key that is not a setting has the value that the file gave it.
func (s *Settings) Get(key string) any { return s.get(key, false) }

// Masked is Get with every secret masked. The empty key gives all the settings.
func (s *Settings) Masked(key string) any { return s.get(key, true) }

func (s *Settings) get(key string, masked bool) any {
	v := reflect.ValueOf(s).Elem()
	if key == "" {
		return plain(v, false, masked)
	}
	p, ok := locate(key)
	if !ok {
		return s.unknown[key]
	}
	for _, step := range p.steps {
		if v.Kind() == reflect.Struct {
			f, _ := field(v.Type(), step)
			v = v.FieldByIndex(f.Index)
		} else if v = v.MapIndex(reflect.ValueOf(step)); !v.IsValid() {
			return nil
		}
	}
	return plain(v, p.secret(), masked)
}

func plain(v reflect.Value, secret, masked bool) any {
	out := map[string]any{}
	switch v.Kind() {
	case reflect.Struct:
		for f, value := range v.Fields() {
			if f.IsExported() {
				out[f.Tag.Get("key")] = plain(value, f.Tag.Get("secret") != "", masked)
			}
		}
		return out
	case reflect.Map:
		for key, value := range v.Seq2() {
			out[key.String()] = plain(value, secret, masked)
		}
		return out
	case reflect.Pointer, reflect.Slice:
		if v.IsNil() {
			return nil
		}
		return reflect.Indirect(v).Interface()
	case reflect.String:
		if secret && masked {
			return Mask(v.String())
		}
	}
	return v.Interface()
}

// Secrets returns every secret value, for keeping them out of logs.
func (s *Settings) Secrets() []string { return s.secrets }

func secretsIn(v reflect.Value, secret bool) (found []string) {
	switch v.Kind() {
	case reflect.Struct:
		for f, value := range v.Fields() {
			if f.IsExported() {
				found = append(found, secretsIn(value, f.Tag.Get("secret") != "")...)
			}
		}
	case reflect.Map:
		for _, value := range v.Seq2() {
			found = append(found, secretsIn(value, secret)...)
		}
	case reflect.String:
		if secret && v.Len() > 0 {
			return []string{v.String()}
		}
	}
	return found
}

// CheckKey returns an error with the nearest setting if key is not one.
func CheckKey(key string) error {
	_, err := mustLocate(key)
	return err
}

// IsSecret reports whether a key's value is a secret.
func IsSecret(key string) bool {
	p, ok := locate(key)
	return ok && p.secret()
}

const fullMask = "••••••••"

// Mask hides a secret, leaving enough of a long one to recognise it.
func Mask(secret string) string {
	switch runes := []rune(secret); {
	case secret == "":
		return ""
	case len(runes) < 16:
		return fullMask
	default:
		return string(runes[:3]) + "..." + string(runes[len(runes)-3:])
	}
}

// IsMask reports whether a text is what Mask returns for some secret.
func IsMask(text string) bool {
	runes := []rune(text)
	return text == fullMask || len(runes) == 9 && strings.HasPrefix(string(runes[3:]), "...")
}
