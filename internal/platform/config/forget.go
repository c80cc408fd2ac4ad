package config

import (
	"slices"
	"strings"
)

// Forget returns settings to their defaults, like Unset, and also takes out of .env the
// variables that supplied them. A variable that another setting refers to stays.
func (s *Store) Forget(keys ...string) error {
	forgotten := func(name string) bool {
		return slices.ContainsFunc(keys, func(key string) bool { return within(name, key) })
	}
	var names []string
	for _, key := range Keys() {
		if forgotten(key.Name) {
			names = append(names, key.Env...)
		}
	}
	written, err := s.Written()
	if err != nil {
		return err
	}
	for key, value := range written {
		if text, _ := value.(string); forgotten(key) && isReference(text) {
			names = append(names, text[len("${env:"):len(text)-1])
		}
	}
	if err := s.Edit(nil, keys); err != nil {
		return err
	}
	return s.locked(func() error {
		text, err := s.read(FileName)
		if err != nil {
			return err
		}
		for _, name := range names {
			if strings.Contains(text, "${env:"+name+"}") || Variable(s.home, nil, name) == "" {
				continue
			}
			if err := s.writeSecret(name, ""); err != nil {
				return err
			}
		}
		return nil
	})
}
