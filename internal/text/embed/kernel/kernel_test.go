package kernel

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"golang.org/x/sys/cpu"
)

// eachProcessor runs the test again without each set of instructions in turn.
func eachProcessor(t *testing.T, test func(*testing.T)) {
	features := cpu.X86
	defer func() { cpu.X86 = features }()
	t.Run("all", test)
	cpu.X86.HasAVX512F = false
	t.Run("without AVX-512", test)
	cpu.X86.HasAVX2 = false
	t.Run("without AVX2", test)
}

func TestTileMultiplies(t *testing.T) {
	eachProcessor(t, func(t *testing.T) {
		r := rand.New(rand.NewPCG(1, 2))
		random := func(n int) []float32 {
			v := make([]float32, n)
			for i := range v {
				v[i] = r.Float32() - 0.5
			}
			return v
		}
		for _, s := range []struct{ k, rowStep, colStep int }{{1, 1, 1}, {384, 384, 1}, {32, 1, 16}, {7, 48, 1}} {
			a, b, c := random(Rows*s.rowStep+s.k*s.colStep), random(s.k*Lanes), random(Rows*Lanes)
			want := slices.Clone(c)
			Tile(c, a, b, s.k, s.rowStep, s.colStep)
			for at := range want {
				for j := range s.k {
					want[at] += a[at/Lanes*s.rowStep+j*s.colStep] * b[j*Lanes+at%Lanes]
				}
				if math.Abs(float64(c[at]-want[at])) > 1e-4 {
					t.Fatalf("%+v: element %d is %v, want %v", s, at, c[at], want[at])
				}
			}
		}
	})
}

func TestDotOfAnyLength(t *testing.T) {
	eachProcessor(t, func(t *testing.T) {
		r := rand.New(rand.NewPCG(3, 4))
		var a, b []byte
		var want int32
		for range 400 {
			if got := Dot(a, b); got != want {
				t.Fatalf("length %d: got %d, want %d", len(a), got, want)
			}
			x, y := r.Int32N(256)-128, r.Int32N(256)-128
			a, b, want = append(a, byte(x)), append(b, byte(y)), want+x*y
		}
	})
}
