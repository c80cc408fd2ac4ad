// Package disk tells when a disk has no room left.
package disk

import (
	"errors"
	"os"
	"syscall"
)

// probeBytes is about what the records of a few turns take.
const probeBytes = 256 << 10

// Check returns an error unless a small file can be written in dir. Unlike a count
// of the free blocks, that also notices a quota or a read-only mount.
func Check(dir string) error {
	file, err := os.CreateTemp(dir, ".writing-*")
	if err != nil {
		return err
	}
	defer os.Remove(file.Name())
	_, err = file.Write(make([]byte, probeBytes))
	return errors.Join(err, file.Close())
}

// Full reports whether a file or a database failed for lack of room.
func Full(err error) bool {
	const (
		sqliteFull         = 13
		sqliteCannotGrow   = 4874 // SQLITE_IOERR_SHMSIZE: the index of the write-ahead log
		postgresDiskIsFull = "53100"
	)
	var sqlite interface{ Code() int }
	if errors.As(err, &sqlite) {
		return sqlite.Code() == sqliteFull || sqlite.Code() == sqliteCannotGrow
	}
	var postgres interface{ SQLState() string }
	if errors.As(err, &postgres) {
		return postgres.SQLState() == postgresDiskIsFull
	}
	return errors.Is(err, errFull) || errors.Is(err, syscall.EDQUOT)
}
