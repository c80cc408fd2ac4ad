package provider

import (
	"cmp"
	_ "embed"
	"encoding/json"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/cabinet/cabinet/internal/llm"
)

// catalogueLines is written by tools/catalogue, and holds one Listing to a line.
//
//go:embed catalogue.jsonl
var catalogueLines string

// A Listing is what a model's provider publishes about it.
type Listing struct {
	Name string `json:"name"` // "provider/model"
	llm.Rates
	LongPrompt int       `json:"long_prompt,omitempty"`
	Long       llm.Rates `json:"long,omitzero"`
	Window     int       `json:"window,omitempty"`
	MaxOutput  int       `json:"max_output,omitempty"`
	Images     bool      `json:"images,omitempty"`
	Retires    string    `json:"retires,omitempty"` // the day, as 2027-01-22
}

// catalogue holds the listings by catalogueKey.
var catalogue = sync.OnceValue(func() map[string]Listing {
	all := map[string]Listing{}
	for line := range strings.Lines(catalogueLines) {
		var listing Listing
		_ = json.Unmarshal([]byte(line), &listing) // a test checks every line
		provider, id, _ := strings.Cut(listing.Name, "/")
		all[catalogueKey(provider, id)] = listing
	}
	return all
})

// samePrice names models that the table lacks, and the predecessor whose listing Anthropic kept for them.
var samePrice = map[string]string{"claude-sonnet-5-6": "claude-sonnet-5-5", "claude-opus-5-6": "claude-opus-5-5"}

// makers are the providers whose models gateways resell, at about the same price.
var makers = []string{"anthropic", "openai", "google", "xai", "mistral", "deepseek"}

// guessedRates are on the high side, so that the budget still holds for most unknown models.
var guessedRates = llm.Rates{Input: 5, Output: 30, CacheRead: 0.50}

// variant matches the date of a snapshot, and a gateway's choice of route such as ":nitro".
var variant = regexp.MustCompile(`[-@]20\d\d-?\d\d-?\d\d$|:[a-z]+$`)

// plainID spells a model's id without a gateway's prefix, and with hyphens for dots.
func plainID(id string) string { return strings.ReplaceAll(strings.ToLower(path.Base(id)), ".", "-") }

func catalogueKey(provider, id string) string { return provider + "/" + plainID(id) }

// lookUp finds a model under its own provider, or else under its maker.
func lookUp(provider, id string) (Listing, bool) {
	exact := plainID(id)
	undated := variant.ReplaceAllString(exact, "")
	for _, seller := range append([]string{provider}, makers...) {
		for _, id := range []string{exact, undated, samePrice[undated]} {
			listing, listed := catalogue()[seller+"/"+id]
			if !listed {
				continue
			}
			if seller != provider {
				listing.Retires = "" // a reseller has its own dates
			}
			return listing, true
		}
	}
	return Listing{}, false
}

// describe returns what is known of a model from its name alone. What is not known
// is put at a price on the high side, and at a size on the low side.
func describe(s service, id string) llm.Model {
	m := llm.Model{
		Name: s.Name + "/" + id, ID: id, Price: llm.Price{Rates: guessedRates, Guessed: true},
		Window: cmp.Or(s.window, 128_000), MaxOutput: cmp.Or(s.output, 16_384), Images: s.images,
		ShortIDs: s.Name == "mistral", TextCalls: !s.images,
	}
	if s.Local {
		m.Price = llm.Price{}
		return m
	}
	applyFamily(&m, s)
	if listing, listed := lookUp(s.Name, id); listed {
		m.Price = llm.Price{Rates: listing.Rates, LongPrompt: listing.LongPrompt, Long: listing.Long}
		m.Window = cmp.Or(listing.Window, m.Window)
		m.MaxOutput = cmp.Or(listing.MaxOutput, m.MaxOutput)
		m.Images = listing.Images
	}
	return m
}

// applyFamily sets what follows from the family that a model's name shows.
func applyFamily(m *llm.Model, s service) {
	plain := variant.ReplaceAllString(plainID(m.ID), "")
	has := func(parts ...string) bool {
		return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(plain, part) })
	}
	switch {
	case s.Name == "anthropic" || has("claude"):
		old := has("-4-5", "-3-", "-4-1", "-4-0") || strings.HasSuffix(plain, "-4")
		m.Window, m.MaxOutput, m.Images, m.TextCalls = 200_000, 64_000, true, false
		m.Effort = s.Name == "anthropic" && !old
		m.Caching = s.Name == "anthropic" || s.Name == "openrouter"
	case s.Name == "openai" && has("gpt-4", "gpt-3", "chat-latest"):
		m.Window, m.MaxOutput = 128_000, 16_384
	case s.Name == "openai" || s.Name == "google" && !has("gemma"):
		m.Effort = true
	case has("gemini", "gpt-4o", "gpt-5", "gpt-6"):
		m.Images = true
	}
}
