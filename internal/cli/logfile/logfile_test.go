package logfile

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/cabinet/cabinet/internal/platform/config"
)

func TestTheLogRotatesAndHoldsNoSecret(t *testing.T) {
	store, err := config.Open(t.TempDir(), []string{"TELEGRAM_BOT_TOKEN=123:very-secret"})
	if err != nil || store.Set("log.maxMib", 1) != nil {
		t.Fatal(err)
	}
	log, file := Open(store, nil)
	defer file.Close()
	for range 3 {
		log.Info(strings.Repeat("x", 400<<10))
	}
	log.Debug("hidden")
	log.Warn("cannot poll", "url", "https://example.com/bot123:very-secret/getUpdates")

	var last string
	if err := Tail(t.Context(), Path(store.Home()), 1, false, func(line string) { last += Format(line) }); err != nil {
		t.Fatal(err)
	}
	if !strings.HasSuffix(last, `WARN  cannot poll url="https://example.com/bot[secret]/getUpdates"`) {
		t.Errorf("the last line is %.200q", last)
	}
	if files, _ := os.ReadDir(filepath.Dir(Path(store.Home()))); len(files) != 2 {
		t.Errorf("log files: %v", files)
	}
}
