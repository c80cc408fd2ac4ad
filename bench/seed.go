//go:build linux

package main

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"time"

	"codeberg.org/go-pdf/fpdf"

	"github.com/cabinet/cabinet/internal/platform/db"
	"github.com/cabinet/cabinet/library"
)

// prose returns a source of paragraphs whose words are as frequent as in the library's guides.
func prose() (paragraph func(words int) string) {
	var all []string
	guides, _ := fs.Glob(library.FS, "knowledge/*/*.md")
	for _, name := range guides {
		text, _ := fs.ReadFile(library.FS, name)
		all = append(all, strings.FieldsFunc(string(text), func(r rune) bool { return (r < 'a' || r > 'z') && (r < 'A' || r > 'Z') })...)
	}
	random := rand.New(rand.NewPCG(1, 2))
	return func(n int) string {
		words := make([]string, n)
		for i := range words {
			words[i] = all[random.IntN(len(all))]
		}
		return strings.Join(words, " ") + "."
	}
}

// seedLarge uploads 100,000 passages, and copies one real conversation until there are a million messages and audit rows.
func seedLarge(p *product) error {
	paragraph := prose()
	for document := range 200 {
		var text strings.Builder
		for section := range 500 {
			fmt.Fprintf(&text, "## Part %d\n\n%s\n\n", section, paragraph(110))
		}
		if err := p.upload(fmt.Sprintf("report-%d.md", document), []byte(text.String())); err != nil {
			return err
		}
	}
	for i := range 50 {
		if err := p.ask("seed", i); err != nil {
			return err
		}
	}
	p.stop()
	conns, err := db.Attach(filepath.Join(p.Home, "cabinet.db"), os.Getenv("DATABASE_URL"))
	if err != nil {
		return err
	}
	defer conns.Close()
	for _, table := range []struct {
		name, where string
		total       int
		changes     map[string]string
	}{
		{"conversations", `id = 'seed'`, 10_000, map[string]string{"id": `'seed' || n`}},
		{"turns", `conversation_id = 'seed'`, 500_000, map[string]string{"conversation_id": `'seed' || n`}},
		{"entries", `conversation_id = 'seed'`, 1_000_000, map[string]string{"conversation_id": `'seed' || n`}},
		{"search_passages", `origin = 'conversation:seed'`, 1_000_000, map[string]string{"origin": `'conversation:seed' || n`}},
		{"audit_log", `session_id = 'seed'`, 1_000_000, map[string]string{"session_id": `'seed' || n`}},
	} {
		var have int
		if err := conns.QueryRow(`SELECT COUNT(*) FROM ` + table.name + ` WHERE ` + table.where).Scan(&have); err != nil || have == 0 {
			return errors.Join(err, fmt.Errorf("nothing to copy in %s", table.name))
		}
		rows, err := conns.Query(`SELECT * FROM ` + table.name + ` LIMIT 0`)
		if err != nil {
			return err
		}
		all, _ := rows.Columns()
		var columns, values []string
		for _, name := range all {
			if name != "id" || table.changes[name] != "" {
				columns, values = append(columns, name), append(values, cmp.Or(table.changes[name], name))
			}
		}
		if err = rows.Close(); err == nil {
			_, err = conns.Exec(fmt.Sprintf(`WITH RECURSIVE copies (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM copies WHERE n < %d)
				INSERT INTO %s (%s) SELECT %s FROM copies CROSS JOIN %[2]s WHERE %[5]s`,
				table.total/have, table.name, strings.Join(columns, ", "), strings.Join(values, ", "), table.where))
		}
		if err != nil {
			return fmt.Errorf("fill %s: %w", table.name, err)
		}
	}
	return errors.Join(conns.Close(), p.start())
}

// afterReading uploads a PDF of 100 pages, asks about it, times its embedding, and reports the memory after a rest.
func afterReading(p *product, rest time.Duration) error {
	doc, paragraph := fpdf.New("P", "mm", "A4", ""), prose()
	doc.SetFont("Helvetica", "", 11)
	for range 100 {
		doc.AddPage()
		doc.MultiCell(0, 6, paragraph(300), "", "L", false)
	}
	var pdf bytes.Buffer
	if err := errors.Join(doc.Output(&pdf), p.upload("report.pdf", pdf.Bytes()), p.ask("pdf", 1)); err != nil {
		return err
	}
	time.Sleep(rest)
	idle := memory(p)
	used, err := p.settle()
	if err != nil {
		return err
	}
	health, err := p.call(http.MethodGet, "/health", nil)
	fmt.Printf("\n%v after reading a PDF: %s; %v of processor in all, embedding included.\n%s", rest, idle, used.Round(time.Second), health)
	return err
}
