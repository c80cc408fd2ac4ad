package workbook

import (
	"context"
	"errors"
	"strings"
)

// A Grid is the values of one sheet.
type Grid struct {
	Name   string
	Hidden bool
	Merges []Area
	Cells  []GridCell // row by row
}

// A GridCell counts rows and columns from 1.
type GridCell struct {
	Row, Column int
	Value       Value
}

// The reasons why ReadValues cannot read a file, other than its size.
var (
	ErrLocked     = errors.New("the workbook needs a password")
	ErrUnreadable = errors.New("the workbook is damaged, or of another format")
)

// ReadValues reads the saved values of a file whose format is "xls", "xlsb" or "ods". Number formats are not
// read, except that a date is told from a number. take gets a large sheet in several Grids of the same Name.
func ReadValues(ctx context.Context, cacheDir, format string, data []byte, take func(Grid)) error {
	ctx, stop := context.WithTimeout(ctx, timeLimit)
	defer stop()
	var refused error
	err := job.Stream(ctx, question{CacheDir: cacheDir, Read: &file{Format: format, Data: data}}, func(a answer) {
		switch {
		case strings.Contains(a.Refusal, "password"):
			refused = ErrLocked
		case a.Refusal != "":
			refused = ErrUnreadable
		default:
			take(a.Grid)
		}
	})
	if err != nil {
		return explain(err)
	}
	return refused
}

func readValues(cacheDir string, f file, send func(answer)) error {
	const cellsInPiece = 20_000
	wasm, err := startModule(cacheDir)
	if err != nil {
		return err
	}
	defer wasm.close()
	var r request
	r.text(f.Format)
	values, err := wasm.call("read", append(r, f.Data...))
	if refused, is := errors.AsType[refusal](err); is {
		send(answer{Refusal: string(refused)})
		return nil
	}
	for len(values) > 0 {
		grid := Grid{Name: values.text(), Hidden: values.byte() == 1}
		for range values.int() {
			grid.Merges = append(grid.Merges, Area{0, values.int(), values.int(), values.int(), values.int()})
		}
		for range values.int() {
			c := GridCell{values.int(), values.int(), values.value()}
			if len(grid.Cells) >= cellsInPiece && c.Row != grid.Cells[len(grid.Cells)-1].Row {
				send(answer{Grid: grid})
				grid.Cells, grid.Merges = nil, nil
			}
			grid.Cells = append(grid.Cells, c)
		}
		send(answer{Grid: grid})
	}
	return err
}
