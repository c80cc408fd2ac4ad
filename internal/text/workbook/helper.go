package workbook

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/cabinet/cabinet/internal/platform/apart"
	"github.com/cabinet/cabinet/internal/platform/fault"
)

// timeLimit is for one question. It includes compiling the module, the first time on a machine.
const timeLimit = 90 * time.Second

// job does all the work on a file, since one formula can take any time or memory.
var job = &apart.Job[question, answer]{Name: "workbook", Memory: 1 << 30, NewWork: func() apart.Work[question, answer] {
	return new(worker).work
}}

// RunHelper does a helper's work and exits, if this process was started as one. Call it first in main.
func RunHelper() { job.Serve() }

// A question has one of its requests set.
type question struct {
	CacheDir string // keeps the compiled module

	Read *file
	Fill *file
	Open *file

	// These are about the workbook that is open.
	Close, Outline, Look, Run, Download bool

	Cells   string
	Plan    Plan
	Anchors map[string]Anchor
}

type file struct {
	Format string
	Data   []byte
	Today  time.Time
}

// An answer has the fields that its question calls for.
type answer struct {
	Refusal string // calamine's
	Grid    Grid
	Filled  []Filled
	Outline Outline
	View    View
	Result  Result
	File    []byte
}

func askOnce(ctx context.Context, q question) (answer, error) {
	ctx, stop := context.WithTimeout(ctx, timeLimit)
	defer stop()
	a, err := job.Run(ctx, q)
	return a, explain(err)
}

// explain turns the end of a helper's time or memory into a fault.
func explain(err error) error {
	if errors.Is(err, apart.ErrDied) || errors.Is(err, errTrapped) || errors.Is(err, context.DeadlineExceeded) {
		return fault.TooLarge("The workbook needs more time or memory than Cabinet allows. %s", trimAdvice)
	}
	return err
}

// A worker is the helper's side. It holds the workbook of a Session.
type worker struct {
	cacheDir string
	model    *model
	// longer is the model with the rows inserted that the last such scenario needed.
	longer   *model
	inserted insertions
}

func (w *worker) work(_ context.Context, q question, send func(answer)) error {
	if q.Read != nil {
		return explain(readValues(q.CacheDir, *q.Read, send))
	}
	a, err := w.answer(q)
	if err == nil {
		send(a)
	}
	return explain(err)
}

func (w *worker) answer(q question) (a answer, err error) {
	switch {
	case q.Fill != nil:
		a.Filled, err = fill(q.CacheDir, *q.Fill)
	case q.Open != nil:
		w.cacheDir = q.CacheDir
		w.model, err = openModel(q.CacheDir, *q.Open)
	case q.Close:
		w.model.close()
		w.longer.close()
	case q.Look:
		a.View, err = w.model.look(q.Cells)
	case q.Outline:
		a.Outline = w.model.outline()
	case q.Run || q.Download:
		return w.run(q)
	}
	return a, err
}

func (w *worker) run(q question) (a answer, err error) {
	if len(q.Anchors) > 0 {
		q.Plan, err = w.model.follow(q.Plan, q.Anchors)
		if err != nil {
			return a, err
		}
	}
	s, err := w.model.run(q.Plan, w.withRows)
	if err != nil {
		return a, err
	}
	if q.Download {
		a.File, err = s.state.download(s.outputs)
		return a, err
	}
	return answer{Result: s.result}, nil
}

func (w *worker) withRows(inserted insertions) (*model, error) {
	if w.longer != nil && slices.Equal(inserted, w.inserted) {
		return w.longer, nil
	}
	w.longer.close()
	w.longer, w.inserted = nil, inserted
	data, err := w.model.insertRows(inserted)
	if err != nil {
		return nil, err
	}
	w.longer, err = openModel(w.cacheDir, file{Data: data, Today: w.model.dateOf(w.model.today.Number)})
	return w.longer, err
}
