package extract

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"time"

	"github.com/cabinet/cabinet/internal/platform/apart"
	"github.com/cabinet/cabinet/internal/platform/fault"
)

// A helper is a process that reads one PDF. Go cannot interrupt the engine's
// compiled code, not even to collect garbage, and the checks that make it
// interruptible triple its time. A process needs none, and takes its memory with it.
const helperArgument = "--read-pdf-helper"

// A report is one line from a helper: a sign of life, or the result.
type report struct {
	Document *Document `json:",omitempty"`
	Refusal  string    `json:",omitempty"`
	TooLarge bool      `json:",omitempty"`
	Failure  string    `json:",omitempty"`
}

// RunHelper does a helper's work and exits, if this process was started as one. Call it first in main.
func RunHelper() {
	if len(os.Args) == 2 && os.Args[1] == calculatorArgument {
		runCalculator()
	}
	if len(os.Args) != 5 || os.Args[1] != helperArgument {
		return
	}
	out := json.NewEncoder(os.Stdout)
	r := New(Options{CacheDir: os.Args[3], Tesseract: os.Args[4]})
	// Writing to a parent that has gone ends the process.
	r.pdf.alive = func() { _ = out.Encode(report{}) }
	r.pdf.alive()
	var doc Document
	data, err := io.ReadAll(os.Stdin)
	if err == nil {
		doc, err = r.readPDF(context.Background(), file{name: os.Args[2], data: data})
	}
	switch refusal, meant := fault.Message(err); {
	case err == nil:
		_ = out.Encode(report{Document: &doc})
	case meant:
		_ = out.Encode(report{Refusal: refusal, TooLarge: errors.Is(err, fault.ErrTooLarge)})
	case errors.Is(err, errEngine):
		_ = out.Encode(report{Failure: err.Error()})
	}
	os.Exit(0)
}

// readPDFApart reads a PDF in a helper, or in this process where none can be started.
func (r *Reader) readPDFApart(ctx context.Context, f file) (Document, error) {
	running, stop := context.WithCancel(ctx)
	defer stop()
	command := exec.CommandContext(running, cmp.Or(r.helper, apart.Program()), helperArgument, f.name, r.pdf.cacheDir, r.ocr.program)
	command.Stdin, command.Env = bytes.NewReader(f.data), apart.Environment()
	out, err := command.StdoutPipe()
	if err != nil || command.Start() != nil {
		return r.readPDF(ctx, f)
	}
	watchdog := time.AfterFunc(loadTime+pageTime, stop)
	defer watchdog.Stop()
	var last report
	started := false
	for reports := json.NewDecoder(out); reports.Decode(&last) == nil; {
		if started {
			watchdog.Reset(pageTime + ocrTime)
		}
		started = true
	}
	_ = command.Wait()
	switch {
	case last.Document != nil:
		return *last.Document, nil
	case last.TooLarge:
		return Document{}, fault.TooLarge("%s", last.Refusal)
	case last.Refusal != "":
		return Document{}, fault.Invalid("%s", last.Refusal)
	case last.Failure != "":
		return Document{}, fmt.Errorf("%w: %s", errEngine, last.Failure)
	case running.Err() != nil:
		return Document{}, f.tooComplex()
	case !started:
		return r.readPDF(ctx, f)
	}
	return Document{}, f.damaged()
}
