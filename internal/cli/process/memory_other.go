//go:build !linux

package process

// FitMemory does nothing on a system whose memory limits are not read.
func FitMemory() {}
