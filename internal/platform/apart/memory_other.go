//go:build !linux

package apart

// LimitMemory does nothing where the system has no such limit.
func LimitMemory(uint64) {}
