package config

import (
	"slices"
	"testing"
)

// FuzzEdit sets and removes a key in any file that parses. The other keys must keep their values.
func FuzzEdit(f *testing.F) {
	for _, seed := range []string{commented, "", "// only a comment", "{budget:{dailyUsd:+.5e1,},'a':[0x1F,'\\u00e9\\\n']}\r\n"} {
		f.Add(seed)
	}
	const key = "budget.dailyUsd"
	f.Fuzz(func(t *testing.T, text string) {
		_, _ = Parse([]byte(text), nil)
		_, _ = ParseEnv([]byte(text))
		if _, err := parseFile(text); err != nil {
			return
		}
		written := func(text string) (value string, others []string) {
			root, err := parseFile(text)
			if err != nil {
				t.Fatalf("an edit broke the file: %v\n%s", err, text)
			}
			for _, e := range flatten(root, "") {
				if !e.object && !within(e.path, key) {
					others = append(others, e.path+"="+text[e.node.start:e.end])
				}
			}
			for _, e := range inForce(flatten(root, "")) {
				if e.path == key {
					value = text[e.node.start:e.end]
				}
			}
			return value, others
		}
		_, before := written(text)
		set, err := new(Store).with(text, key, 7)
		if value, others := written(set); err != nil || value != "7" || !slices.Equal(others, before) {
			t.Fatalf("setting gave %q, %v", set, err)
		}
		unset, err := without(text, key)
		if value, others := written(unset); err != nil || value != "" || !slices.Equal(others, before) {
			t.Fatalf("removing gave %q, %v", unset, err)
		}
	})
}
