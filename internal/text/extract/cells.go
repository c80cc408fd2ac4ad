package extract

import (
	"encoding/binary"
	"slices"
	"strings"
)

// A Sheet is a grid as the file has it, with no guess at headers or totals.
// Its rows are packed, so that it takes little more memory than its text.
type Sheet struct {
	Name      string // empty for CSV and TSV
	Hidden    bool
	Merges    []Range // the value is in the first cell of each
	Separator rune    // of a CSV or TSV file
	// HiddenRows and HiddenColumns are those that a spreadsheet program would not show, in order.
	HiddenRows, HiddenColumns []int
	Origin                    *Origin // of a PDF's table

	rows   []address // 0 for an empty one
	packed *pack
}

// A Range is a block of cells, by indexes from 0, both ends included.
type Range struct{ Top, Left, Bottom, Right int }

// A Cell is one cell of a Sheet. In a CSV file it has only Text.
type Cell struct {
	Text string // as shown, except that a date is YYYY-MM-DD
	Kind Kind
	// Value is what a workbook stores behind the text. It is, by kind: a decimal number with no
	// exponent ("0.125" for 12.5%); a date as YYYY-MM-DD, with " HH:MM:SS" if it has a time;
	// "TRUE" or "FALSE"; an error such as "#DIV/0!"; or a formula's text result.
	Value string
	// Formula has no "=". It is sure to be kept only for the first formula of a row.
	Formula string
	// Indent is how far a label is set in. Only the order of the numbers matters.
	Indent uint8
	// Scale is the power of ten by which the number format divides Value to show it: 3 for thousands.
	Scale uint8
}

// indentOf measures the spaces before a label. One alone is more often a slip than an indent.
func indentOf(text string) uint8 {
	count := 0
	for _, r := range text {
		if r == '\t' {
			count += 3
		} else if r != ' ' && r != '\u00a0' {
			break
		}
		count++
	}
	if count < 2 {
		return 0
	}
	return uint8(min(count, maxIndent))
}

const maxIndent = 100

// A Kind is the type of a cell's value.
type Kind uint8

// The kinds of value.
const (
	Plain Kind = iota // text as it was typed
	String
	Number
	Percent
	Date
	Bool
	Error
	unsaved // a formula whose result is still to be worked out
)

// Len counts the rows down to the last that is set, empty ones too.
func (s Sheet) Len() int { return len(s.rows) }

// WithoutRows returns an empty sheet with the same name, merges and hidden parts, for a share of this one's cells.
func (s Sheet) WithoutRows() Sheet {
	s.rows, s.packed = nil, nil
	return s
}

// RowHidden reports whether a spreadsheet program would leave out the row with an index.
func (s Sheet) RowHidden(index int) bool {
	_, hidden := slices.BinarySearch(s.HiddenRows, index)
	return hidden
}

// SetRow stores the row with an index. The cells are copied.
func (s *Sheet) SetRow(index int, cells []Cell) {
	s.rows = append(s.rows, make([]address, max(0, index+1-len(s.rows)))...)
	s.rows[index] = 0
	if len(cells) == 0 {
		return
	}
	if s.packed == nil {
		s.packed = new(pack)
	}
	s.rows[index] = s.packed.add(func(data []byte) []byte {
		data = binary.AppendUvarint(data, uint64(len(cells)))
		for _, c := range cells {
			if c == (Cell{Text: c.Text}) {
				data = appendText(data, c.Text, false)
				continue
			}
			same := c.Value == c.Text
			if same {
				c.Value = ""
			}
			data = append(appendText(data, c.Text, true), byte(c.Kind), c.Indent, c.Scale)
			data = appendText(appendText(data, c.Value, same), c.Formula, false)
		}
		return data
	})
}

// Row returns the cells of a row, as many as it has. It writes over reuse, which may be nil.
func (s Sheet) Row(index int, reuse []Cell) []Cell {
	cells := reuse[:0]
	if index >= len(s.rows) || s.rows[index] == 0 {
		return cells
	}
	count, data := cutNumber(s.packed.from(s.rows[index]))
	for range count {
		var c Cell
		var typed, same bool
		if c.Text, typed, data = cutText(data); typed {
			c.Kind, c.Indent, c.Scale = Kind(data[0]), data[1], data[2]
			if c.Value, same, data = cutText(data[3:]); same {
				c.Value = c.Text
			}
			c.Formula, _, data = cutText(data)
		}
		cells = append(cells, c)
	}
	return cells
}

// rewrite packs the rows afresh after change has had each.
func (s *Sheet) rewrite(change func(index int, row []Cell)) {
	old := *s
	s.rows, s.packed = make([]address, 0, old.Len()), nil
	var row []Cell
	for r := range old.Len() {
		row = old.Row(r, row)
		change(r, row)
		s.SetRow(r, row)
	}
}

// A pack holds records in a few long strings, which cost the collector nothing and are never copied as it grows.
type pack struct {
	chunks  []string
	open    strings.Builder // the last chunk
	scratch []byte
}

// An address is one more than a record's chunk and its offset there, joined.
type address uint32

const offsetBits = 20

// add keeps the record that write appends to its argument.
func (p *pack) add(write func([]byte) []byte) address {
	if len(p.chunks) == 0 || p.open.Len() >= 1<<offsetBits {
		if n := len(p.chunks); n > 0 {
			p.chunks[n-1] = strings.Clone(p.chunks[n-1]) // without its spare room
		}
		p.chunks = append(p.chunks, "")
		p.open.Reset()
	}
	last := len(p.chunks) - 1
	at := address(last<<offsetBits|p.open.Len()) + 1
	p.scratch = write(p.scratch[:0])
	p.open.Write(p.scratch)
	p.chunks[last] = p.open.String()
	return at
}

// from returns a record, and whatever follows it.
func (p *pack) from(at address) string {
	return p.chunks[(at-1)>>offsetBits][(at-1)&(1<<offsetBits-1):]
}

// appendText writes a text after its length, which carries one flag.
func appendText(data []byte, text string, flag bool) []byte {
	head := uint64(len(text)) << 1
	if flag {
		head |= 1
	}
	return append(binary.AppendUvarint(data, head), text...)
}

func cutText(data string) (text string, flag bool, rest string) {
	head, data := cutNumber(data)
	return data[:head>>1], head&1 == 1, data[head>>1:]
}

func cutNumber(data string) (n int, rest string) {
	for i := 0; ; i++ {
		n |= int(data[i]&0x7f) << (7 * i)
		if data[i] < 0x80 {
			return n, data[i+1:]
		}
	}
}
