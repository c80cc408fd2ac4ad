// Package bert runs a BERT sentence encoder, such as all-MiniLM-L6-v2, from the
// files that its publisher ships: config.json, vocab.txt and model.safetensors.
// A text's vector is the mean of its tokens' last states, at unit length.
package bert

import (
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"unsafe"

	"github.com/cabinet/cabinet/internal/text/embed/kernel"
)

// window is how many tokens of a text are read, which is what such models were trained on.
const window = 256

type config struct {
	Type       string  `json:"model_type"`
	Activation string  `json:"hidden_act"`
	Width      int     `json:"hidden_size"`
	Inner      int     `json:"intermediate_size"`
	Heads      int     `json:"num_attention_heads"`
	Layers     int     `json:"num_hidden_layers"`
	Positions  int     `json:"max_position_embeddings"`
	Words      int     `json:"vocab_size"`
	Epsilon    float32 `json:"layer_norm_eps"`
}

// params are the weights of a linear map, row by output, or the gains of a normalisation.
type params struct{ weight, bias []float32 }

type layer struct{ query, key, value, merge, mergeNorm, expand, reduce, reduceNorm params }

// A Model is safe for concurrent use.
type Model struct {
	config
	vocabulary vocabulary
	// The words' vectors are half of the file, and a text needs few, so they stay on disk.
	file      *os.File
	wordsAt   int64
	positions []float32
	segment   []float32
	norm      params
	layers    []layer
	gelu, exp curve
	scratch   sync.Pool
}

// Load reads the model in a folder.
func Load(dir string) (*Model, error) {
	m := &Model{gelu: geluCurve(), exp: expCurve()}
	data, err := os.ReadFile(filepath.Join(dir, "config.json"))
	if err != nil {
		return nil, err
	}
	if err := json.Unmarshal(data, &m.config); err != nil {
		return nil, fmt.Errorf("config.json: %w", err)
	}
	if m.Type != "bert" || m.Activation != "gelu" || min(m.Heads, m.Width, m.Inner) < 1 || m.Positions < 2 ||
		m.Width%(m.Heads*kernel.Rows) != 0 || m.Inner%kernel.Rows != 0 {
		return nil, errors.New("config.json does not describe a BERT model like all-MiniLM-L6-v2")
	}
	if m.vocabulary, err = readVocabulary(filepath.Join(dir, "vocab.txt"), m.Words); err != nil {
		return nil, err
	}
	if m.file, err = os.Open(filepath.Join(dir, "model.safetensors")); err != nil {
		return nil, err
	}
	if err := m.readWeights(); err != nil {
		m.file.Close()
		return nil, fmt.Errorf("model.safetensors: %w", err)
	}
	return m, nil
}

// Close releases the model's file.
func (m *Model) Close() error { return m.file.Close() }

func (m *Model) readWeights() error {
	t, err := readHeader(m.file)
	if err != nil {
		return err
	}
	linear := func(name string, out, in int) params {
		return params{t.read(name+".weight", out, in), t.read(name+".bias", out)}
	}
	norm := func(name string) params {
		return params{t.read(name+".LayerNorm.weight", m.Width), t.read(name+".LayerNorm.bias", m.Width)}
	}
	m.wordsAt = t.find("embeddings.word_embeddings.weight", m.Words, m.Width)
	m.positions = t.read("embeddings.position_embeddings.weight", m.Positions, m.Width)
	m.segment = t.read("embeddings.token_type_embeddings.weight", 2, m.Width)
	m.norm = norm("embeddings")
	for i := 0; i < m.Layers && t.err == nil; i++ {
		at := fmt.Sprintf("encoder.layer.%d.", i)
		m.layers = append(m.layers, layer{
			query:      linear(at+"attention.self.query", m.Width, m.Width),
			key:        linear(at+"attention.self.key", m.Width, m.Width),
			value:      linear(at+"attention.self.value", m.Width, m.Width),
			merge:      linear(at+"attention.output.dense", m.Width, m.Width),
			mergeNorm:  norm(at + "attention.output"),
			expand:     linear(at+"intermediate.dense", m.Inner, m.Width),
			reduce:     linear(at+"output.dense", m.Width, m.Inner),
			reduceNorm: norm(at + "output"),
		})
	}
	return t.err
}

// tensors reads a safetensors file, and keeps the first error.
type tensors struct {
	file        *os.File
	start, size int64
	err         error
	header      map[string]struct {
		Type    string   `json:"dtype"`
		Shape   []int    `json:"shape"`
		Offsets [2]int64 `json:"data_offsets"`
	}
}

func readHeader(file *os.File) (*tensors, error) {
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	var length int64
	if err := binary.Read(file, binary.LittleEndian, &length); err != nil {
		return nil, err
	}
	t := &tensors{file: file, start: 8 + length, size: info.Size()}
	return t, json.NewDecoder(io.LimitReader(file, length)).Decode(&t.header)
}

// find returns where in the file a tensor begins.
func (t *tensors) find(name string, shape ...int) int64 {
	h := t.header[name]
	if t.err == nil && (h.Type != "F32" || !slices.Equal(h.Shape, shape) || t.start+h.Offsets[1] > t.size) {
		t.err = fmt.Errorf("%s is missing, cut short, or not 32-bit floats of shape %v", name, shape)
	}
	return t.start + h.Offsets[0]
}

func (t *tensors) read(name string, shape ...int) []float32 {
	at := t.find(name, shape...)
	if t.err != nil {
		return nil
	}
	n := 1
	for _, side := range shape {
		n *= side
	}
	values := make([]float32, n)
	t.err = readFloats(t.file, at, values)
	return values
}

// readFloats fills values from the file, whose byte order is that of every processor Cabinet is built for.
func readFloats(file *os.File, at int64, values []float32) error {
	_, err := file.ReadAt(unsafe.Slice((*byte)(unsafe.Pointer(&values[0])), 4*len(values)), at)
	return err
}
