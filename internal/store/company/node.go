package company

import (
	"bytes"
	"encoding/json"
	"iter"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/cabinet/cabinet/internal/platform/fault"
)

func pairs(mapping *yaml.Node) iter.Seq2[*yaml.Node, *yaml.Node] {
	return func(yield func(key, value *yaml.Node) bool) {
		for i := 0; i+1 < len(mapping.Content) && yield(mapping.Content[i], mapping.Content[i+1]); i += 2 {
		}
	}
}

// child returns the value under a key, or nil.
func child(mapping *yaml.Node, name string) *yaml.Node {
	for key, value := range pairs(mapping) {
		if key.Value == name {
			return value
		}
	}
	return nil
}

func blank(node *yaml.Node) bool {
	return node.Kind == yaml.ScalarNode && (node.ShortTag() == "!!null" || strings.TrimSpace(node.Value) == "")
}

func scalar(tag, value string) *yaml.Node {
	return &yaml.Node{Kind: yaml.ScalarNode, Tag: tag, Value: value}
}

func mappingOf(content ...*yaml.Node) *yaml.Node {
	return &yaml.Node{Kind: yaml.MappingNode, Tag: "!!map", Content: content}
}

func squash(key string) string {
	return strings.NewReplacer("_", "", "-", "", " ", "").Replace(strings.ToLower(key))
}

func nameOf(field reflect.StructField) string {
	name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
	return name
}

// fieldOf finds the field that a key means, whatever its letter case and spacing.
func fieldOf(section reflect.Type, key string) (reflect.StructField, bool) {
	key = squash(key)
	for field := range section.Fields() {
		if key != "" && slices.Contains(strings.Split(squash(nameOf(field)+","+field.Tag.Get("also")), ","), key) {
			return field, true
		}
	}
	return reflect.StructField{}, false
}

// arrange gives a profile's mapping its standard form: each key has its proper
// name, and each field stands in its section.
func arrange(root *yaml.Node) error {
	profile := reflect.TypeFor[Profile]()
	if err := rename(root, profile); err != nil {
		return err
	}
	for field := range profile.Fields() {
		if field.Type.Kind() != reflect.Struct {
			continue
		}
		section := child(root, nameOf(field))
		var strays []*yaml.Node
		for i := 0; i+1 < len(root.Content); {
			if _, belongs := fieldOf(field.Type, root.Content[i].Value); !belongs {
				i += 2
				continue
			}
			strays = append(strays, root.Content[i:i+2]...)
			root.Content = slices.Delete(root.Content, i, i+2)
		}
		switch {
		case len(strays) == 0 && (section == nil || blank(section)):
			continue
		case section == nil:
			section = mappingOf()
			root.Content = append(root.Content, scalar("!!str", nameOf(field)), section)
		case blank(section):
			*section = *mappingOf()
		case section.Kind != yaml.MappingNode: // "culture: [candour]" means the section's first field
			value := *section
			*section = *mappingOf(scalar("!!str", nameOf(field.Type.Field(0))), &value)
		}
		section.Content = append(section.Content, strays...)
		if err := rename(section, field.Type); err != nil {
			return err
		}
	}
	return nil
}

func rename(mapping *yaml.Node, section reflect.Type) error {
	seen := map[string]bool{}
	for key := range pairs(mapping) {
		field, ok := fieldOf(section, key.Value)
		if !ok {
			continue
		}
		if key.Value = nameOf(field); seen[key.Value] {
			return fault.Invalid("%s is given twice. Keep one.", key.Value)
		}
		seen[key.Value] = true
	}
	return nil
}

// jsonNode turns JSON into a YAML node, keeping the order of its keys.
func jsonNode(text []byte) (*yaml.Node, error) {
	if err := json.Unmarshal(text, new(json.RawMessage)); err != nil {
		return nil, err
	}
	tokens := json.NewDecoder(bytes.NewReader(text))
	tokens.UseNumber()
	return nextNode(tokens), nil
}

// nextNode reads one value of JSON that is known to be valid.
func nextNode(tokens *json.Decoder) *yaml.Node {
	token, _ := tokens.Token()
	switch token := token.(type) {
	case json.Delim:
		node := mappingOf()
		if token == '[' {
			node.Kind, node.Tag = yaml.SequenceNode, "!!seq"
		}
		for tokens.More() {
			node.Content = append(node.Content, nextNode(tokens))
		}
		_, _ = tokens.Token()
		return node
	case string:
		return scalar("!!str", token)
	case json.Number:
		if _, err := token.Int64(); err != nil {
			return scalar("!!float", token.String())
		}
		return scalar("!!int", token.String())
	case bool:
		return scalar("!!bool", strconv.FormatBool(token))
	default:
		return scalar("!!null", "null")
	}
}

// amend writes into a mapping of the file only what differs between two
// profiles, so that its comments, order and unknown keys survive.
func amend(file, before, after *yaml.Node) {
	for key, value := range pairs(after) {
		old, current := child(before, key.Value), child(file, key.Value)
		switch {
		case old != nil && reflect.DeepEqual(plain(old), plain(value)):
		case current == nil:
			file.Style, file.Content = 0, append(file.Content, key, value)
		case old != nil && old.Kind == yaml.MappingNode && current.Kind == yaml.MappingNode && value.Kind == yaml.MappingNode:
			amend(current, old, value)
		default:
			value.Anchor = current.Anchor
			if value.Kind == yaml.ScalarNode {
				value.LineComment = current.LineComment
			}
			*current = *value
		}
	}
	for i := len(file.Content) - 2; i >= 0; i -= 2 {
		if name := file.Content[i].Value; child(before, name) != nil && child(after, name) == nil {
			file.Content = slices.Delete(file.Content, i, i+2)
		}
	}
}
