package extract_test

import (
	"archive/zip"
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/xuri/excelize/v2"

	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/text/extract"
	"github.com/cabinet/cabinet/internal/text/workbook/workbooktest"
)

func TestMain(m *testing.M) {
	extract.RunHelper()
	os.Exit(m.Run())
}

// options keep the compiled engines between runs, and leave OCR out.
func options() extract.Options {
	return extract.Options{CacheDir: workbooktest.CacheDir(), Tesseract: "absent"}
}

func read[T string | []byte](t *testing.T, name string, data T) extract.Document {
	t.Helper()
	doc, err := extract.New(options()).Read(t.Context(), name, []byte(data))
	if err != nil {
		t.Fatal(err)
	}
	return doc
}

func wantText(t *testing.T, got, want string) {
	t.Helper()
	if got != want {
		t.Errorf("got:\n%s\nwant:\n%s", got, want)
	}
}

func wantIn(t *testing.T, text string, phrases ...string) {
	t.Helper()
	for _, phrase := range phrases {
		if !strings.Contains(text, phrase) {
			t.Errorf("no %q in:\n%s", phrase, text)
		}
	}
}

func places(doc extract.Document) string {
	var all []string
	for _, part := range doc.Parts {
		all = append(all, part.Location)
	}
	return strings.Join(all, "; ")
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

// zipped packs names and contents, given in pairs.
func zipped(files ...string) []byte {
	var out bytes.Buffer
	w := zip.NewWriter(&out)
	for i := 0; i < len(files); i += 2 {
		header := &zip.FileHeader{Name: files[i]}
		if len(files[i+1]) > 1<<20 { // setting up a compressor takes longer than reading a small file
			header.Method = zip.Deflate
		}
		must(must(w.CreateHeader(header)).Write([]byte(files[i+1])))
	}
	check(w.Close())
	return out.Bytes()
}

// rels writes links of a kind and a target, given in pairs; each one's id is its target.
func rels(links ...string) string {
	xml := "<Relationships>"
	for i := 0; i < len(links); i += 2 {
		xml += `<Relationship Id="` + links[i+1] + `" Type="http://schemas.example/` + links[i] + `" Target="` + links[i+1] + `"/>`
	}
	return xml + "</Relationships>"
}

// strays returns rows that each have one cell, in the last column.
func strays(rows int) string {
	var xml strings.Builder
	for r := range rows {
		fmt.Fprintf(&xml, `<row><c r="XFD%d"><v>1</v></c></row>`, r+1)
	}
	return xml.String()
}

func TestLargeFilesTakeTurnsAndSmallOnesPass(t *testing.T) {
	reader, large := extract.New(options()), []byte(strings.Repeat("word\n", 2<<20))
	check(reader.Use(t.Context(), "first.txt", large, func(*extract.Document) error {
		must(reader.Read(t.Context(), "small.txt", []byte("word")))
		ctx, cancel := context.WithTimeout(t.Context(), 200*time.Millisecond)
		defer cancel()
		err := reader.Use(ctx, "second.csv", []byte(strings.Repeat("\x00", 9<<20)), nil) // refused at once, were it read
		if !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("beside a large file: %v", err)
		}
		return nil
	}))
	must(reader.Read(t.Context(), "third.txt", large))
}

