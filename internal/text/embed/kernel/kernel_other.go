//go:build !amd64 && !arm64

package kernel

func tile(c, a, b []float32, k, rowStep, colStep int) { plainTile(c, a, b, k, rowStep, colStep) }

func dot(a, b []byte) int32 { return plainDot(a, b) }
