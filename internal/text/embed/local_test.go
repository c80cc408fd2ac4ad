package embed

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"encoding/json"
	"log/slog"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/jonboulle/clockwork"

	"github.com/cabinet/cabinet/internal/platform/config"
	"github.com/cabinet/cabinet/internal/platform/fault"
)

// tinyModel returns the files of a BERT with random weights.
func tinyModel() map[string][]byte {
	r, header := rand.New(rand.NewPCG(1, 1)), map[string]any{}
	var data []byte
	tensor := func(name string, shape ...int) {
		start := len(data)
		for range shape[0] * append(shape, 1)[1] {
			data, _ = binary.Append(data, binary.LittleEndian, r.Float32()-0.5)
		}
		header[name] = map[string]any{"dtype": "F32", "shape": shape, "data_offsets": []int{start, len(data)}}
	}
	tensor("embeddings.word_embeddings.weight", 7, 16)
	tensor("embeddings.position_embeddings.weight", 40, 16)
	tensor("embeddings.token_type_embeddings.weight", 2, 16)
	for _, name := range []string{"embeddings", "encoder.layer.0.attention.output", "encoder.layer.0.output"} {
		tensor(name+".LayerNorm.weight", 16)
		tensor(name+".LayerNorm.bias", 16)
	}
	for name := range strings.FieldsSeq("attention.self.query attention.self.key attention.self.value attention.output.dense intermediate.dense output.dense") {
		tensor("encoder.layer.0."+name+".weight", 16, 16)
		tensor("encoder.layer.0."+name+".bias", 16)
	}
	text, _ := json.Marshal(header)
	return map[string][]byte{
		"model.safetensors": slices.Concat(binary.LittleEndian.AppendUint64(nil, uint64(len(text))), text, data),
		"vocab.txt":         []byte("[PAD]\n[UNK]\n[CLS]\n[SEP]\ncash\n##flow\ncafe\n"),
		"config.json": []byte(`{"model_type": "bert", "hidden_act": "gelu", "hidden_size": 16, "intermediate_size": 16, "num_attention_heads": 2,
			"num_hidden_layers": 1, "max_position_embeddings": 40, "vocab_size": 7, "layer_norm_eps": 1e-12}`),
	}
}

func service(t *testing.T, settings *config.Settings, clock clockwork.Clock) *Service {
	return New(Options{Settings: func() *config.Settings { return settings }, CacheDir: t.TempDir(), Clock: clock, Log: slog.New(slog.DiscardHandler)})
}

func TestTheModelIsFetchedCheckedAndUnloaded(t *testing.T) {
	ctx, files := t.Context(), tinyModel()
	var sound atomic.Bool
	var fetched atomic.Int32
	hub := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		data := files[strings.TrimPrefix(r.URL.Path, "/"+repository+"/resolve/main/")]
		fetched.Add(1)
		if !sound.Load() {
			data = data[1:]
		}
		_, _ = w.Write(data)
	}))
	defer hub.Close()
	settings, clock := config.Defaults(), clockwork.NewFakeClock()
	settings.Knowledge.HubURL = hub.URL
	l := service(t, settings, clock).Current().(*local)
	for i, f := range l.files {
		sum := sha256.Sum256(files[f.name])
		l.files[i] = file{f.name, int64(len(files[f.name])), hex.EncodeToString(sum[:])}
	}
	if l.Query(ctx, "cash", false) != nil || fetched.Load() != 0 {
		t.Fatal("a question waited for the download")
	}
	if text, _ := fault.Message(l.Prepare(ctx)); !strings.Contains(text, "checksum") || !strings.Contains(text, "knowledge.modelDir") {
		t.Fatalf("a damaged download gave %q", text)
	}
	if left, _ := os.ReadDir(l.dir()); len(left) != 0 {
		t.Fatalf("kept %v", left)
	}
	sound.Store(true)
	if err := l.Prepare(ctx); err != nil {
		t.Fatal(err)
	}
	vectors, err := l.Embed(ctx, []string{"Café CASHFLOW", strings.Repeat("cash ", 100), "cafe cashflow", "cafe cash"})
	if err != nil || !slices.Equal(vectors[0], vectors[2]) || slices.Equal(vectors[0], vectors[3]) {
		t.Fatalf("vectors %v, %v", vectors, err)
	}
	if got := l.Query(ctx, "cafe cash", true); !slices.Equal(got, vectors[3]) {
		t.Errorf("the question's vector is %v", got)
	}
	clock.Advance(keepAfterPassages)
	l.unload()
	if !l.loaded.Load() {
		t.Error("unloaded soon after a question")
	}
	clock.Advance(keepAfterQuestion)
	l.unload()
	if l.loaded.Load() {
		t.Error("still loaded when idle")
	}

	fetched.Store(0)
	if err := os.Truncate(filepath.Join(l.dir(), "model.safetensors"), 3000); err != nil {
		t.Fatal(err)
	}
	if _, err := l.Embed(ctx, []string{"cash"}); err == nil {
		t.Fatal("a damaged model was used")
	}
	if err := l.Prepare(ctx); err != nil || fetched.Load() != 1 || l.Query(ctx, "cash", false) == nil {
		t.Errorf("the repair fetched %d files: %v", fetched.Load(), err)
	}
}

func TestAFolderNeedsNoHub(t *testing.T) {
	settings := config.Defaults()
	settings.Knowledge.HubURL, settings.Knowledge.ModelDir = "", t.TempDir()
	e := service(t, settings, clockwork.NewFakeClock()).Current()
	if _, err := e.Embed(t.Context(), []string{"cash"}); err == nil || !strings.Contains(err.Error(), "config.json") {
		t.Errorf("an empty folder gave %v", err)
	}
	for name, data := range tinyModel() {
		if err := os.WriteFile(filepath.Join(settings.Knowledge.ModelDir, name), data, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	if err := e.Prepare(t.Context()); err != nil || len(e.Query(t.Context(), "cash", false)) != 16 {
		t.Errorf("no vector: %v", err)
	}
}
