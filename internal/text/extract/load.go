package extract

import (
	"context"

	"github.com/cabinet/cabinet/internal/platform/fault"
)

// The limits on one file. What an email's attachments unpack to, and their cells, count together.
const (
	MaxBytes    = 50 << 20
	MaxUnpacked = 500 << 20
	MaxPages    = 3000
	MaxRows     = 1_000_000

	maxColumns = 16_384 // as in a spreadsheet program
	// maxCells counts the gaps in rows too. It is about what a CSV file of MaxBytes can hold.
	maxCells = 30_000_000
	// maxCellText is needed because a workbook stores a text once, however many cells show it.
	maxCellText = 150 << 20
)

const (
	smallReads = 4
	// largeRead is the weight, in bytes of content and in cells, from which reads take turns.
	largeRead = 8 << 20
)

// A load is what one upload has used of the limits. It also holds the upload's place among the
// reads: small ones run side by side and large ones one at a time, so memory does not grow with their number.
type load struct {
	ctx         context.Context
	lane, large chan struct{}

	unpacked, cells, cellText, weight int64
}

func (r *Reader) admit(ctx context.Context) (*load, error) {
	l := &load{ctx: ctx, large: r.large}
	return l, l.enter(r.small)
}

func (l *load) enter(lane chan struct{}) error {
	l.leave()
	select {
	case lane <- struct{}{}:
		l.lane = lane
		return nil
	case <-l.ctx.Done():
		return l.ctx.Err()
	}
}

func (l *load) leave() {
	if l.lane != nil {
		<-l.lane
		l.lane = nil
	}
}

// weigh waits for the large reads' turn, once this one has become one of them.
func (l *load) weigh(more int64) error {
	if l.weight += more; l.weight > largeRead && l.lane != l.large {
		return l.enter(l.large)
	}
	return nil
}

// unpack counts the size of an Office file's parts.
func (f file) unpack(size uint64) error {
	if f.load.unpacked += int64(min(size, MaxUnpacked+1)); f.load.unpacked > MaxUnpacked {
		return fault.TooLarge("%s unpacks to more than the limit of 500 MiB. Split it into smaller files.", f.name)
	}
	return nil
}

// fill counts the cells of a sheet and the bytes of their text.
func (f file) fill(cells, text int) error {
	l := f.load
	if l.cells += int64(cells); l.cells > maxCells {
		return f.tooManyCells()
	}
	if l.cellText += int64(text); l.cellText > maxCellText {
		return f.tooMuchCellText()
	}
	return l.weigh(int64(cells + text))
}

func (f file) tooManyCells() error {
	return fault.TooLarge("%s spans more than the limit of 30 million cells. Split it, or delete stray cells far from the data.", f.name)
}

func (f file) tooMuchCellText() error {
	return fault.TooLarge("%s has more than the limit of 150 MiB of text in its cells. Split it, or delete the columns of long text.", f.name)
}

func (f file) tooManyRows() error {
	return fault.TooLarge("%s has more than the limit of a million rows (1,000,000). Split it, or summarise the rows first.", f.name)
}

func (f file) tooManyPages(n int) error {
	return fault.TooLarge("%s has %d pages, more than the limit of 3,000 pages. Split it into smaller files.", f.name, n)
}
