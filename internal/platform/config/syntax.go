package config

import (
	"encoding/json"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/titanous/json5"

	"github.com/cabinet/cabinet/internal/platform/fault"
)

const maxDepth = 32

// A node is a JSON5 value with its place in the text. The library decodes single
// values; order, lines and an edit that spares comments need the places.
type node struct {
	start, end int
	object     bool
	members    []member // of an object
	value      any      // a string, json.Number, bool, nil, []any or map[string]any
}

type member struct {
	key   string
	start int
	comma int // where the comma after it is, or -1
	*node
}

type parser struct {
	text string
	at   int
}

// parseFile reads the one object that a settings file holds.
func parseFile(text string) (*node, error) {
	p := &parser{text: text}
	p.skip()
	if p.at == len(text) {
		return &node{object: true, start: -1}, nil
	} else if p.peek() != '{' {
		return nil, p.fail("the settings must stand between { and }")
	}
	return p.whole()
}

func (p *parser) whole() (*node, error) {
	root, err := p.value(0)
	if err != nil {
		return nil, err
	}
	p.skip()
	if p.at < len(p.text) {
		return nil, p.fail("there is text after the closing bracket; move it inside or remove it")
	}
	return root, nil
}

func (p *parser) fail(problem string) error {
	return fault.Invalid("%s line %d: %s.", FileName, lineAt(p.text, p.at), problem)
}

func lineAt(text string, at int) int { return 1 + strings.Count(text[:at], "\n") }

func (p *parser) peek() byte {
	if p.at < len(p.text) {
		return p.text[p.at]
	}
	return 0
}

// skip passes spaces and comments.
func (p *parser) skip() {
	for {
		rest := strings.TrimLeftFunc(p.text[p.at:], unicode.IsSpace)
		p.at = len(p.text) - len(rest)
		switch {
		case strings.HasPrefix(rest, "//"):
			p.at += strings.IndexAny(rest+"\n", "\r\n")
		case strings.HasPrefix(rest, "/*") && strings.Contains(rest[2:], "*/"):
			p.at += strings.Index(rest[2:], "*/") + 4
		default:
			return
		}
	}
}

// token passes a quoted text or a bare word and returns it.
func (p *parser) token() string {
	start, quote := p.at, p.peek()
	if quote != '"' && quote != '\'' {
		rest := p.text[start:] + " "
		p.at += strings.IndexFunc(rest, func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune(",:{}[]/", r) })
		return p.text[start:p.at]
	}
	for p.at++; p.at < len(p.text) && p.peek() != quote && p.peek() != '\n'; p.at++ {
		if strings.HasPrefix(p.text[p.at:], "\\\r\n") {
			p.at += 2
		} else if p.peek() == '\\' {
			p.at++
		}
	}
	p.at = min(p.at+1, len(p.text))
	return p.text[start:p.at]
}

func (p *parser) value(depth int) (*node, error) {
	p.skip()
	n := &node{start: p.at}
	var err error
	switch {
	case depth > maxDepth:
		err = p.fail("the brackets are nested too deeply")
	case p.peek() == '{' || p.peek() == '[':
		err = p.container(n, depth)
	default:
		n.value, err = p.scalar()
	}
	n.end = p.at
	return n, err
}

func (p *parser) scalar() (any, error) {
	start, token := p.at, p.token()
	var value any
	if err := json5.Unmarshal([]byte(token), &value); err != nil {
		p.at = start
		first, _ := utf8.DecodeRuneInString(token)
		switch first {
		case '"', '\'':
			return nil, p.fail(`a text is not closed, or has a lone backslash; close its quotes and write \ as \\`)
		case '“', '”', '‘', '’':
			return nil, p.fail(`the quotes are curly; use straight ones (")`)
		}
		return nil, p.fail("a value is missing or lacks its quotes; write a \"text\", a number, true, false or a [list]")
	}
	if n, ok := value.(float64); ok {
		if strings.Trim(token, "-0123456789") == "" {
			return json.Number(token), nil // it keeps its digits: a chat id does not fit a float
		}
		return json.Number(fmt.Sprint(n)), nil
	}
	return value, nil
}

func (p *parser) container(n *node, depth int) error {
	closing := byte(']')
	if n.object = p.peek() == '{'; n.object {
		closing = '}'
	}
	list, object := []any{}, map[string]any{}
	p.at++
	for p.skip(); p.peek() != closing; p.skip() {
		if p.at == len(p.text) {
			p.at = n.start
			return p.fail(fmt.Sprintf("this bracket is never closed; add a %c", closing))
		}
		m := member{start: p.at, comma: -1}
		var err error
		if n.object {
			if m.key, err = p.key(); err != nil {
				return err
			}
		}
		if m.node, err = p.value(depth + 1); err != nil {
			return err
		}
		p.skip()
		if p.peek() == ',' {
			m.comma = p.at
			p.at++
		} else if p.peek() != closing && p.at < len(p.text) {
			p.at = m.end
			return p.fail(fmt.Sprintf("a comma or %c is missing after the value", closing))
		}
		list, object[m.key], n.members = append(list, m.value), m.value, append(n.members, m)
	}
	p.at++
	n.value = list
	if n.object {
		n.value = object
	}
	return nil
}

func (p *parser) key() (string, error) {
	start, key := p.at, p.token()
	readable := key != "" && !strings.ContainsAny(key, "“”‘’")
	if readable && (key[0] == '"' || key[0] == '\'') {
		readable = json5.Unmarshal([]byte(key), &key) == nil
	}
	p.skip()
	if !readable || p.peek() != ':' {
		p.at = start
		return "", p.fail(`a setting is written "key": value, with straight quotes and a colon, and a comment starts with //`)
	}
	p.at++
	return key, nil
}
