package sync

import (
	"context"
	"errors"
	"time"

	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/platform/queue"
	"github.com/cabinet/cabinet/internal/store/people"
	"github.com/cabinet/cabinet/internal/work/sync/feed"
)

// Topic has an event when a run is asked for, starts or ends.
const Topic = "sync"

// tasks lists each source's next run.
func (s *Service) tasks(ctx context.Context) ([]queue.Task, error) {
	var tasks []queue.Task
	for name, settings := range s.Config.Current().Sync {
		src := sourceOf(name, settings)
		st, err := s.stateOf(ctx, name)
		if err != nil {
			return nil, err
		}
		if s.OnRequest && !st.isAskedFor() {
			continue
		}
		tasks = append(tasks, queue.Task{
			Key: name,
			Due: st.due(src),
			Run: func(ctx context.Context) error { return s.runAndRecord(ctx, name) },
		})
	}
	return tasks, nil
}

// Run has a source read now, and returns its status once that is done. A failure is in the status.
func (s *Service) Run(ctx context.Context, by people.Person, name string) (Status, error) {
	if _, err := s.Status(ctx, by, name); err != nil {
		return Status{}, err
	}
	ended := s.Bus.Subscribe(Topic)
	defer ended.Close()
	request, err := s.ask(ctx, name)
	if err != nil {
		return Status{}, err
	}
	// An event from another replica can be lost.
	recheck := s.Clock.NewTicker(2 * time.Second)
	defer recheck.Stop()
	for {
		select {
		case <-ended.Events():
		case <-recheck.Chan():
		case <-ctx.Done():
			return Status{}, ctx.Err()
		}
		st, err := s.stateOf(ctx, name)
		if err != nil {
			return Status{}, err
		}
		_, exists := s.Config.Current().Sync[name]
		if st.answered >= request || !exists {
			return s.Status(ctx, by, name)
		}
	}
}

// runAndRecord does one run. Until its outcome is stored the source stays due, which resumes it after a crash.
func (s *Service) runAndRecord(ctx context.Context, name string) error {
	st, err := s.stateOf(ctx, name)
	if err != nil {
		return err
	}
	// The settings are read after the request is, so that a run sees the edit made before it was asked for.
	settings, exists := s.Config.Current().Sync[name]
	if !exists {
		return nil
	}
	src := sourceOf(name, settings)
	if err := s.begin(ctx, src, &st); err != nil {
		return err
	}
	s.announce()
	outcome, err := s.run(ctx, src, st.succeeded.IsZero())
	if ctx.Err() != nil {
		return ctx.Err()
	}
	now := s.Clock.Now()
	st.answered, st.setup, st.outcome, st.ran = st.asked, src.setup(), outcome, now
	if err == nil {
		st.succeeded, st.failures, st.problem = now, 0, fault.Notice{}
		st.next = now.Add(src.every())
	} else {
		st.failures++
		st.problem = fault.NoticeOf(err)
		st.next = now.Add(pauseAfter(err, st.failures, src.every()))
		s.Log.Warn("a source could not be read", "source", name, "error", err)
	}
	if err := s.finish(ctx, name, st); err != nil {
		return err
	}
	s.announce()
	return nil
}

// announce names no source, so that anybody in the company may hear it.
func (s *Service) announce() { s.Bus.Publish(Topic, access.Label{Visibility: access.Team}, nil) }

// pauseAfter returns how long to leave a source that has failed so many times in a row.
func pauseAfter(err error, failures int, every time.Duration) time.Duration {
	if errors.Is(err, fault.ErrForbidden) || errors.Is(err, fault.ErrInvalid) {
		return every // only a person can mend it
	}
	pause := min(time.Minute<<min(failures-1, 12), every)
	busy, _ := errors.AsType[feed.Busy](err)
	return max(pause, min(busy.Wait, 24*time.Hour))
}
