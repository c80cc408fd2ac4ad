//go:build !linux

package db

import "os"

func flush(file *os.File) error { return file.Sync() }
