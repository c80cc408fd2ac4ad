// Package kernel holds the two loops on which embedding and searching by meaning
// spend their time, with the processor's vector instructions where it has them.
package kernel

// The size of a tile.
const (
	Rows  = 8
	Lanes = 16
)

// Tile adds the product of a (Rows by k) and b (k by Lanes) to c (Rows by Lanes).
// b and c are dense. The element of a at row i and column j is a[i*rowStep+j*colStep].
func Tile(c, a, b []float32, k, rowStep, colStep int) {
	// The assembly checks no bounds.
	_, _, _ = c[Rows*Lanes-1], a[(Rows-1)*rowStep+(k-1)*colStep], b[k*Lanes-1]
	tile(c, a, b, k, rowStep, colStep)
}

// Dot returns the dot product of two equally long vectors of signed bytes.
func Dot(a, b []byte) int32 { return dot(a, b[:len(a)]) }

func plainTile(c, a, b []float32, k, rowStep, colStep int) {
	for i := range Rows {
		for lane := 0; lane < Lanes; lane += 4 {
			var s0, s1, s2, s3 float32
			for j := range k {
				w, x := a[i*rowStep+j*colStep], (*[4]float32)(b[j*Lanes+lane:])
				s0, s1, s2, s3 = s0+w*x[0], s1+w*x[1], s2+w*x[2], s3+w*x[3]
			}
			out := (*[4]float32)(c[i*Lanes+lane:])
			out[0], out[1], out[2], out[3] = out[0]+s0, out[1]+s1, out[2]+s2, out[3]+s3
		}
	}
}

func plainDot(a, b []byte) (sum int32) {
	b = b[:len(a)]
	for i, x := range a {
		sum += int32(int8(x)) * int32(int8(b[i]))
	}
	return sum
}
