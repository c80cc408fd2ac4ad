package llm

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"slices"
	"strconv"
	"strings"
)

// The tightest limits among the providers.
const (
	maxIDLength    = 40
	maxNameLength  = 128
	lostResultText = "This call has no result. It may or may not have run."
)

// fit adapts a history to a model. Short of the limits on pictures, what it makes of a message
// does not depend on later turns, so an append-only history stays append-only on the wire.
func fit(history []Message, m Model, keepThinking bool) []Message {
	thinkingFrom := 0
	for i, message := range history {
		if message.Afresh {
			thinkingFrom = i
		}
	}
	var fitted []Message
	for i, message := range history {
		own := message.Model == m.Name
		blocks := make([]Block, 0, len(message.Blocks))
		for _, block := range message.Blocks {
			if isBlank(block) || block.Type == ThinkingBlock && (!own || !keepThinking || i < thinkingFrom) {
				continue
			}
			if !own {
				block.Opaque = nil
			}
			blocks = append(blocks, block)
		}
		if last := len(fitted) - 1; last >= 0 && fitted[last].Role == message.Role {
			fitted[last].Blocks = append(fitted[last].Blocks, blocks...)
		} else if len(blocks) > 0 {
			fitted = append(fitted, Message{Role: message.Role, Blocks: blocks})
		}
	}
	if len(fitted) == 0 || fitted[0].Role != User {
		fitted = slices.Insert(fitted, 0, UserText("(The conversation begins.)"))
	}
	if fitted[len(fitted)-1].Role != User {
		fitted = append(fitted, UserText("Continue."))
	}
	fitImages(fitted, m)
	pairCalls(fitted, m)
	return fitted
}

// pairCalls opens each user message with exactly one result for each call
// before it, under ids that the model takes. Roles already alternate.
func pairCalls(messages []Message, m Model) {
	used := map[string]bool{}
	for i := 0; i < len(messages); i += 2 {
		var results []Block
		rest := messages[i].Blocks
		var asked []Block
		if i > 0 {
			asked = messages[i-1].Blocks
		}
		for j := range asked {
			call := &asked[j]
			if call.Type != CallBlock {
				continue
			}
			result := Block{Type: ResultBlock, Text: lostResultText, IsError: true}
			if k := slices.IndexFunc(rest, func(b Block) bool { return b.Type == ResultBlock && b.ID == call.ID }); k >= 0 {
				result = rest[k]
				rest = slices.Delete(rest, k, k+1)
			}
			fitCall(call, m, used)
			result.ID, result.Name = call.ID, call.Name
			result.Text = cmp.Or(strings.TrimSpace(result.Text), "(no output)")
			results = append(results, result)
		}
		for k, block := range rest {
			if block.Type == ResultBlock { // its call is no longer in the history
				rest[k] = Block{Type: TextBlock, Text: "An earlier call of " + cmp.Or(block.Name, "a tool") + " returned:\n" + block.Text}
			}
		}
		messages[i].Blocks = append(results, rest...)
	}
}

func fitCall(call *Block, m Model, used map[string]bool) {
	if used[call.ID] || !isPlain(call.ID, maxIDLength) || m.ShortIDs && (len(call.ID) != 9 || strings.ContainsAny(call.ID, "_-")) {
		sum := sha256.Sum256([]byte(call.ID + "#" + strconv.Itoa(len(used))))
		call.ID = hex.EncodeToString(sum[:])[:9]
	}
	used[call.ID] = true
	if !isPlain(call.Name, maxNameLength) {
		call.Name = "unknown_tool"
	}
	if len(call.Input) == 0 {
		call.Input = json.RawMessage("{}")
	}
}

// isPlain reports whether s is 1 to limit letters, digits, hyphens and underscores.
func isPlain(s string, limit int) bool {
	return s != "" && len(s) <= limit && !strings.ContainsFunc(s, func(r rune) bool {
		return (r < 'a' || r > 'z') && (r < 'A' || r > 'Z') && (r < '0' || r > '9') && r != '_' && r != '-'
	})
}
