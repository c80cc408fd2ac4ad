// Command reading checks the reader against a folder of real files and their
// expected.tsv, and times uploads of generated PDFs.
//
//	go run ./bench/reading DATA_FOLDER
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"github.com/cabinet/cabinet/internal/text/extract"
)

func main() {
	extract.RunHelper()
	if len(os.Args) != 2 {
		fmt.Fprintln(os.Stderr, "usage: reading DATA_FOLDER")
		os.Exit(2)
	}
	if err := run(context.Background(), os.Args[1]); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func run(ctx context.Context, data string) error {
	scratch, err := os.MkdirTemp("", "cabinet-reading")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	// The expected refusals are those of a machine without OCR.
	reader := extract.New(extract.Options{CacheDir: filepath.Join(scratch, "pdf"), Tesseract: "absent"})
	return errors.Join(checkFiles(ctx, reader, filepath.Join(data, "office")), timeUploads(ctx, reader, scratch))
}

func checkFiles(ctx context.Context, reader *extract.Reader, folder string) error {
	table, err := os.ReadFile(filepath.Join(folder, "expected.tsv"))
	if err != nil {
		return err
	}
	rows := strings.Split(strings.TrimSpace(string(table)), "\n")[1:]
	passed := 0
	for _, row := range rows {
		fields := strings.Split(row, "\t")
		content, err := os.ReadFile(filepath.Join(folder, fields[0]))
		if err != nil {
			return err
		}
		start := time.Now()
		doc, err := reader.Read(ctx, fields[0], content)
		verdict := judge(fields, doc, err)
		if verdict == "" {
			verdict = "ok"
			passed++
		}
		fmt.Printf("%-42s %6d ms  %s\n", fields[0], time.Since(start).Milliseconds(), verdict)
	}
	fmt.Printf("%d of %d files as expected\n", passed, len(rows))
	if passed < len(rows) {
		return errors.New("some files were not read as expected")
	}
	return nil
}

// judge says what is wrong with a result, given the row: file, expect, three phrases, and one that must be absent.
func judge(row []string, doc extract.Document, err error) string {
	if cause, refusal := strings.CutPrefix(row[1], "refuse:"); refusal {
		if err == nil || !strings.Contains(strings.TrimPrefix(err.Error(), row[0]), strings.ReplaceAll(cause, "-", " ")) {
			return fmt.Sprintf("not refused for %s: %v", cause, err)
		}
		return ""
	}
	if err != nil {
		return err.Error()
	}
	text := normal(doc.Text())
	for _, phrase := range row[2:5] {
		if !strings.Contains(text, normal(phrase)) {
			return fmt.Sprintf("lacks %q", phrase)
		}
	}
	if row[5] != "" && strings.Contains(text, normal(row[5])) {
		return fmt.Sprintf("holds %q", row[5])
	}
	return ""
}

func normal(text string) string {
	return strings.Join(strings.Fields(norm.NFKC.String(strings.Map(func(r rune) rune {
		if unicode.Is(unicode.Cf, r) {
			return -1
		}
		return r
	}, text))), " ")
}
