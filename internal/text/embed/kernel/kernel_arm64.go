package kernel

func tile(c, a, b []float32, k, rowStep, colStep int) {
	halfTileNEON(&c[0], &a[0], &b[0], k, 4*rowStep, 4*colStep)
	halfTileNEON(&c[4*Lanes], &a[4*rowStep], &b[0], k, 4*rowStep, 4*colStep)
}

func dot(a, b []byte) int32 { return plainDot(a, b) }

//go:noescape
func halfTileNEON(c, a, b *float32, k, rowBytes, colBytes int)
