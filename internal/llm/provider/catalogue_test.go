package provider

import (
	"encoding/json"
	"math"
	"strings"
	"testing"

	"github.com/cabinet/cabinet/internal/llm"
)

func TestEveryListingHasAPrice(t *testing.T) {
	for line := range strings.Lines(catalogueLines) {
		var listing Listing
		if err := json.Unmarshal([]byte(line), &listing); err != nil || listing.Input <= 0 || listing.Output <= 0 {
			t.Errorf("%s: %v", line, err)
		}
	}
}

func TestAModelIsFoundUnderItsUsualSpellings(t *testing.T) {
	for name, want := range map[string]float64{
		"anthropic/claude-haiku-4-5-20251001":          1,
		"anthropic/claude-sonnet-5-6":                  2,
		"openai/gpt-5.4-mini-2031-01-31":               0.75,
		"openai/gpt-4o-2024-05-13":                     5, // dearer than the undated one
		"openai/gpt-5.5-pro":                           30,
		"google/models/gemini-2.5-flash":               0.3,
		"openrouter/anthropic/claude-sonnet-5.5:nitro": 2,
		"groq/openai/gpt-oss-120b":                     0.33,
		"ollama/gpt-4o":                                0,
	} {
		provider, id, _ := strings.Cut(name, "/")
		if price := describe(serviceOf(provider), id).Price; price.Input != want || price.Guessed {
			t.Errorf("%s: %+v, want $%v", name, price, want)
		}
	}
	if m := describe(serviceOf("groq"), "openai/gpt-oss-120b"); m.Images || m.Window != 131_072 {
		t.Errorf("%+v", m)
	}
	if !describe(serviceOf("openai"), "gpt-99").Price.Guessed {
		t.Error("an unknown model has a known price")
	}
}

func TestALongPromptHasItsOwnRates(t *testing.T) {
	price := describe(serviceOf("google"), "gemini-2.5-pro").Price
	if got := price.Cost(llm.Usage{Input: 1_000_000, Output: 1_000_000}); math.Abs(got-17.5) > 1e-9 {
		t.Errorf("$%v, want 2.50 + 15", got)
	}
}
