package workbook

import (
	"context"
	"errors"
	"time"

	"github.com/cabinet/cabinet/internal/platform/apart"
	"github.com/cabinet/cabinet/internal/platform/fault"
)

// A Session is a workbook that a helper keeps loaded. It answers one question at a time.
type Session struct {
	ask    apart.Work[question, answer]
	stop   func()
	closed bool
}

// Open loads an XLSX file, recalculates it, and checks that against its saved results.
// today is used if the file does not say when it was saved.
func Open(ctx context.Context, cacheDir string, data []byte, today time.Time) (*Session, error) {
	ask, stop, err := job.Start()
	if err != nil {
		return nil, err
	}
	s := &Session{ask: ask, stop: stop}
	if _, err := s.put(ctx, question{CacheDir: cacheDir, Open: &file{Data: data, Today: today}}); err != nil {
		s.Close()
		return nil, err
	}
	return s, nil
}

// put closes the session after any failure but a refusal, since the helper may be dead or its engine spoiled.
func (s *Session) put(ctx context.Context, q question) (last answer, err error) {
	if s.closed {
		return answer{}, errors.New("the workbook is closed")
	}
	limited, cancel := context.WithTimeout(ctx, timeLimit)
	defer cancel()
	err = explain(s.ask(limited, q, func(a answer) { last = a }))
	if err != nil && !errors.Is(err, fault.ErrInvalid) {
		s.Close()
	}
	return last, err
}

// Closed reports whether the session has ended, by Close or by a failure.
func (s *Session) Closed() bool { return s.closed }

// Close ends the helper.
func (s *Session) Close() {
	if s.closed {
		return
	}
	s.closed = true
	ctx, cancel := context.WithTimeout(context.Background(), time.Second)
	defer cancel()
	_ = s.ask(ctx, question{Close: true}, func(answer) {}) // which frees the engine where there is no helper to end
	s.stop()
}

// Look shows the whole workbook if cells is empty. Given a sheet or a range it shows those rows,
// and given one cell it shows what feeds it and what it feeds.
func (s *Session) Look(ctx context.Context, cells string) (View, error) {
	a, err := s.put(ctx, question{Look: true, Cells: cells})
	return a.View, err
}

// Outline lists the workbook's inputs and its faults.
func (s *Session) Outline(ctx context.Context) (Outline, error) {
	a, err := s.put(ctx, question{Outline: true})
	return a.Outline, err
}

// Run works a plan out.
func (s *Session) Run(ctx context.Context, plan Plan) (Result, error) {
	a, err := s.put(ctx, question{Run: true, Plan: plan})
	return a.Result, err
}

// Rerun works out the plan of a result from another version of the workbook. It finds each cell by
// the name of its row and the heading of its column, and refuses the plan if one is gone.
func (s *Session) Rerun(ctx context.Context, earlier Result) (Result, error) {
	a, err := s.put(ctx, question{Run: true, Plan: earlier.Plan, Anchors: earlier.Anchors})
	return a.Result, err
}

// Download returns the file with a plan's changes made and marked.
func (s *Session) Download(ctx context.Context, plan Plan) ([]byte, error) {
	a, err := s.put(ctx, question{Download: true, Plan: plan})
	return a.File, err
}
