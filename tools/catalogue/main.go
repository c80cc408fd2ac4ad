// Catalogue writes Cabinet's table of models from the one that LiteLLM publishes in its Python package:
//
//	pip download --no-deps --dest /tmp/litellm litellm
//	go run ./tools/catalogue /tmp/litellm/litellm-*.whl > /tmp/catalogue.jsonl
//	mv /tmp/catalogue.jsonl internal/llm/provider/
package main

import (
	"archive/zip"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"math"
	"os"
	"slices"
	"strings"

	"github.com/cabinet/cabinet/internal/llm"
	"github.com/cabinet/cabinet/internal/llm/provider"
)

const tablePath = "litellm/model_prices_and_context_window_backup.json"

// providers gives Cabinet's name for each of LiteLLM's providers that it knows.
var providers = map[string]string{
	"anthropic": "anthropic", "openai": "openai", "gemini": "google", "mistral": "mistral",
	"groq": "groq", "xai": "xai", "deepseek": "deepseek", "openrouter": "openrouter",
}

func main() {
	if err := run(os.Args[1:], os.Stdout); err != nil {
		fmt.Fprintln(os.Stderr, "catalogue:", err)
		os.Exit(1)
	}
}

func run(args []string, out io.Writer) error {
	if len(args) != 1 {
		return errors.New("name one litellm wheel")
	}
	wheel, err := zip.OpenReader(args[0])
	if err != nil {
		return err
	}
	defer wheel.Close()
	data, err := fs.ReadFile(wheel, tablePath)
	if err != nil {
		return err
	}
	var table map[string]entry
	if err := json.Unmarshal(data, &table); err != nil {
		return err
	}
	listings := map[string]provider.Listing{}
	for _, key := range slices.Sorted(maps.Keys(table)) {
		if listing, ok := table[key].listing(key); ok {
			listings[listing.Name] = listing
		}
	}
	lines := json.NewEncoder(out)
	for _, name := range slices.Sorted(maps.Keys(listings)) {
		if err := lines.Encode(listings[name]); err != nil {
			return err
		}
	}
	return nil
}

// An entry is one model in LiteLLM's table.
type entry map[string]any

func (e entry) text(field string) string {
	text, _ := e[field].(string)
	return text
}

func (e entry) number(field string) float64 {
	number, _ := e[field].(float64)
	return number
}

// rates returns the prices whose fields end in suffix, in dollars for a million tokens.
func (e entry) rates(suffix string) llm.Rates {
	usd := func(field string) float64 { return math.Round(e.number(field+suffix)*1e12) / 1e6 }
	input := usd("input_cost_per_token")
	return llm.Rates{
		Input:     input,
		Output:    usd("output_cost_per_token"),
		CacheRead: cmp.Or(usd("cache_read_input_token_cost"), input),
	}
}

// listing converts the entry, if it is a chat model of a known provider and has a price.
// A price of nothing is left out too: it would switch the budget off, and mostly means "not known".
func (e entry) listing(key string) (provider.Listing, bool) {
	theirs := e.text("litellm_provider")
	chats := e.text("mode") == "chat" || e.text("mode") == "responses"
	listing := provider.Listing{
		Name:      providers[theirs] + "/" + strings.TrimPrefix(key, theirs+"/"),
		Rates:     e.rates(""),
		Window:    int(e.number("max_input_tokens")),
		MaxOutput: int(e.number("max_output_tokens")),
		Images:    e["supports_vision"] == true,
		Retires:   e.text("deprecation_date"),
	}
	for _, thousands := range []int{100, 128, 200, 272} {
		if long := e.rates(fmt.Sprintf("_above_%dk_tokens", thousands)); long.Input > 0 {
			long.Output = cmp.Or(long.Output, listing.Output)
			listing.LongPrompt, listing.Long = thousands*1000, long
		}
	}
	return listing, chats && providers[theirs] != "" && listing.Input > 0 && listing.Output > 0
}
