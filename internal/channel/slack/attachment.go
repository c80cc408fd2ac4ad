package slack

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/cabinet/cabinet/internal/channel"
)

type file struct {
	Name string
	Size int64
	URL  string `json:"url_private"`
}

// An attachment holds pasted cells, a forwarded message, or the preview of a link.
type attachment struct {
	Shared        bool   `json:"is_share"`
	LinkedMessage bool   `json:"is_msg_unfurl"`
	FromURL       string `json:"from_url"`
	Author        string `json:"author_name"`
	Text          string
	Blocks        []block
	Files         []file
	MessageBlocks []struct {
		Message struct{ Blocks []block }
	} `json:"message_blocks"`
}

// A block is read loosely, since each kind gives its fields another shape.
type block struct {
	Type     string
	Rows     json.RawMessage
	Elements json.RawMessage
}

// enclose adds to a message what the event holds besides its text, and reports whether there was any.
func enclose(m *channel.Message, e event) bool {
	text, files := m.Text, e.Files
	m.Text = paragraphs(m.Text, tables(e.Blocks))
	for _, a := range e.Attachments {
		switch {
		case a.Shared || a.LinkedMessage:
			m.AddForward(a.Author, a.forwarded())
			files = append(files, a.Files...)
		case a.FromURL == "": // a link's preview is not the sender's
			m.Text = paragraphs(m.Text, tables(a.Blocks))
		}
	}
	for _, f := range files {
		if f.URL == "" {
			m.Options.Unread = append(m.Options.Unread, "Slack did not hand over a file. Check that the app has the scope files:read.")
		} else {
			m.Files = append(m.Files, channel.File{Name: f.Name, Ref: f.URL, Size: f.Size})
		}
	}
	return len(files) > 0 || m.Text != text
}

func (a attachment) forwarded() string {
	blocks := a.Blocks
	for _, original := range a.MessageBlocks {
		blocks = append(blocks, original.Message.Blocks...)
	}
	text, _ := readText(a.Text, "")
	var rich []string
	for _, b := range blocks {
		var elements any
		if json.Unmarshal(b.Elements, &elements) == nil {
			rich = append(rich, textOf(elements))
		}
	}
	return paragraphs(cmp.Or(text, paragraphs(rich...)), tables(blocks))
}

// tables writes the table blocks in Markdown.
func tables(blocks []block) string {
	var all []string
	for _, b := range blocks {
		var rows [][]any
		if b.Type != "table" || json.Unmarshal(b.Rows, &rows) != nil {
			continue
		}
		var table strings.Builder
		for i, row := range rows {
			for _, cell := range row {
				words := strings.Join(strings.Fields(textOf(cell)), " ")
				table.WriteString("| " + strings.ReplaceAll(words, "|", `\|`) + " ")
			}
			table.WriteString("|\n")
			if i == 0 {
				table.WriteString(strings.Repeat("|---", len(row)) + "|\n")
			}
		}
		all = append(all, table.String())
	}
	return paragraphs(all...)
}

// textOf returns the words of a cell or of rich text.
func textOf(node any) string {
	switch node := node.(type) {
	case string:
		return node
	case float64:
		number, _ := json.Marshal(node) // unlike fmt, without an exponent
		return string(number)
	case []any:
		var text strings.Builder
		for _, child := range node {
			text.WriteString(textOf(child))
		}
		return text.String()
	case map[string]any:
		if node["elements"] != nil {
			return fmt.Sprintln(textOf(node["elements"]))
		}
		return cmp.Or(textOf(node["text"]), textOf(node["value"]), textOf(node["url"]))
	default:
		return ""
	}
}

func paragraphs(parts ...string) (text string) {
	for _, part := range parts {
		text = strings.TrimSpace(text + "\n\n" + strings.TrimSpace(part))
	}
	return text
}
