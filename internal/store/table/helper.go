package table

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"

	"github.com/cabinet/cabinet/internal/platform/apart"
	"github.com/cabinet/cabinet/internal/platform/fault"
)

// A helper is a process that runs one query. SQLite has no bound on a statement's
// memory, and a few nested subqueries can make it take gigabytes before it reads a row.
const (
	helperArgument = "--query-helper"
	helperMemory   = 256 << 20
)

var errTooComplex = fault.TooLarge("The query needs more than the limit of 256 MiB of memory and was stopped. Nest fewer subqueries, or work in steps.")

type request struct{ Path, Query string }

type reply struct {
	Result  result
	Refusal string
	Failure string
}

// RunHelper does a helper's work and exits, if this process was started as one. Call it first in main.
func RunHelper() {
	if len(os.Args) != 2 || os.Args[1] != helperArgument {
		return
	}
	apart.LimitMemory(helperMemory)
	ctx, cancel := context.WithTimeout(context.Background(), 2*maxTime) // in case the server has gone
	var asked request
	var out reply
	err := json.NewDecoder(os.Stdin).Decode(&asked)
	if err == nil {
		out.Result, err = runHere(ctx, asked)
	}
	cancel()
	if refusal, meant := fault.Message(err); meant {
		out.Refusal = refusal
	} else if err != nil {
		out.Failure = err.Error()
	}
	_ = json.NewEncoder(os.Stdout).Encode(out)
	os.Exit(0)
}

// execute runs a query on the tables that were loaded into a file, for a limited time.
func (s *Store) execute(ctx context.Context, asked request) (result, error) {
	limited, cancel := context.WithCancel(ctx)
	defer cancel()
	defer s.clock.AfterFunc(maxTime, cancel).Stop()
	out, err := s.runApart(limited, asked)
	switch {
	case err == nil || ctx.Err() != nil:
		return out, ctx.Err()
	case limited.Err() != nil:
		return out, fault.TooLarge("The query ran for more than %v and was stopped. Join on a column, and give any recursion an end.", maxTime)
	}
	return out, err
}

// runApart runs a query in a helper, or in this process where none can be started.
func (s *Store) runApart(ctx context.Context, asked request) (result, error) {
	input, err := json.Marshal(asked)
	if err != nil {
		return result{}, err
	}
	var output bytes.Buffer
	command := exec.CommandContext(ctx, cmp.Or(s.helper, apart.Program()), helperArgument)
	command.Stdin, command.Stdout, command.Env = bytes.NewReader(input), &output, apart.Environment()
	if command.Start() != nil {
		return runHere(ctx, asked)
	}
	var got reply
	switch err := errors.Join(command.Wait(), json.Unmarshal(output.Bytes(), &got)); {
	case err != nil || strings.Contains(got.Refusal, "out of memory"):
		return result{}, errTooComplex
	case got.Refusal != "":
		return result{}, fault.Invalid("%s", got.Refusal)
	case got.Failure != "":
		return result{}, fmt.Errorf("run a query: %s", got.Failure)
	}
	return got.Result, nil
}

func runHere(ctx context.Context, asked request) (result, error) {
	conn, release, err := connect(ctx, asked.Path)
	if err != nil {
		return result{}, fmt.Errorf("open a database for a query: %w", err)
	}
	defer release()
	return run(ctx, conn, asked.Query)
}
