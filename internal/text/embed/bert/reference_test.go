//go:build optin

package bert

import (
	"bytes"
	"cmp"
	"encoding/json"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
)

// reference runs the publisher's tokeniser and ONNX export of the same model.
const reference = `
import json, sys, numpy, onnxruntime, tokenizers
from huggingface_hub import hf_hub_download
tokenizer = tokenizers.Tokenizer.from_file(hf_hub_download("sentence-transformers/all-MiniLM-L6-v2", "tokenizer.json"))
tokenizer.no_padding()
tokenizer.enable_truncation(256)
model = onnxruntime.InferenceSession(hf_hub_download("Xenova/all-MiniLM-L6-v2", "onnx/model.onnx"))
results = []
for text in json.load(sys.stdin):
    ids = numpy.array([tokenizer.encode(text).ids])
    mean = model.run(None, {"input_ids": ids, "attention_mask": ids * 0 + 1, "token_type_ids": ids * 0})[0][0].mean(0)
    results.append({"tokens": ids[0].tolist(), "vector": (mean / numpy.linalg.norm(mean)).tolist()})
json.dump(results, sys.stdout)
`

func published(t testing.TB) *Model {
	m, err := Load(os.Getenv("CABINET_TEST_MODEL"))
	if err != nil {
		t.Skip("set CABINET_TEST_MODEL to a folder with all-MiniLM-L6-v2:", err)
	}
	t.Cleanup(func() { m.Close() })
	return m
}

// It needs Python (or $PYTHON) with onnxruntime, tokenizers and huggingface_hub.
func TestVectorsMatchTheReference(t *testing.T) {
	m := published(t)
	texts := []string{
		"", "Runway", "What's our burn-rate in FY2022? It's $1,452.4 (≈ €1.3k) — isn't it…", "Le café de Zürich\u00a0est\tFERMÉ\u200b\x00",
		"当社の売上高は前年より増加しました。 매출 Привет", "emoji 🙂 " + strings.Repeat("x", 120), "| a | b |\n|---|---|\n| 1 | 2 |",
		strings.Repeat("The board approved an unprecedented recapitalisation. ", 60),
	}
	input, _ := json.Marshal(texts)
	python := exec.Command(cmp.Or(os.Getenv("PYTHON"), "python3"), "-c", reference)
	python.Stdin, python.Stderr = bytes.NewReader(input), os.Stderr
	output, err := python.Output()
	var want []struct {
		Tokens []int32
		Vector []float32
	}
	if err != nil || json.Unmarshal(output, &want) != nil {
		t.Fatal("the reference failed:", err)
	}
	for i, text := range texts {
		if got := m.vocabulary.tokens(text, window); !slices.Equal(got, want[i].Tokens) {
			t.Errorf("%.30q: tokens %v, want %v", text, got, want[i].Tokens)
		}
		got, err := m.Encode(text)
		var cosine float32
		for f := range got {
			cosine += got[f] * want[i].Vector[f]
		}
		t.Logf("%.30q: cosine %.6f", text, cosine)
		if err != nil || cosine < 0.9999 {
			t.Errorf("%.30q differs (%v)", text, err)
		}
	}
}

func BenchmarkEncode(b *testing.B) {
	m := published(b)
	for name, words := range map[string]int{"question": 12, "passage": 190} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				if _, err := m.Encode(strings.Repeat("cash is king in ", words/4)); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
