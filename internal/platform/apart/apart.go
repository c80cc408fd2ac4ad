// Package apart runs work on users' input in a helper: a second process of Cabinet's own
// binary. Use it for work that cannot be interrupted from inside or could take all memory.
// A helper that dies takes nothing with it.
package apart

import (
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"time"

	"github.com/cabinet/cabinet/internal/platform/fault"
)

// ErrDied means that a helper ended before its work did, which is nearly always for lack of memory.
var ErrDied = errors.New("the helper process died")

// A Job is one kind of work that a helper does. In and Out travel by encoding/gob.
type Job[In, Out any] struct {
	Name   string
	Memory uint64 // the most bytes that the work may take; 0 sets no limit
	AtOnce int    // the most helpers that Run and Stream have at a time, since their memory adds up; 0 sets no limit
	Work   Work[In, Out]
	// NewWork takes the place of Work where a helper keeps something from one request to the next.
	NewWork func() Work[In, Out]

	served bool
	places chan struct{} // one for each helper that is at work, if AtOnce is set
}

// Work answers one request. It calls send with its result, or with each part of it.
type Work[In, Out any] func(ctx context.Context, in In, send func(Out)) error

// A message goes from a helper to its parent. Each has a result, except the last.
type message[Out any] struct {
	Result   Out
	Last     bool
	Refusal  string // the text of a fault
	TooLarge bool
	Failure  string // the text of any other error
}

// Serve does the work and exits, if this process was started as the job's helper. Call it first
// in main. A program that does not, such as most tests, does the work in its own process.
func (j *Job[In, Out]) Serve() {
	j.served = true
	if j.AtOnce > 0 {
		j.places = make(chan struct{}, j.AtOnce)
	}
	if len(os.Args) != 2 || os.Args[1] != j.argument() {
		return
	}
	if j.Memory > 0 {
		limitMemory(j.Memory)
	}
	requests := make(chan In)
	go func() {
		for from := gob.NewDecoder(os.Stdin); ; {
			var in In
			if from.Decode(&in) != nil {
				os.Exit(0) // the parent has finished, or gone
			}
			requests <- in
		}
	}()
	work, parent := j.work(), gob.NewEncoder(os.Stdout)
	for in := range requests {
		err := work(context.Background(), in, func(out Out) { _ = parent.Encode(message[Out]{Result: out}) })
		last := message[Out]{Last: true, TooLarge: errors.Is(err, fault.ErrTooLarge)}
		if refusal, meant := fault.Message(err); meant {
			last.Refusal = refusal
		} else if err != nil {
			last.Failure = err.Error()
		}
		_ = parent.Encode(last)
	}
}

func (j *Job[In, Out]) argument() string { return "--" + j.Name + "-helper" }

func (j *Job[In, Out]) work() Work[In, Out] {
	if j.NewWork != nil {
		return j.NewWork()
	}
	return j.Work
}

// Run has a new helper answer one request, and returns the last result that it sent.
func (j *Job[In, Out]) Run(ctx context.Context, in In) (last Out, err error) {
	err = j.Stream(ctx, in, func(out Out) { last = out })
	return last, err
}

// Stream is Run for work whose results are of use as they come, even if it never finishes.
func (j *Job[In, Out]) Stream(ctx context.Context, in In, take func(Out)) error {
	if j.places != nil {
		select {
		case j.places <- struct{}{}:
			defer func() { <-j.places }()
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	ask, stop, err := j.Start()
	if err != nil {
		return err
	}
	defer stop()
	return ask(ctx, in, take)
}

// Start begins a helper that answers one request at a time, until stop is called.
// A request whose context ends kills the helper.
func (j *Job[In, Out]) Start() (ask Work[In, Out], stop func(), err error) {
	if !j.served {
		return j.work(), func() {}, nil
	}
	program, err := os.Executable()
	if err != nil {
		return nil, nil, err
	}
	helper := Command(context.Background(), program, j.argument())
	input, inputErr := helper.StdinPipe()
	output, outputErr := helper.StdoutPipe()
	if err := errors.Join(inputErr, outputErr, helper.Start()); err != nil {
		return nil, nil, fmt.Errorf("start the %s helper: %w", j.Name, err)
	}
	kill := func() { _ = helper.Process.Kill() }
	requests, messages := gob.NewEncoder(input), gob.NewDecoder(output)
	ask = func(ctx context.Context, in In, take func(Out)) error {
		defer context.AfterFunc(ctx, kill)()
		if j.Memory > 0 {
			answered := make(chan struct{})
			defer close(answered)
			go killAtLimit(helper.Process, answered)
		}
		if err := requests.Encode(in); err != nil {
			kill() // so that reading fails too
		}
		return receive(ctx, messages, take)
	}
	stop = func() {
		kill()
		_ = helper.Wait()
	}
	return ask, stop, nil
}

// killAtLimit ends a helper that is out of memory. It usually dies by itself, but it can also hang there.
func killAtLimit(helper *os.Process, answered <-chan struct{}) {
	for {
		select {
		case <-answered:
			return
		case <-time.After(250 * time.Millisecond):
			if outOfMemory(helper.Pid) {
				_ = helper.Kill()
			}
		}
	}
}

func receive[Out any](ctx context.Context, messages *gob.Decoder, take func(Out)) error {
	for {
		var m message[Out]
		switch err := messages.Decode(&m); {
		case ctx.Err() != nil:
			return ctx.Err()
		case err != nil:
			return ErrDied
		case m.TooLarge:
			return fault.TooLarge("%s", m.Refusal)
		case m.Refusal != "":
			return fault.Invalid("%s", m.Refusal)
		case m.Failure != "":
			return errors.New(m.Failure)
		case m.Last:
			return nil
		}
		take(m.Result)
	}
}

// Command prepares a program that opens users' files. It gets none of the server's keys.
func Command(ctx context.Context, program string, args ...string) *exec.Cmd {
	command := exec.CommandContext(ctx, program, args...)
	command.Env = []string{"OMP_THREAD_LIMIT=1"} // tesseract's threads only get in each other's way
	for _, name := range []string{
		"PATH", "TESSDATA_PREFIX", "LD_LIBRARY_PATH", "SYSTEMROOT", "GOCOVERDIR", "SQLITE_TMPDIR", "TMPDIR", "TEMP", "TMP",
	} {
		if value, set := os.LookupEnv(name); set {
			command.Env = append(command.Env, name+"="+value)
		}
	}
	HideWindow(command)
	return command
}
