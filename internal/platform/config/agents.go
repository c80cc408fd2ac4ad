package config

// Turns holds what applies to every agent's turns.
type Turns struct {
	MaxIterations int  `key:"maxIterations" default:"10" min:"1" doc:"The most model calls in one turn."`
	Caching       bool `key:"caching" env:"ENABLE_CACHING" default:"true" doc:"Use the provider's prompt cache."`
	Compaction    struct {
		Enabled             bool `key:"enabled" default:"true" doc:"Summarise the start of a long conversation."`
		ContextWindowTokens int  `key:"contextWindowTokens" min:"0" doc:"The size that a conversation may reach. 0 means the model's window, at most 200,000."`
		ThresholdPercent    int  `key:"thresholdPercent" default:"80" min:"1" max:"100" doc:"How full it is when the summary is made."`
	} `key:"compaction"`
}

// An Agent overrides what an agent's soul.md says.
type Agent struct {
	Name          string            `key:"name" doc:"The name shown."`
	Description   string            `key:"description" doc:"What the agent is for, as its manager sees it."`
	Role          string            `key:"role" doc:"The job title shown."`
	Model         string            `key:"model" check:"model" doc:"The agent's own model."`
	Fallback      []string          `key:"fallback" check:"model" doc:"Its own fallback models. They count only when model is set."`
	DeepReasoning *bool             `key:"deepReasoning" doc:"Whether it thinks at high effort."`
	Instructions  string            `key:"instructions" doc:"Text added to its prompt."`
	DisabledTools []string          `key:"disabledTools" doc:"Tools that it is not offered and cannot run."`
	Skills        map[string]Switch `key:"skills" names:"skill"`
}

// A Team lets its manager delegate to its members.
type Team struct {
	Name    string   `key:"name" doc:"The name shown."`
	Manager string   `key:"manager" doc:"The agent that delegates."`
	Members []string `key:"members" doc:"The agents that it may delegate to."`
}

// Session says when a standing conversation starts afresh.
type Session struct {
	IdleResetMinutes int    `key:"idleResetMinutes" min:"0" doc:"Start afresh after this much silence. 0 never does."`
	DailyResetTime   string `key:"dailyResetTime" check:"clock" doc:"Start afresh each day at this time, as HH:MM."`
}

// Memory says what is kept from conversations.
type Memory struct {
	Extract bool `key:"extract" default:"true" doc:"After each answer, have the fast model note decisions, initiatives, commitments and advice."`
}

// Knowledge holds the settings of documents and search.
type Knowledge struct {
	Embedder string `key:"embedder" default:"builtin" check:"embedder" doc:"What finds passages by meaning: builtin, off, or provider/model."`
	ModelDir string `key:"modelDir" doc:"A folder with the built-in embedder's files, to use instead of fetching them."`
	HubURL   string `key:"hubUrl" env:"HF_ENDPOINT" default:"https://huggingface.co" check:"url" doc:"Where the built-in embedder's files are fetched from."`
}
