package recipe

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/cabinet/cabinet/internal/platform/fault"
)

// A reader walks a file's YAML, and keeps the first mistake with its line.
type reader struct {
	file string
	err  error
}

// fields says what to do with the value of each key.
type fields map[string]func(*yaml.Node)

func (r *reader) fail(line int, format string, args ...any) {
	if r.err == nil {
		r.err = fault.Invalid("%s, line %d: "+format, append([]any{r.file, max(line, 1)}, args...)...)
	}
}

func (r *reader) pairs(n *yaml.Node, each func(key, value *yaml.Node)) {
	if n.Kind != yaml.MappingNode {
		r.fail(n.Line, "write this as lines of the form \"key: value\".")
		return
	}
	seen := map[string]bool{}
	for i := 0; i+1 < len(n.Content); i += 2 {
		key, value := n.Content[i], n.Content[i+1]
		if seen[key.Value] {
			r.fail(key.Line, "%q is given twice. Remove one.", key.Value)
		}
		seen[key.Value] = true
		if value.Alias != nil {
			value = value.Alias
		}
		if value.ShortTag() != "!!null" {
			each(key, value)
		}
	}
}

// fields reads a mapping. Keys match in any letter case, with or without _ and -.
func (r *reader) fields(n *yaml.Node, known fields) {
	plain := strings.NewReplacer("_", "", "-", "")
	r.pairs(n, func(key, value *yaml.Node) {
		for name, read := range known {
			if strings.EqualFold(name, plain.Replace(key.Value)) {
				read(value)
				return
			}
		}
		r.fail(key.Line, "%q is not a key here. The keys are %s.", key.Value, strings.Join(slices.Sorted(maps.Keys(known)), ", "))
	})
}

func (r *reader) items(each func(*yaml.Node)) func(*yaml.Node) {
	return func(n *yaml.Node) {
		if n.Kind != yaml.SequenceNode {
			r.fail(n.Line, "write this as a list, each item beginning with \"- \".")
			return
		}
		for _, item := range n.Content {
			each(item)
		}
	}
}

func (r *reader) text(into *string) func(*yaml.Node) {
	return func(n *yaml.Node) {
		if n.Kind != yaml.ScalarNode {
			r.fail(n.Line, "this must be text. Put it in quotes, or after a | on lines of its own.")
		}
		*into = strings.TrimSpace(n.Value)
	}
}

func (r *reader) oneOf(into *string, choices ...string) func(*yaml.Node) {
	return func(n *yaml.Node) {
		if at := slices.IndexFunc(choices, func(choice string) bool { return strings.EqualFold(choice, n.Value) }); at >= 0 {
			*into = choices[at]
		} else {
			r.fail(n.Line, "%q must be one of: %s.", n.Value, strings.Join(choices, "; "))
		}
	}
}

// list reads a YAML list, or one line with commas.
func (r *reader) list(into *[]string) func(*yaml.Node) {
	return func(n *yaml.Node) {
		if n.Kind == yaml.ScalarNode {
			for item := range strings.SplitSeq(n.Value, ",") {
				*into = append(*into, strings.TrimSpace(item))
			}
			return
		}
		r.items(func(item *yaml.Node) {
			*into = append(*into, "")
			r.text(&(*into)[len(*into)-1])(item)
		})(n)
	}
}

func (r *reader) count(into *int) func(*yaml.Node) {
	return func(n *yaml.Node) {
		var err error
		if *into, err = strconv.Atoi(n.Value); err != nil || *into < 0 {
			r.fail(n.Line, "%q must be a whole number.", n.Value)
		}
	}
}

func (r *reader) flag(into *bool) func(*yaml.Node) {
	return func(n *yaml.Node) {
		var word string
		r.oneOf(&word, "true", "false", "yes", "no")(n)
		*into = word == "true" || word == "yes"
	}
}