func TestRefusalsGiveCauseAndRemedy(t *testing.T) {
	var locked, bomb bytes.Buffer
	check(excelize.NewFile().Write(&locked, excelize.Options{Password: "secret"}))
	w := zip.NewWriter(&bomb)
	must(w.CreateRaw(&zip.FileHeader{Name: "word/document.xml", Method: zip.Deflate, UncompressedSize64: extract.MaxUnpacked + 1}))
	check(w.Close())
	whole := word(p("The end."))
	for _, c := range []struct {
		name, data string
		kind       error
		cause      string
	}{
		{"locked.xlsx", locked.String(), fault.ErrInvalid, "without the password"},
		{"old.doc", "\xD0\xCF\x11\xE0\xA1\xB1\x1A\xE1 body", fault.ErrInvalid, "save it as .docx"},
		{"renamed.xlsx", "\xD0\xCF\x11\xE0\xA1\xB1\x1A\xE1 body", fault.ErrInvalid, "old binary"},
		{"cut.docx", string(whole[:len(whole)/2]), fault.ErrInvalid, "damaged"},
		{"unclosed.docx", string(word("<w:p><w:r><w:t>text")), fault.ErrInvalid, "damaged"},
		{"cut.xlsx", string(workbook(`<row r="1"><c r="A1"><v>1</v></c>`)), fault.ErrInvalid, "damaged"},
		{"junk.pdf", "not a PDF at all", fault.ErrInvalid, "damaged"},
		{"empty.md", "", fault.ErrInvalid, "is empty"},
		{"blank.txt", " \n\n", fault.ErrInvalid, "no text"},
		{"program.txt", "\x7fELF\x02\x01\x01\x00\x00\x00\x00\x00\x00\x00\x00\x00\x03\x00>", fault.ErrInvalid, "not text"},
		{"setup.exe", "MZ", fault.ErrInvalid, "unsupported type"},
		{"folder.zip", string(zipped("a.txt", "a")), fault.ErrInvalid, "unsupported type"},
		{"quote.csv", "item,cost\n\"Rent,100\nTea,3\n", fault.ErrInvalid, "row 2"},
		{"photo.png", string(scan(0)), fault.ErrInvalid, "Install tesseract"},
		{"huge.txt", strings.Repeat("a", extract.MaxBytes+1), fault.ErrTooLarge, "50 MiB"},
		{"bomb.docx", bomb.String(), fault.ErrTooLarge, "500 MiB"},
		{"wordy.docx", string(word(strings.Repeat(p(strings.Repeat("a", 1<<20)), 51))), fault.ErrTooLarge, "3,000 pages"},
		{"long.csv", strings.Repeat("1,2\n", extract.MaxRows+2), fault.ErrTooLarge, "million rows"},
		{"long.xlsx", string(workbook(strings.Repeat("<row><c><v>1</v></c></row>", extract.MaxRows+2))), fault.ErrTooLarge, "million rows"},
		{"wide.csv", "a\n" + strings.Repeat("1,", 20_000), fault.ErrTooLarge, "16,384 columns in row 2"},
		{"endless.csv", strings.Repeat(",", 2<<20), fault.ErrTooLarge, "16,384 columns in row 1"},
		{"open.csv", "a,b\n\"x,1\n" + strings.Repeat("1,2\n", 600_000), fault.ErrInvalid, "quotation mark in row 2"},
		{"stray.xlsx", string(workbook(strays(2000))), fault.ErrTooLarge, "30 million cells"},
		{"echo.xlsx", string(workbook("<row>"+strings.Repeat(`<c t="s"><v>0</v></c>`, 2000)+"</row>", strings.Repeat("a", 100_000))), fault.ErrTooLarge, "150 MiB of text"},
		{"sheets.xlsx", string(zipped("xl/workbook.xml", "<workbook><sheets>"+strings.Repeat("<sheet/>", 3001)+"</sheets></workbook>")), fault.ErrTooLarge, "3001 sheets"},
		{"tags.html", "<p " + strings.Repeat("a ", 6<<20), fault.ErrTooLarge, "million HTML elements"},
	} {
		t.Run(c.name, func(t *testing.T) {
			_, err := extract.New(options()).Read(t.Context(), c.name, []byte(c.data))
			if !errors.Is(err, c.kind) {
				t.Fatalf("got %v, want %v", err, c.kind)
			}
			wantIn(t, err.Error(), c.name, c.cause)
		})
	}
}

func TestContentOutranksName(t *testing.T) {
	wantText(t, read(t, "contract.doc", word(p("Signed."))).Text(), "Signed.")
	wantText(t, read(t, "export.xls", "<html><table><tr><td>Rent<td>100</table>").Text(), "Rent | 100")
	wantText(t, read(t, "CARS.TXT", "BMW leases").Text(), "BMW leases")
}

func TestCancelledReadSaysSo(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := extract.New(options()).Read(ctx, "a.txt", []byte("a")); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestReadsPicksFilesOfAFolder(t *testing.T) {
	for name, want := range map[string]bool{"a/Plan.XLSX": true, "old.doc": true, "~$plan.xlsx": false, "._a.pdf": false, "film.mp4": false, "LICENSE": false} {
		if extract.Reads(name) != want {
			t.Errorf("%s: want %v", name, want)
		}
	}
}
