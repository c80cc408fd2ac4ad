package cli

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/cabinet/cabinet/internal/text/extract"
)

func readCommand(c *console) *cobra.Command {
	return c.jsonFlag(&cobra.Command{
		Use:     "read FILE",
		Short:   "Print a file's text as Cabinet reads it",
		Long:    "Print a file's text as Cabinet reads it. Nothing is stored, and no server is needed.\nWhatever could not be read is named on standard error.",
		Example: "  cabinet read q3-report.pdf | less\n  cabinet read plan.xlsx --json",
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			data, err := loadFile(args[0])
			if err != nil {
				return err
			}
			var options extract.Options
			if home, err := c.home(); err == nil && os.MkdirAll(home, 0o700) == nil {
				options.CacheDir = filepath.Join(home, "cache", "compiled")
			}
			doc, err := extract.New(options).Read(cmd.Context(), filepath.Base(args[0]), data)
			if err != nil {
				return err
			}
			if c.json {
				parts := make([]map[string]any, len(doc.Parts))
				for i, part := range doc.Parts {
					parts[i] = map[string]any{"page": part.Page, "location": part.Location, "text": part.Text}
				}
				return c.printJSON(map[string]any{"parts": parts, "notices": append([]string{}, doc.Notices...)})
			}
			c.say("%s", strings.TrimRight(doc.Text(), "\n"))
			for _, notice := range doc.Notices {
				c.note("%s", notice)
			}
			return nil
		},
	})
}

// loadFile reads a file that the user named, unless it is past the limit.
func loadFile(path string) ([]byte, error) {
	f, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("there is no file %s", path)
	} else if err != nil {
		return nil, err
	}
	defer f.Close()
	info, err := f.Stat()
	if err != nil {
		return nil, err
	} else if info.IsDir() {
		return nil, fmt.Errorf("%s is a folder; name a file in it", path)
	} else if err := extract.CheckSize(info.Name(), info.Size()); err != nil {
		return nil, err
	}
	return io.ReadAll(io.LimitReader(f, extract.MaxBytes+1))
}
