package config

// Security limits the file, shell and web tools.
type Security struct {
	Mode  string `key:"mode" default:"allowlist" enum:"allowlist deny full" doc:"Which commands may run: those listed, none, or any."`
	Tiers struct {
		Safe       []string `key:"safe" default:"ls find cat head tail grep wc sort uniq jq df du ps lsof date echo which" doc:"Commands that run unasked."`
		Privileged []string `key:"privileged" default:"git npm npx node curl ping mv cp mkdir touch agent-browser" doc:"Commands that need approval."`
	} `key:"tiers"`
	Subcommands     map[string][]string      `key:"subcommands" names:"command" doc:"The only subcommands that a command may be given. git and npm have lists by default."`
	Paths           Paths                    `key:"paths"`
	AllowHosts      []string                 `key:"allowHosts" doc:"Hosts that fetch_url may reach although their addresses are not public."`
	Agents          map[string]AgentSecurity `key:"agents" names:"agent"`
	ApprovalTimeout int                      `key:"approvalTimeout" default:"604800" min:"0" doc:"Seconds until a request for approval expires. 0 waits for ever."`
	Scheduler       struct {
		RequirePreApproval bool `key:"requirePreApproval" default:"true" doc:"Accepted from Open Wren and ignored: unattended work asks like any other."`
	} `key:"scheduler"`
}

// Paths protects files. Patterns are relative to files/.
type Paths struct {
	ProtectedRead    []string `key:"protectedRead" default:".env" doc:"Patterns of files that no tool may read."`
	ProtectedWrite   []string `key:"protectedWrite" default:"agents/*/soul.md openwren.json security.json .env exec-approvals.json" doc:"Patterns of files that no tool may write."`
	AllowReadOutside []string `key:"allowReadOutside" doc:"Folders outside files/ that read_file may read."`
}

// AgentSecurity replaces parts of Security for one agent.
type AgentSecurity struct {
	Mode  string `key:"mode" enum:"allowlist deny full" doc:"Replaces security.mode."`
	Paths struct {
		ProtectedWrite []string `key:"protectedWrite" doc:"Replaces security.paths.protectedWrite; [] lifts it."`
	} `key:"paths"`
}

func defaultSubcommands() map[string][]string {
	return map[string][]string{
		"git": {"add", "branch", "checkout", "clone", "commit", "diff", "fetch", "log", "merge", "pull", "push", "remote", "stash", "status", "tag"},
		"npm": {"ci", "info", "install", "list", "ls", "outdated", "run", "test", "view"},
	}
}

// Search chooses the service behind search_web.
type Search struct {
	Provider string `key:"provider" enum:"brave searxng" doc:"The web search service."`
	Brave    struct {
		APIKey  string `key:"apiKey" env:"SEARCH_API_KEY BRAVE_API_KEY" secret:"true" doc:"A Brave Search key."`
		BaseURL string `key:"baseUrl" default:"https://api.search.brave.com" check:"url" doc:"Brave's address."`
	} `key:"brave"`
	SearXNG struct {
		BaseURL string `key:"baseUrl" check:"url" doc:"The address of a SearXNG server."`
	} `key:"searxng"`
}

// Skills says which skills are loaded.
type Skills struct {
	AllowBundled []string          `key:"allowBundled" doc:"The only bundled skills to load. Unset means all."`
	Entries      map[string]Switch `key:"entries" names:"skill"`
	Load         struct {
		ExtraDirs []string `key:"extraDirs" doc:"More folders of skills."`
	} `key:"load"`
}

// A Switch turns a skill on or off, or leaves it as it is.
type Switch struct {
	Enabled *bool `key:"enabled" doc:"Turns the skill on or off. An agent's own entry outranks the general one."`
}

// MCP lists the servers whose tools the agents may use.
type MCP struct {
	Enabled        bool                 `key:"enabled" env:"MCP_ENABLED" default:"true" doc:"Connect to the servers below."`
	TimeoutSeconds int                  `key:"timeoutSeconds" env:"MCP_TOOL_TIMEOUT_S" default:"120" min:"1" doc:"The longest that one call may take."`
	Servers        map[string]MCPServer `key:"servers" names:"server"`
}

// An MCPServer has either a command or a URL.
type MCPServer struct {
	Command  string            `key:"command" doc:"The program of a local server."`
	Args     []string          `key:"args" doc:"Its arguments."`
	Env      map[string]string `key:"env" names:"name" secret:"true" doc:"Its environment."`
	URL      string            `key:"url" check:"endpoint" doc:"The address of a remote server."`
	Headers  map[string]string `key:"headers" names:"name" secret:"true" doc:"Headers sent to it."`
	ReadOnly []string          `key:"readOnly" doc:"Patterns of tools that change nothing and run unasked."`
	OAuth    struct {
		ClientID     string   `key:"clientId" doc:"A client id, where the server does not register clients itself."`
		ClientSecret string   `key:"clientSecret" secret:"true" doc:"That client's secret."`
		Scopes       []string `key:"scopes" doc:"The scopes to ask for."`
	} `key:"oauth"`
}
