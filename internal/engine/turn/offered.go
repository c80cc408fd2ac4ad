package turn

import "github.com/cabinet/cabinet/internal/tool"

// Offered returns the names of the tools that the caller's agent is offered.
func (e *Engine) Offered(c tool.Caller) []string {
	who, _ := e.agents.Get(c.Agent) // one that cannot be read has no tools
	s := Situation{Agent: who, Caller: c, Tools: map[string]tool.Tool{}}
	e.offer(&s)
	return s.ToolNames()
}
