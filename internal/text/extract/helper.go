package extract

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/cabinet/cabinet/internal/platform/apart"
	"github.com/cabinet/cabinet/internal/platform/fault"
	spreadsheet "github.com/cabinet/cabinet/internal/text/workbook"
)

// RunHelper does a helper's work and exits, if this process was started as one. Call it first in main.
func RunHelper() {
	pdfJob.Serve()
	pictureJob.Serve()
	htmlJob.Serve()
	containerJob.Serve()
	spreadsheet.RunHelper()
}

// pdfJob reads one PDF. Go cannot interrupt the engine's compiled code, not even to
// collect garbage, and the checks that make it interruptible triple its time.
// It sends an empty result after each page as a sign of life, and then the real one.
var pdfJob = &apart.Job[pdfRequest, pdfContent]{Name: "pdf", Work: readPDF}

type pdfRequest struct {
	Name string
	Data []byte
	Options

	TablesOnly bool // leave out scans and pictures
}

type pdfContent struct {
	Document Document
	Tables   []table
}

func (r *Reader) readPDF(ctx context.Context, f file) (doc Document, err error) {
	running, stop := context.WithCancel(ctx)
	defer stop()
	watchdog := time.AfterFunc(loadTime+pageTime, stop)
	defer watchdog.Stop()
	err = pdfJob.Stream(running, pdfRequest{f.name, f.data, r.options, f.gridsOnly}, func(sent pdfContent) {
		watchdog.Reset(pageTime + ocrTime)
		doc = sent.Document
		for i, t := range sent.Tables[:min(len(sent.Tables), maxTables)] {
			doc.Sheets = append(doc.Sheets, t.sheet(i+1))
		}
		if len(sent.Tables) > maxTables {
			doc.Notices = append(doc.Notices, tooManyTables)
		}
	})
	if running.Err() != nil || errors.Is(err, apart.ErrDied) {
		return Document{}, f.tooComplex()
	}
	if _, meant := fault.Message(err); err != nil && !meant {
		err = fmt.Errorf("%w: %w", errEngine, err)
	}
	return doc, err
}
