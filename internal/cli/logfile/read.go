package logfile

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strings"
	"time"
)

// Tail calls each for the log's last n lines and, if follow is set, for every
// later one until the context ends, across rotations.
func Tail(ctx context.Context, path string, n int, follow bool, each func(line string)) error {
	var seen os.FileInfo
	var offset int64
	for first := true; ; first = false {
		data, info, err := readFrom(path, seen, &offset)
		if err != nil && (!follow || !os.IsNotExist(err)) {
			return err
		}
		seen = info
		lines := slices.Collect(strings.Lines(string(data)))
		if first {
			lines = lines[max(len(lines)-n, 0):]
		}
		for _, line := range lines {
			each(strings.TrimSuffix(line, "\n"))
		}
		if !follow {
			return nil
		}
		select {
		case <-ctx.Done():
			return nil
		case <-time.After(200 * time.Millisecond):
		}
	}
}

// readFrom returns the whole lines past offset, or all of a file that is new.
func readFrom(path string, seen os.FileInfo, offset *int64) ([]byte, os.FileInfo, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, nil, err
	}
	defer f.Close()
	info, err := f.Stat()
	if err != nil {
		return nil, nil, err
	}
	if !os.SameFile(info, seen) || info.Size() < *offset {
		*offset = 0
	}
	data, err := io.ReadAll(io.NewSectionReader(f, *offset, info.Size()-*offset))
	data = data[:bytes.LastIndexByte(data, '\n')+1]
	*offset += int64(len(data))
	return data, info, err
}

// Format turns a line of the log into one for people.
func Format(line string) string {
	var head struct {
		Time       time.Time
		Level, Msg string
	}
	var fields map[string]json.RawMessage
	if json.Unmarshal([]byte(line), &head) != nil || json.Unmarshal([]byte(line), &fields) != nil {
		return line
	}
	var out strings.Builder
	fmt.Fprintf(&out, "%s %-5s %s", head.Time.Local().Format(time.DateTime), head.Level, head.Msg)
	for _, key := range slices.Sorted(maps.Keys(fields)) {
		if key != "time" && key != "level" && key != "msg" {
			fmt.Fprintf(&out, " %s=%s", key, fields[key])
		}
	}
	return out.String()
}
