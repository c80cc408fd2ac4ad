package workbook

import (
	"encoding/binary"
	"math"
)

// A request is written for the module in the encoding that engine/src/wire.rs describes.
type request []byte

func (r *request) byte(b byte) { *r = append(*r, b) }

func (r *request) ints(numbers ...int) {
	for _, n := range numbers {
		*r = binary.LittleEndian.AppendUint32(*r, uint32(n))
	}
}

func (r *request) text(text string) {
	r.ints(len(text))
	*r = append(*r, text...)
}

func (r *request) value(v Value) {
	r.byte(byte(v.Kind))
	switch v.Kind {
	case Number, Bool:
		*r = binary.LittleEndian.AppendUint64(*r, math.Float64bits(v.Number))
	case Text, Error:
		r.text(v.Text)
	}
}

// A reply is what is left of the module's answer.
type reply []byte

func (r *reply) take(length int) []byte {
	taken := (*r)[:length]
	*r = (*r)[length:]
	return taken
}

func (r *reply) byte() byte   { return r.take(1)[0] }
func (r *reply) int() int     { return int(binary.LittleEndian.Uint32(r.take(4))) }
func (r *reply) text() string { return string(r.take(r.int())) }

func (r *reply) value() Value {
	v := Value{Kind: Kind(r.byte())}
	switch v.Kind {
	case Number, Bool:
		v.Number = math.Float64frombits(binary.LittleEndian.Uint64(r.take(8)))
	case Text, Error, Date:
		v.Text = r.text()
	}
	return v
}
