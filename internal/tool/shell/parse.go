package shell

import (
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/cabinet/cabinet/internal/platform/fault"
)

const (
	maxCommand = 8000
	maxStages  = 8
)

// parse returns the arguments of each stage of a pipeline, exactly as they will
// be run. Whatever a shell would expand is either literal or refused.
func parse(command string) ([][]string, error) {
	if len(command) > maxCommand {
		return nil, fault.TooLarge("The command is longer than %d characters. Put long text in a file.", maxCommand)
	}
	file, err := syntax.NewParser().Parse(strings.NewReader(command), "")
	if err != nil {
		return nil, fault.Invalid("The command cannot be read: %v. Check its quotes.", err)
	}
	if len(file.Stmts) != 1 {
		return nil, fault.Invalid("Give one command, or one pipeline, in each call.")
	}
	stages, err := pipeline(file.Stmts[0])
	if len(stages) > maxStages {
		return nil, fault.TooLarge("A pipeline may have at most %d commands.", maxStages)
	}
	return stages, err
}

func pipeline(stmt *syntax.Stmt) ([][]string, error) {
	if len(stmt.Redirs) > 0 {
		return nil, fault.Invalid("There is no shell, so < and > do not work. Errors are shown anyway; use write_file to save text.")
	}
	plain := !stmt.Background && !stmt.Coprocess && !stmt.Negated
	if pipe, ok := stmt.Cmd.(*syntax.BinaryCmd); ok && plain && pipe.Op == syntax.Pipe {
		left, err := pipeline(pipe.X)
		if err != nil {
			return nil, err
		}
		right, err := pipeline(pipe.Y)
		return append(left, right...), err
	}
	call, ok := stmt.Cmd.(*syntax.CallExpr)
	if !ok || !plain || len(call.Assigns) > 0 {
		return nil, fault.Invalid("There is no shell, so only a command or a pipeline with | works: no &&, ;, &, loops or variables. Make one call for each command.")
	}
	args := make([]string, len(call.Args))
	for i, word := range call.Args {
		if args[i], ok = literal(word.Parts, false); !ok {
			return nil, fault.Invalid("There is no shell, so $variables, $(...) and backticks do not work. Put text that holds a $ in single quotes.")
		}
	}
	return [][]string{args}, nil
}

func literal(parts []syntax.WordPart, quoted bool) (string, bool) {
	var b strings.Builder
	for _, part := range parts {
		switch p := part.(type) {
		case *syntax.Lit:
			b.WriteString(unescape(p.Value, quoted))
		case *syntax.SglQuoted:
			if p.Dollar {
				return "", false
			}
			b.WriteString(p.Value)
		case *syntax.DblQuoted:
			inner, ok := literal(p.Parts, true)
			if !ok {
				return "", false
			}
			b.WriteString(inner)
		default:
			return "", false
		}
	}
	return b.String(), true
}

func unescape(text string, quoted bool) string {
	var b strings.Builder
	for i := 0; i < len(text); i++ {
		if text[i] == '\\' && i+1 < len(text) && (!quoted || strings.ContainsRune("$`\"\\", rune(text[i+1]))) {
			i++
		}
		b.WriteByte(text[i])
	}
	return b.String()
}

// render writes arguments so that no two different lists look alike.
func render(args []string) string {
	words := make([]string, len(args))
	for i, arg := range args {
		word, err := syntax.Quote(arg, syntax.LangBash)
		if err != nil {
			word = "''" // only a NUL cannot be quoted, and no program can be started with one
		}
		words[i] = word
	}
	return strings.Join(words, " ")
}
