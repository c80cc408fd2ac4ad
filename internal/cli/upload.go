package cli

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/cabinet/cabinet/internal/cli/client"
	"github.com/cabinet/cabinet/internal/gateway/api"
	"github.com/cabinet/cabinet/internal/text/extract"
	"github.com/cabinet/cabinet/internal/text/phrase"
	"github.com/cabinet/cabinet/internal/text/untrusted"
)

// An upload is one run of the command.
type upload struct {
	*console
	domain, visibility, replaces string
	books                        string
	localOnly, shareHidden       string // "true", "false", or empty for as before

	sent     map[string]string // the path from which each name came
	receipts []json.RawMessage
	failures []map[string]string
}

func uploadCommand(c *console) *cobra.Command {
	u := &upload{console: c, sent: map[string]string{}, receipts: []json.RawMessage{}, failures: []map[string]string{}}
	cmd := c.jsonFlag(&cobra.Command{
		Use:   "upload FILE or FOLDER...",
		Short: "Give the Executive documents",
		Long: `Give the Executive documents. A folder is searched for files that Cabinet reads.
A file with a known name becomes that document's new version, and one that has
not changed is passed over. A file that fails does not stop the others.`,
		Example: `  cabinet upload q3-report.pdf plan.xlsx
  cabinet upload ~/Documents/contracts --domain legal
  cabinet upload handbook-2027.docx --visibility team --replaces handbook-2026.docx`,
		Args: cobra.MinimumNArgs(1),
		RunE: c.withAPI(u.run),
	})
	cmd.Flags().StringVar(&u.domain, "domain", "", "the specialist's domain, such as finance or legal (default general: all of them)")
	cmd.Flags().StringVar(&u.visibility, "visibility", "", "who may see it: team, leadership or private (default leadership)")
	cmd.Flags().StringVar(&u.replaces, "replaces", "", "the document of which this is a new version")
	cmd.Flags().StringVar(&u.books, "books", "", "the files are the company's own accounts: actual or budget")
	cmd.Flags().StringVar(&u.localOnly, "local-only", "", "keep it to local models; --local-only=false lifts that")
	cmd.Flags().StringVar(&u.shareHidden, "share-hidden-sheets", "", "give a workbook's hidden sheets the same audience as the rest")
	cmd.Flags().Lookup("local-only").NoOptDefVal = "true"
	cmd.Flags().Lookup("share-hidden-sheets").NoOptDefVal = "true"
	return cmd
}

func (u *upload) run(ctx context.Context, server *client.Client, args []string) error {
	var paths []string
	for _, arg := range args {
		paths = append(paths, u.expand(arg)...)
	}
	if u.replaces != "" && len(paths) > 1 {
		return misuse{errors.New("--replaces takes one file")}
	}
	for i, path := range paths {
		u.status(fmt.Sprintf("[%d/%d] Reading %s…", i+1, len(paths), filepath.Base(path)))
		if err := u.send(ctx, server, path); err != nil {
			return err
		}
	}
	if u.json {
		if err := u.printJSON(map[string]any{"documents": u.receipts, "failed": u.failures}); err != nil {
			return err
		}
	} else if len(paths) > 1 {
		u.note("%s in, %d failed.", phrase.Count(len(u.receipts), "file"), len(u.failures))
	}
	if len(u.receipts) > 0 && u.temporary != nil && !u.json && u.store.Current().Knowledge.Embedder != "off" {
		u.note("The text can be found by its words now, and by meaning once the server has run (`cabinet start`).")
	}
	if len(u.failures) > 0 {
		return exitFailed
	}
	return nil
}

func (u *upload) fail(path string, err error) {
	u.status("")
	u.failures = append(u.failures, map[string]string{"file": path, "error": err.Error()})
	if strings.Contains(err.Error(), filepath.Base(path)) {
		u.note("cabinet: %v", err)
	} else {
		u.note("cabinet: %s: %v", path, err)
	}
}

// expand returns a file itself, or the readable files below a folder.
func (u *upload) expand(arg string) (paths []string) {
	if info, err := os.Stat(arg); err != nil || !info.IsDir() {
		return []string{arg}
	}
	var skipped []string
	_ = fs.WalkDir(os.DirFS(arg), ".", func(name string, d fs.DirEntry, err error) error {
		path := filepath.Join(arg, name)
		switch {
		case err != nil:
			u.fail(path, err)
		case name != "." && (strings.HasPrefix(d.Name(), ".") || strings.HasPrefix(d.Name(), "~$")): // ~$ is Office's lock
			if d.IsDir() {
				return fs.SkipDir
			}
		case d.IsDir():
		case d.Type().IsRegular() && filepath.Ext(name) != "" && extract.Reads(name):
			paths = append(paths, path)
		default:
			skipped = append(skipped, name)
		}
		return nil
	})
	if len(skipped) > 0 {
		u.note("Passed over in %s, as links or kinds that Cabinet does not read: %s", arg, untrusted.Line(strings.Join(skipped, ", "), 400))
	}
	if len(paths) == 0 {
		u.fail(arg, errors.New("the folder holds no file that Cabinet reads"))
	}
	return paths
}

