package provider

import (
	"cmp"
	"path"
	"strings"
	"time"

	"github.com/cabinet/cabinet/internal/llm"
)

// listPrice returns the maker's price for a plainID, or a guess.
func listPrice(id string) (llm.Price, bool) {
	rates := func(input, output, cacheRead float64) llm.Price {
		return llm.Price{Input: input, Output: output, CacheRead: cacheRead}
	}
	switch id {
	case "claude-haiku-4-5":
		return rates(1, 5, 0.10), true
	case "claude-haiku-5-5":
		return llm.Price{Input: 0.10, Output: 0.50, CacheRead: 0.01, LongPrompt: 100_000, LongFactor: 5}, true
	case "claude-sonnet-4-6":
		return rates(3, 15, 0.30), true
	case "claude-sonnet-5-5", "claude-sonnet-5-6":
		return rates(2, 10, 0.10), true
	case "claude-opus-4-6", "claude-opus-4-7":
		return rates(5, 25, 0.50), true
	case "claude-opus-5-5", "claude-opus-5-6":
		return rates(4, 20, 0.20), true
	case "claude-fable-5-2":
		return rates(8, 40, 0.20), true
	case "gpt-4o":
		return rates(2.50, 10, 1.25), true
	case "gpt-4o-mini":
		return rates(0.15, 0.60, 0.075), true
	case "gpt-5-4":
		return rates(2.50, 15, 0.25), true
	case "gpt-5-5":
		return rates(5, 30, 0.50), true
	default:
		return rates(5, 30, 0.50), false
	}
}

// plainID strips what gateways and snapshots add to a model's id.
func plainID(id string) string {
	id = strings.ReplaceAll(strings.ToLower(path.Base(id)), ".", "-")
	const snapshot = "-20060102"
	if cut := len(id) - len(snapshot); cut > 0 {
		if _, err := time.Parse(snapshot, id[cut:]); err == nil {
			return id[:cut]
		}
	}
	return id
}

// describe returns what is known of a model from its name alone. What is not known
// is put at a price on the high side, and at a size on the low side.
func describe(s service, id string) llm.Model {
	plain := plainID(id)
	has := func(parts ...string) bool {
		for _, part := range parts {
			if strings.Contains(plain, part) {
				return true
			}
		}
		return false
	}
	price, listed := listPrice(plain)
	price.Guessed = !listed
	m := llm.Model{
		Name: s.Name + "/" + id, ID: id, Price: price,
		Window: cmp.Or(s.window, 128_000), MaxOutput: cmp.Or(s.output, 16_384), Images: s.images,
		ShortIDs: s.Name == "mistral", TextCalls: !s.images,
	}
	switch {
	case s.Local:
		m.Price = llm.Price{}
	case s.Name == "anthropic" || has("claude"):
		old := has("-4-5", "-3-", "-4-1", "-4-0") || strings.HasSuffix(plain, "-4")
		m.Window, m.MaxOutput, m.Images, m.TextCalls = 200_000, 64_000, true, false
		if listed && !old {
			m.Window, m.MaxOutput = 1_000_000, 128_000
		}
		m.Effort, m.Caching = s.Name == "anthropic" && !old, s.Name == "anthropic" || s.Name == "openrouter"
	case s.Name == "openai" && has("gpt-4", "gpt-3", "chat-latest"):
		m.Window, m.MaxOutput = 128_000, 16_384
	case s.Name == "openai" || s.Name == "google" && !has("gemma"):
		m.Effort = true
	case has("gemini", "gpt-4o", "gpt-5", "gpt-6"):
		m.Images = true
	}
	return m
}
