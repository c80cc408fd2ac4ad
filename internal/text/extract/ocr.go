package extract

import (
	"bytes"
	"cmp"
	"context"
	"net/http"
	"os/exec"
	"runtime"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/cabinet/cabinet/internal/platform/apart"
	"github.com/cabinet/cabinet/internal/platform/fault"
)

// ocrTime is the longest that tesseract may take over one page.
const ocrTime = 45 * time.Second

const installOCR = "Install tesseract for OCR (apt install tesseract-ocr, or brew install tesseract) and upload the file again."

// ocr reads pictures of text with tesseract, in every language that is installed, if those are few.
type ocr struct{ program string }

// isPicture also keeps tesseract from taking other bytes for a list of files to open.
func isPicture(data []byte) bool {
	switch http.DetectContentType(data) {
	case "image/png", "image/jpeg", "image/gif", "image/webp":
		return true
	case "image/bmp":
		return len(data) > 10 && string(data[6:10]) == "\x00\x00\x00\x00" // and not a text that starts with "BM"
	}
	return bytes.HasPrefix(data, []byte("II*\x00")) || bytes.HasPrefix(data, []byte("MM\x00*"))
}

func (r *Reader) readPicture(ctx context.Context, f file) Document {
	doc := Document{Format: "image", Parts: []Part{{Page: 1, Location: "image"}}}
	scans := r.ocr.batch(ctx)
	scans.add(&doc.Parts[0], func() ([]byte, error) { return f.data, nil })
	doc.tell(scans.wait()...)
	return doc
}

// A scanBatch reads the scanned pages of one file side by side.
type scanBatch struct {
	ctx     context.Context
	program string // empty if it is not installed
	args    func() []string
	group   errgroup.Group

	mu                    sync.Mutex
	read, missing, failed []int
}

func (o ocr) batch(ctx context.Context) *scanBatch {
	b := &scanBatch{ctx: ctx}
	b.program, _ = exec.LookPath(cmp.Or(o.program, "tesseract"))
	b.args = sync.OnceValue(b.arguments)
	b.group.SetLimit(min(runtime.GOMAXPROCS(0), 4))
	return b
}

func (b *scanBatch) arguments() []string {
	args := []string{"stdin", "stdout"}
	listed, _ := apart.Command(b.ctx, b.program, "--list-langs").Output()
	_, names, _ := strings.Cut(string(listed), "\n")
	languages := slices.DeleteFunc(strings.Fields(names), func(name string) bool { return name == "osd" || name == "snum" })
	if len(languages) > 0 && len(languages) <= 4 {
		args = append(args, "-l", strings.Join(languages, "+"))
	}
	return args
}

// add reads a picture into its part. The part's own text stays if the picture gives no more.
func (b *scanBatch) add(part *Part, picture func() ([]byte, error)) {
	if b.program == "" {
		b.note(&b.missing, part.Page)
		return
	}
	data, err := picture()
	if err != nil {
		b.note(&b.failed, part.Page)
		return
	}
	b.group.Go(func() error {
		text, err := b.recognise(data)
		switch {
		case err != nil || text == "" && part.Text == "":
			b.note(&b.failed, part.Page)
		case len(oneLine(text)) > len(oneLine(part.Text))+len(part.Text)/4:
			if !strings.Contains(oneLine(text), oneLine(part.Text)) {
				text += "\n\n" + part.Text
			}
			part.Text = text
			b.note(&b.read, part.Page)
		}
		return nil
	})
}

func (b *scanBatch) recognise(picture []byte, options ...string) (string, error) {
	ctx, cancel := context.WithTimeout(b.ctx, ocrTime)
	defer cancel()
	command := apart.Command(ctx, b.program, slices.Concat(b.args(), options)...)
	command.Stdin = bytes.NewReader(picture)
	out, err := command.Output()
	return strings.TrimSpace(strings.ReplaceAll(plainLines(string(out)), "\f", "\n")), err
}

func (b *scanBatch) note(pages *[]int, page int) {
	b.mu.Lock()
	defer b.mu.Unlock()
	*pages = append(*pages, page)
	slices.Sort(*pages)
}

// wait returns the notices once every page is done.
func (b *scanBatch) wait() (notices []fault.Notice) {
	_ = b.group.Wait()
	if len(b.missing) > 0 {
		notices = append(notices, notRead("%s (scanned, with no text layer). %s", pageList(b.missing), installOCR))
	}
	if len(b.failed) > 0 {
		notices = append(notices, notRead("%s (pictures in which OCR found no text). If there is text, scan it again more clearly.", pageList(b.failed)))
	}
	if len(b.read) > 0 {
		notices = append(notices, fault.Say("Read by OCR: %s. Check important figures against the original.", pageList(b.read)))
	}
	return notices
}
