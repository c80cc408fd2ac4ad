package llm

import (
	"context"
	"time"
)

// A Model is a connected model and what is known about it.
type Model struct {
	Name      string // "provider/model"
	ID        string // the part that the provider knows
	Provider  Provider
	Window    int // tokens of prompt and reply together
	MaxOutput int
	Images    bool // it reads images
	Effort    bool // it takes a reasoning effort
	Caching   bool // it takes cache markers, and they are switched on
	TextCalls bool // it may write tool calls and thinking as text
	ShortIDs  bool // it takes only call ids of nine letters and digits
	Price     Price
	Idle      time.Duration // the longest silence to wait through
	Key       string        // kept out of every message; a new one ends a cool-down
	KeyEnv    string        // the variable that usually holds the key, for messages
}

// A Provider speaks one protocol.
type Provider interface {
	// Stream makes one attempt. What the service or the network did wrong is a
	// *Failure, and the Outcome beside it holds what had arrived by then.
	Stream(ctx context.Context, call Call) (Outcome, error)
}

// A Call is a request fitted to one model: MaxTokens is set, roles alternate
// from the user's on, and every tool call is followed by its result.
type Call struct {
	Request
	Model  Model
	OnText func(string) // for each piece of the answer's text
	OnData func()       // whenever bytes arrive
}

// An Outcome is what one attempt produced.
type Outcome struct {
	Blocks  []Block
	Stop    Stop
	Usage   Usage   // counts that the provider left out are 0
	CostUSD float64 // if the provider says what it charged
	Began   bool    // the provider accepted the request, so it may charge for it
}

// A Stop says why a model stopped writing.
type Stop int

// The stop reasons. One that is not known is StopIncomplete.
const (
	StopIncomplete Stop = iota
	StopDone            // it finished its answer or its tool calls
	StopLength          // it reached MaxTokens
	StopWindow          // it filled its window
	StopRefused
)

// A Meter charges for attempts.
type Meter interface {
	// Reserve sets aside the most that the call can cost, or refuses it with a
	// fault. settle must be called once, and returns what was charged.
	Reserve(ctx context.Context, call Call) (settle func(Outcome) (Usage, float64), err error)
}