// send uploads one file. It returns only an error that would fail every other file too.
func (u *upload) send(ctx context.Context, server *client.Client, path string) error {
	name := filepath.Base(path)
	data, err := loadFile(path)
	if first, taken := u.sent[strings.ToLower(name)]; err == nil && taken && first != path {
		err = fmt.Errorf("%s has the same name as %s, and would replace it. Rename one of them", path, first)
	}
	if err != nil {
		u.fail(path, err)
		return nil
	}
	raw, err := u.post(ctx, server, name, data, u.replaces)
	if client.Status(err) == http.StatusConflict && u.replaces != "" { // it was uploaded before, as a document of its own
		if _, err = u.post(ctx, server, name, data, ""); err == nil {
			raw, err = supersede(ctx, server, name, u.replaces)
		}
	}
	u.status("")
	if status := client.Status(err); err != nil && (status == 0 || status == 401) {
		return err
	} else if err != nil {
		u.fail(path, err)
		return nil
	}
	u.sent[strings.ToLower(name)], u.receipts = path, append(u.receipts, raw)
	if u.json {
		return nil
	}
	return u.show(ctx, server, raw)
}

func (u *upload) post(ctx context.Context, server *client.Client, name string, data []byte, replaces string) (receipt json.RawMessage, err error) {
	err = server.Repeatable().Post(ctx, "/documents", client.Form{
		Fields: map[string]string{
			"domain": u.domain, "visibility": u.visibility, "replaces": replaces, "local_only": u.localOnly, "share_hidden_sheets": u.shareHidden,
			"books": u.books,
		},
		Files: []client.File{{Field: "file", Name: name, Data: data}},
	}, &receipt)
	return receipt, err
}

// supersede makes a stored document the next version of an older one.
func supersede(ctx context.Context, server *client.Client, name, older string) (document json.RawMessage, err error) {
	err = server.Post(ctx, "/documents/"+url.PathEscape(name)+"/supersede", map[string]string{"replaces": older}, &document)
	return document, err
}

func (u *upload) show(ctx context.Context, server *client.Client, raw json.RawMessage) error {
	var receipt struct {
		api.Document
		api.BookStanding
		Unchanged bool
		Similar   []string
	}
	if err := json.Unmarshal(raw, &receipt); err != nil {
		return err
	}
	switch {
	case receipt.Unchanged && u.visibility+u.localOnly != "":
		u.say("%s: the same file. Its visibility is %s, and it is %s.", receipt.Filename, receipt.Visibility,
			map[bool]string{true: "local only", false: "open to hosted models"}[receipt.LocalOnly])
	case receipt.Unchanged:
		u.say("%s: unchanged", receipt.Filename)
	case receipt.Version > 1:
		u.say("%s: version %d, %s", receipt.Filename, receipt.Version, phrase.Count(receipt.Chunks, "passage"))
	default:
		u.say("%s: %s", receipt.Filename, phrase.Count(receipt.Chunks, "passage"))
	}
	u.showStanding(receipt.BookStanding)
	for _, notice := range receipt.Notices {
		u.note("  %s", notice)
	}
	if err := u.askAudience(ctx, server, receipt.Document); err != nil {
		return err
	}
	// Files that arrive together are a set, such as twelve monthly reports.
	for _, old := range slices.DeleteFunc(receipt.Similar, func(name string) bool { return u.sent[strings.ToLower(name)] != "" }) {
		if !u.interactive() {
			u.note("  If it is a new version of %s, upload it again with --replaces %[1]q.", old)
			return nil
		}
		if u.agrees(ctx, fmt.Sprintf("  Is it a new version of %s?", old)) {
			return u.replace(ctx, server, receipt.Filename, old)
		}
	}
	return nil
}

func (u *upload) replace(ctx context.Context, server *client.Client, name, older string) error {
	raw, err := supersede(ctx, server, name, older)
	if err != nil {
		return err
	}
	var d api.Document
	if err := json.Unmarshal(raw, &d); err != nil {
		return err
	}
	u.say("%s now replaces %s. Its visibility is %s.", name, older, d.Visibility)
	return u.askAudience(ctx, server, d)
}
