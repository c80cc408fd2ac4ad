package kernel

import "golang.org/x/sys/cpu"

func tile(c, a, b []float32, k, rowStep, colStep int) {
	switch {
	case cpu.X86.HasAVX512F:
		tileAVX512(&c[0], &a[0], &b[0], k, 4*rowStep, 4*colStep)
	case cpu.X86.HasAVX2 && cpu.X86.HasFMA:
		halfTileAVX2(&c[0], &a[0], &b[0], k, 4*rowStep, 4*colStep)
		halfTileAVX2(&c[4*Lanes], &a[4*rowStep], &b[0], k, 4*rowStep, 4*colStep)
	default:
		plainTile(c, a, b, k, rowStep, colStep)
	}
}

func dot(a, b []byte) int32 {
	n := len(a) &^ 15
	if n == 0 || !cpu.X86.HasAVX2 {
		return plainDot(a, b)
	}
	return dotAVX2(&a[0], &b[0], n) + plainDot(a[n:], b[n:])
}

//go:noescape
func tileAVX512(c, a, b *float32, k, rowBytes, colBytes int)

//go:noescape
func halfTileAVX2(c, a, b *float32, k, rowBytes, colBytes int)

//go:noescape
func dotAVX2(a, b *byte, n int) int32
