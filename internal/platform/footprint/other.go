//go:build !linux

package footprint

// Fit does nothing on a system whose memory limits are not read.
func Fit() {}
