package skill

import (
	"slices"
	"testing"
)

func TestFrontMatterThatOpenWrenTakesLoads(t *testing.T) {
	for written, want := range map[string]string{
		`Use when: asked`: "Use when: asked", `"Say "hi" well"`: `Say "hi" well`, `"Quick" notes`: `"Quick" notes`, `'Ann's way'`: "Ann's way",
	} {
		s, err := parse("a", "---\nname: 'a'\n# mine\ndescription: "+written+"\nautoload: \"true\"\nrequires:\n\tbins: [ls, 'jq']\n\tdelegated: 'false'\n---\nBody")
		if err != nil || s.Description != want || !s.Autoload || !slices.Equal(s.Requires.Bins, []string{"ls", "jq"}) || s.Requires.Delegated == nil || *s.Requires.Delegated {
			t.Errorf("%s: %+v, %v", written, s, err)
		}
	}
}
