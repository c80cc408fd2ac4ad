package bert

import (
	"fmt"
	"math"

	"github.com/cabinet/cabinet/internal/text/embed/kernel"
)

const lanes = kernel.Lanes

// A matrix holds the states of a text's tokens in panels of sixteen: panel by
// panel, then feature by feature. So the weights are used as they lie in the file.
type matrix [][]float32

type workspace struct {
	state, query, key, value, mixed, inner matrix
	scores, values                         []float32
}

func (m *Model) newWorkspace() *workspace {
	panels := func(features int) matrix {
		x := make(matrix, window/lanes)
		for p := range x {
			x[p] = make([]float32, features*lanes)
		}
		return x
	}
	return &workspace{
		panels(m.Width), panels(m.Width), panels(m.Width), panels(m.Width), panels(m.Width), panels(m.Inner),
		make([]float32, window*lanes), make([]float32, m.Width/m.Heads*window),
	}
}

// Encode returns the text's vector. Text beyond the window is left out.
func (m *Model) Encode(text string) ([]float32, error) {
	tokens := m.vocabulary.tokens(text, min(window, m.Positions))
	w, _ := m.scratch.Get().(*workspace)
	if w == nil {
		w = m.newWorkspace()
	}
	defer m.scratch.Put(w)
	state := w.state[:(len(tokens)+lanes-1)/lanes]
	clear(state[len(state)-1])
	vector := make([]float32, m.Width)
	for t, token := range tokens {
		if err := readFloats(m.file, m.wordsAt+4*int64(token)*int64(m.Width), vector); err != nil {
			return nil, fmt.Errorf("read the model: %w", err)
		}
		for f, x := range vector {
			state[t/lanes][f*lanes+t%lanes] = x + m.positions[t*m.Width+f] + m.segment[f]
		}
	}
	m.normalise(state, m.norm)
	for _, l := range m.layers {
		project(w.query, state, l.query, false)
		project(w.key, state, l.key, false)
		project(w.value, state, l.value, false)
		m.attend(w, len(tokens))
		project(state, w.mixed[:len(state)], l.merge, true)
		m.normalise(state, l.mergeNorm)
		project(w.inner, state, l.expand, false)
		for _, panel := range w.inner[:len(state)] {
			for i, x := range panel {
				panel[i] = max(x, 0) + m.gelu.at(math.Float32frombits(math.Float32bits(x)&^(1<<31)))
			}
		}
		project(state, w.inner[:len(state)], l.reduce, true)
		m.normalise(state, l.reduceNorm)
	}
	var square float64
	for f := range vector {
		vector[f] = 0
		for t := range tokens {
			vector[f] += state[t/lanes][f*lanes+t%lanes]
		}
		square += float64(vector[f] * vector[f])
	}
	for f := range vector {
		vector[f] /= float32(math.Sqrt(square))
	}
	return vector, nil
}

// project applies a linear map to each panel of in, and writes or adds the result to out.
func project(out, in matrix, p params, add bool) {
	// A block of the weights stays in the processor's cache while every panel passes by.
	const block = 8 * kernel.Rows
	k := len(p.weight) / len(p.bias)
	for first := 0; first < len(p.bias); first += block {
		last := min(first+block, len(p.bias))
		for i, panel := range in {
			if !add {
				clear(out[i][first*lanes : last*lanes])
			}
			for row := first; row < last; row += kernel.Rows {
				tile := out[i][row*lanes:]
				kernel.Tile(tile, p.weight[row*k:], panel, k, k, 1)
				// The bias is one more column, times a row of ones.
				kernel.Tile(tile, p.bias[row:], ones[:], 1, 1, 1)
			}
		}
	}
}

var ones = [lanes]float32{1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1}

// attend mixes the values of the n tokens into w.mixed, head by head.
func (m *Model) attend(w *workspace, n int) {
	size, panels := m.Width/m.Heads, (n+lanes-1)/lanes
	scale := float32(1 / math.Sqrt(float64(size)))
	for head := 0; head < m.Width*lanes; head += size * lanes {
		for p := range panels {
			for f := range size {
				copy(w.values[f*window+p*lanes:][:lanes], w.value[p][head+f*lanes:])
			}
		}
		for p := range panels {
			clear(w.scores[:panels*lanes*lanes])
			for t := 0; t < n; t += kernel.Rows {
				kernel.Tile(w.scores[t*lanes:], w.key[t/lanes][head+t%lanes:], w.query[p][head:], size, 1, lanes)
			}
			totals := m.soften(w.scores[:n*lanes], scale)
			mixed := w.mixed[p][head:][:size*lanes]
			clear(mixed)
			for f := 0; f < size; f += kernel.Rows {
				kernel.Tile(mixed[f*lanes:], w.values[f*window:], w.scores, n, window, 1)
			}
			for i := range mixed {
				mixed[i] /= totals[i%lanes]
			}
		}
	}
}

// soften turns each lane's scores into weights, and returns what they add up to.
func (m *Model) soften(scores []float32, scale float32) (totals [lanes]float32) {
	highest := [lanes]float32(scores)
	for i, x := range scores {
		if x > highest[i%lanes] {
			highest[i%lanes] = x
		}
	}
	for i, x := range scores {
		scores[i] = m.exp.at((highest[i%lanes] - x) * scale)
		totals[i%lanes] += scores[i]
	}
	return totals
}

// normalise applies layer normalisation to each token.
func (m *Model) normalise(x matrix, p params) {
	for _, panel := range x {
		var mean, spread [lanes]float32
		for i, v := range panel {
			mean[i%lanes] += v
			spread[i%lanes] += v * v
		}
		for lane := range lanes {
			mean[lane] /= float32(m.Width)
			variance := max(0, spread[lane]/float32(m.Width)-mean[lane]*mean[lane])
			spread[lane] = float32(1 / math.Sqrt(float64(variance+m.Epsilon)))
		}
		for f, gain := range p.weight {
			row, bias := (*[lanes]float32)(panel[f*lanes:]), p.bias[f]
			for lane := range row {
				row[lane] = (row[lane]-mean[lane])*spread[lane]*gain + bias
			}
		}
	}
}

// A curve is a table of a function that has faded to nothing by 16.
type curve struct{ points *[curvePoints]float32 }

const (
	curveSteps  = 512 // in each unit
	curvePoints = 16 * curveSteps
)

func newCurve(fn func(float64) float64) curve {
	c := curve{new([curvePoints]float32)}
	for i := range c.points {
		c.points[i] = float32(fn((float64(i) + 0.5) / curveSteps))
	}
	return c
}

func (c curve) at(x float32) float32 {
	return c.points[min(uint(int(x*curveSteps)), curvePoints-1)]
}

// geluCurve is what GELU adds to max(x, 0), by the size of x.
func geluCurve() curve {
	return newCurve(func(x float64) float64 { return -x * math.Erfc(x/math.Sqrt2) / 2 })
}

func expCurve() curve { return newCurve(func(x float64) float64 { return math.Exp(-x) }) }
