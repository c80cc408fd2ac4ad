package ui

import (
	"bytes"
	"context"
	"fmt"
	"hash/fnv"
	"io"
	"slices"
	"strings"

	"github.com/a-h/templ"
	"golang.org/x/net/html"
)

const (
	// Allowance is how many bytes the long parts of one page share.
	Allowance = 44_000
	// glimpse is what a part may take even after that is spent.
	glimpse = 2_000
)

type allowance struct {
	left  int
	whole []string
}

type allowanceKey struct{}

// WithAllowance returns the context in which to render one page. The parts that are named in whole, apart
// by commas, are never held back; "*" stands for all. Without this context, nothing is.
func WithAllowance(ctx context.Context, whole string) context.Context {
	return context.WithValue(ctx, allowanceKey{}, &allowance{Allowance, strings.Split(whole, ",")})
}

// Long shows as much of its children as the page has room for, and a button that fetches them whole.
func Long() templ.Component { return long("Show all") }

func long(label string) templ.Component {
	return templ.ComponentFunc(func(ctx context.Context, w io.Writer) error {
		room, _ := ctx.Value(allowanceKey{}).(*allowance)
		children := templ.GetChildren(ctx)
		var content bytes.Buffer
		if err := children.Render(context.WithValue(templ.ClearChildren(ctx), allowanceKey{}, nil), &content); err != nil {
			return err
		}
		shown, button := content.Bytes(), ""
		if room == nil || len(shown) <= max(room.left, glimpse) {
			room.take(len(shown))
			_, err := w.Write(shown)
			return err
		}
		name := digest(shown)
		part := beginning(shown, max(room.left, glimpse))
		if !room.wants(name) {
			shown, button = part, `<button type="button" data-whole>`+label+`</button>`
		}
		room.left = 0
		_, err := fmt.Fprintf(w, `<div class="long" tabindex="-1" data-long="%s">%s%s</div>`, name, shown, button)
		return err
	})
}

func (a *allowance) take(n int) {
	if a != nil {
		a.left -= n
	}
}

func (a *allowance) wants(name string) bool {
	return slices.Contains(a.whole, name) || a.whole[0] == "*"
}

// copied returns the attributes of a button that copies a text. A long one is fetched when it is pressed.
func copied(ctx context.Context, text string) templ.Attributes {
	room, _ := ctx.Value(allowanceKey{}).(*allowance)
	if room == nil || len(text) <= glimpse {
		return templ.Attributes{"data-copy": text}
	}
	name := digest([]byte(text))
	if !room.wants(name) {
		text = ""
	}
	return templ.Attributes{"data-copy": text, "data-long": name}
}

func digest(content []byte) string {
	sum := fnv.New64a()
	_, _ = sum.Write(content) // a hash never fails
	return fmt.Sprintf("%x", sum.Sum64())
}

// beginning returns about the first so many bytes of well-formed HTML, with its open elements closed.
// It ends at a block where it can, and never inside an element that makes sense only whole.
func beginning(page []byte, most int) []byte {
	var open, openAtEnd []string
	end, at := 0, 0
	divisible := func() bool {
		return !slices.ContainsFunc(open, func(tag string) bool {
			return slices.Contains([]string{"a", "button", "dialog", "form", "svg", "tr"}, tag)
		})
	}
	for tokens := html.NewTokenizer(bytes.NewReader(page)); at <= most; {
		kind, start := tokens.Next(), at
		at += len(tokens.Raw())
		name, _ := tokens.TagName()
		switch tag := string(name); {
		case kind == html.ErrorToken:
			return page
		case kind == html.StartTagToken && !slices.Contains([]string{"br", "hr", "img", "input"}, tag):
			open = append(open, tag)
		case kind == html.EndTagToken && len(open) > 0:
			open = open[:len(open)-1]
			if at <= most && divisible() && slices.Contains([]string{"p", "li", "tr", "dd", "pre", "div"}, tag) {
				end, openAtEnd = at, slices.Clone(open)
			}
		case kind == html.TextToken && min(at, most)-end > glimpse/2 && divisible():
			if space := bytes.LastIndexAny(page[start:min(at, most)], " \n。"); space >= 0 {
				end, openAtEnd = start+space, slices.Clone(open)
			}
		}
	}
	part := slices.Clone(page[:end])
	for _, tag := range slices.Backward(openAtEnd) {
		part = append(part, "</"+tag+">"...)
	}
	return part
}
