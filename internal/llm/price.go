package llm

// Rates are in dollars for a million tokens.
type Rates struct {
	Input     float64 `json:"input"`
	Output    float64 `json:"output"`
	CacheRead float64 `json:"cache_read"`
}

// A Price is what a model charges.
type Price struct {
	Rates
	// A call whose prompt is over LongPrompt tokens, if that is set, is charged at the Long rates.
	LongPrompt int
	Long       Rates
	Guessed    bool // the model's real price is not known
}

// Cost returns what the usage costs, in dollars.
func (p Price) Cost(u Usage) float64 {
	rates := p.Rates
	if p.LongPrompt > 0 && u.Prompt() > p.LongPrompt {
		rates = p.Long
	}
	input := float64(u.Input) + 1.25*float64(u.CacheWrite-u.CacheWrite1h) + 2*float64(u.CacheWrite1h)
	return (input*rates.Input + float64(u.CacheRead)*rates.CacheRead + float64(u.Output)*rates.Output) / 1e6
}

const (
	imageTokens = 4800 // the most that a downscaled image costs
	blockTokens = 8    // the framing around a block or a tool
	toolsTokens = 500  // the instructions that a provider adds to any list of tools
)

// WorstUsage returns the dearest usage that the call can have: nothing read
// from the cache, everything written to it, and the longest reply.
func (c Call) WorstUsage() Usage {
	fixed := fixedTokens(c.Request)
	prompt := fixed + messageTokens(c.Messages)
	if c.Model.Caching && !c.OneOff {
		return Usage{CacheWrite: prompt, CacheWrite1h: fixed, Output: c.MaxTokens}
	}
	return Usage{Input: prompt, Output: c.MaxTokens}
}

// BlockTokens guesses the size of blocks, erring high.
func BlockTokens(blocks []Block) int {
	total := 0
	for _, block := range blocks {
		// A signature holds the hidden thinking, which counts as input.
		total += blockTokens + textTokens(block.Text) + textTokens(block.Input) + len(block.Opaque)/3
		if block.Type == ImageBlock {
			total += imageTokens
		}
	}
	return total
}

func messageTokens(messages []Message) int {
	total := 0
	for _, message := range messages {
		total += BlockTokens(message.Blocks)
	}
	return total
}

func fixedTokens(req Request) int {
	total := 0
	for _, part := range req.System {
		total += textTokens(part)
	}
	for _, spec := range req.Tools {
		total += blockTokens + textTokens(spec.Name) + textTokens(spec.Description) + textTokens(spec.Schema)
	}
	if len(req.Tools) > 0 {
		total += toolsTokens
	}
	return total
}

// textTokens weighs bytes by kind, because a table of figures takes about three
// times the tokens of prose of the same length.
func textTokens[T ~string | ~[]byte](text T) int {
	sixths := 0
	for i := range len(text) {
		switch c := text[i]; {
		case c == ' ' || 'a' <= c && c <= 'z':
			sixths += 2
		case c >= 0x80 || 'A' <= c && c <= 'Z':
			sixths += 3
		default:
			sixths += 6
		}
	}
	return (sixths + 5) / 6
}
