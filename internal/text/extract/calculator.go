package extract

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"io"
	"os"
	"os/exec"
	"runtime/debug"
	"runtime/metrics"
	"time"

	"github.com/xuri/excelize/v2"

	"github.com/cabinet/cabinet/internal/platform/apart"
)

// A calculator is a helper that works out formulas. Excelize holds the whole workbook for that, at
// many times its size, and one formula can take any time, memory or depth of stack. Only a process can be stopped.
const (
	calculatorArgument = "--calculate-helper"
	calculateTime      = 20 * time.Second
	calculateMemory    = 400 << 20
)

type (
	question struct{ Sheet, Cell string }
	answer   struct{ Value, Error string }
)

// calculateApart gives take the answers in order, until it returns false or time or memory runs out.
// It works in this process where no helper can be started.
func calculateApart(ctx context.Context, helper string, book []byte, asked []question, take func(answer) bool) {
	ctx, stop := context.WithTimeout(ctx, calculateTime)
	defer stop()
	questions, err := json.Marshal(asked)
	if err != nil || len(asked) == 0 {
		return
	}
	command := exec.CommandContext(ctx, cmp.Or(helper, apart.Program()), calculatorArgument)
	command.Stdin, command.Env = io.MultiReader(bytes.NewReader(append(questions, '\n')), bytes.NewReader(book)), apart.Environment()
	out, err := command.StdoutPipe()
	if err != nil || command.Start() != nil {
		calculateHere(ctx, bytes.NewReader(book), asked, take)
		return
	}
	for answers := json.NewDecoder(out); ; {
		var a answer
		if answers.Decode(&a) != nil || !take(a) {
			break
		}
	}
	stop()
	_ = command.Wait()
}

func calculateHere(ctx context.Context, data io.Reader, asked []question, take func(answer) bool) {
	book, err := excelize.OpenReader(data, excelize.Options{UnzipSizeLimit: MaxUnpacked, UnzipXMLSizeLimit: MaxUnpacked})
	if err != nil {
		return
	}
	defer book.Close()
	for _, q := range asked {
		if ctx.Err() != nil || !take(calculateCell(book, q)) {
			return
		}
	}
}

func calculateCell(book *excelize.File, q question) (a answer) {
	defer func() {
		if recover() != nil {
			a = answer{Error: "malformed"}
		}
	}()
	value, err := book.CalcCellValue(q.Sheet, q.Cell, excelize.Options{RawCellValue: true})
	if err != nil {
		return answer{Error: cmp.Or(err.Error(), "failed")}
	}
	return answer{Value: value}
}

// runCalculator reads a line of questions and a workbook, writes a line for each answer, and exits.
func runCalculator() {
	debug.SetMemoryLimit(calculateMemory * 3 / 4)
	go func() {
		used := []metrics.Sample{{Name: "/memory/classes/total:bytes"}, {Name: "/memory/classes/heap/released:bytes"}}
		for start := time.Now(); time.Since(start) < calculateTime; time.Sleep(10 * time.Millisecond) {
			if metrics.Read(used); used[0].Value.Uint64()-used[1].Value.Uint64() > calculateMemory {
				break
			}
		}
		os.Exit(1)
	}()
	in, out := bufio.NewReader(os.Stdin), json.NewEncoder(os.Stdout)
	var asked []question
	if line, err := in.ReadBytes('\n'); err == nil && json.Unmarshal(line, &asked) == nil {
		calculateHere(context.Background(), in, asked, func(a answer) bool { return out.Encode(a) == nil })
	}
	os.Exit(0)
}
