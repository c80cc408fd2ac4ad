// Package logfile writes the server's log, one JSON object a line, and reads it
// back. The file is rotated by size, and no configured secret reaches it.
package logfile

import (
	"context"
	"fmt"
	"io"
	"log/slog"
	"path/filepath"
	"strings"
	"time"

	"gopkg.in/natefinch/lumberjack.v2"

	"github.com/cabinet/cabinet/internal/platform/config"
)

// shortestSecret keeps a value such as "1" in an MCP server's environment from
// being blanked wherever it occurs.
const shortestSecret = 8

// Path returns a workspace's log file.
func Path(home string) string { return filepath.Join(home, "logs", "cabinet.log") }

// Open returns a logger that writes to the workspace's log and, as text, to
// terminal if that is not nil.
func Open(store *config.Store, terminal io.Writer) (*slog.Logger, io.Closer) {
	limits := store.Current().Log
	file := &lumberjack.Logger{Filename: Path(store.Home()), MaxSize: limits.MaxMiB, MaxBackups: limits.MaxFiles}
	options := &slog.HandlerOptions{Level: level{store}}
	handlers := []slog.Handler{slog.NewJSONHandler(scrubber{store, file}, options)}
	if terminal != nil {
		handlers = append(handlers, slog.NewTextHandler(scrubber{store, terminal}, options))
	}
	return slog.New(slog.NewMultiHandler(handlers...)), file
}

// level follows the setting, so that debugging needs no restart.
type level struct{ store *config.Store }

func (l level) Level() (least slog.Level) {
	_ = least.UnmarshalText([]byte(l.store.Current().Log.Level))
	return least
}

type scrubber struct {
	store *config.Store
	out   io.Writer
}

func (s scrubber) Write(line []byte) (int, error) {
	text := string(line)
	for _, secret := range s.store.Current().Secrets() {
		if len(secret) >= shortestSecret {
			quoted := fmt.Sprintf("%q", secret)
			text = strings.ReplaceAll(text, quoted[1:len(quoted)-1], "[secret]")
		}
	}
	_, err := io.WriteString(s.out, text)
	return len(line), err
}

// Watch logs what is wrong with the settings, and again whenever that changes.
func Watch(ctx context.Context, store *config.Store, log *slog.Logger, ticks <-chan time.Time) {
	var last *config.Settings
	var reported string
	for {
		if current := store.Current(); current != last {
			if last != nil {
				log.Info("the settings changed")
			}
			for _, warning := range store.Warnings() {
				log.Warn(warning)
			}
			last = current
		}
		if problem := store.Problem(); problem == nil {
			reported = ""
		} else if problem.Error() != reported {
			reported = problem.Error()
			log.Error("keeping the last good settings", "problem", reported)
		}
		select {
		case <-ctx.Done():
			return
		case <-ticks:
		}
	}
}
