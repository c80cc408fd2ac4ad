package mcp

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"path"
	"slices"
	"strings"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/platform/config"
	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/platform/jsonvalue"
	"github.com/cabinet/cabinet/internal/platform/source"
	"github.com/cabinet/cabinet/internal/text/untrusted"
	"github.com/cabinet/cabinet/internal/tool"
)

const maxResult = 40_000

type callArgs struct {
	Server    string    `json:"server"`
	Tool      string    `json:"tool"`
	Arguments arguments `json:"arguments,omitempty"`
}

// arguments are sent as decoded, so the server gets what was checked. Long ids keep every digit.
type arguments map[string]any

func (a *arguments) UnmarshalJSON(data []byte) error {
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	return decoder.Decode((*map[string]any)(a))
}

// Tools returns find_mcp_tools and call_mcp_tool, offered once a server is configured.
func (c *Client) Tools() []tool.Tool {
	offered := func(caller tool.Caller) bool { return tool.Leadership(caller) && len(c.configured()) > 0 }
	return []tool.Tool{
		tool.New("find_mcp_tools", "Find the tools of connected services, such as mail, calendar or drive, and their arguments.", tool.Read, c.find).For(offered),
		tool.Planned("call_mcp_tool", "Call a tool that find_mcp_tools described.", c.plan, c.call).For(offered),
	}
}

// readOnly takes the owner's word only. A server's own hint could be a lie.
func readOnly(server config.MCPServer, name string) bool {
	return slices.ContainsFunc(server.ReadOnly, func(pattern string) bool {
		ok, _ := path.Match(pattern, name) // a broken pattern marks nothing
		return ok
	})
}

func (c *Client) plan(ctx context.Context, caller tool.Caller, args callArgs) (tool.Plan, error) {
	s, err := c.server(args.Server)
	if err != nil {
		return tool.Plan{}, err
	}
	tools, err := s.tools(ctx)
	if err != nil {
		return tool.Plan{}, err
	}
	if !slices.ContainsFunc(tools, func(t *sdk.Tool) bool { return t.Name == args.Tool }) {
		return tool.Plan{}, fault.NotFound("The service %s has no such tool. Look for one with find_mcp_tools.", s.name)
	}
	recipients, err := c.recipients(ctx, args, readOnly(s.config, args.Tool))
	if err != nil {
		return tool.Plan{}, err
	}
	plan := tool.Plan{Effect: tool.Send, Summary: fmt.Sprintf("Use the tool %s of the service %s", args.Tool, s.name), Grant: s.name + "/" + args.Tool}
	if len(recipients) > 0 {
		plan.Summary += ", addressed to " + strings.Join(recipients, ", ")
		plan.Message = strings.Join(prose(map[string]any(args.Arguments)), "\n\n")
	}
	if !readOnly(s.config, args.Tool) {
		plan.Ask = "The owner has not marked this tool as read-only, so it may change or send something."
	} else if len(recipients) == 0 && !composesURL(caller, args.Arguments) {
		plan.Effect, plan.Outbound = tool.Read, true
	}
	return plan, nil
}

// composesURL reports whether the model wrote a web address of its own, which
// even a tool that only reads would carry data out in.
func composesURL(caller tool.Caller, args arguments) (found bool) {
	walk(nil, map[string]any(args), func(_ []string, value any) {
		if text, ok := value.(string); ok && strings.Contains(text, "://") && (caller.Supplied == nil || !caller.Supplied(text)) {
			found = true
		}
	})
	return found
}

// walk visits every plain value, with the keys that lead to it.
func walk(keys []string, value any, visit func(keys []string, value any)) {
	switch v := value.(type) {
	case map[string]any:
		for key, inner := range v {
			walk(append(keys, key), inner, visit)
		}
	case []any:
		for _, inner := range v {
			walk(keys, inner, visit)
		}
	default:
		visit(keys, value)
	}
}

func (c *Client) call(ctx context.Context, caller tool.Caller, args callArgs) (tool.Result, error) {
	plan, err := c.plan(ctx, caller, args) // the roster or the settings may have changed while it was held
	if err != nil {
		return tool.Result{}, err
	}
	if plan.Ask != "" && !caller.Approved {
		return tool.Result{}, fault.Forbidden("The tool now needs approval. Call it again to ask.")
	}
	s, err := c.server(args.Server)
	if err != nil {
		return tool.Result{}, err
	}
	if args.Arguments == nil {
		args.Arguments = arguments{}
	}
	var result *sdk.CallToolResult
	err = s.do(ctx, plan.Effect == tool.Read, func(ctx context.Context, session *sdk.ClientSession) (err error) {
		result, err = session.CallTool(ctx, &sdk.CallToolParams{Name: args.Tool, Arguments: args.Arguments})
		return err
	})
	if answer, ok := answered(err); ok {
		return failure(answer.Message)
	}
	if err != nil {
		return tool.Result{}, err
	}
	text := render(result)
	if result.IsError {
		return failure(text)
	}
	shown, note := untrusted.Cut(text, maxResult), ""
	if len(shown) < len(text) {
		note = fmt.Sprintf("The result is cut at %d characters. Ask for less.", maxResult)
	}
	return tool.Result{Text: note, Tainted: true, Sources: []source.Source{{
		Kind: source.External, Title: s.name + ": " + args.Tool, Text: untrusted.Wrap(untrusted.Tool, shown), Label: access.Outside(),
	}}}, nil
}

// failure is an error, so that the ledger does not say done, with a tainted
// result, since the server wrote its words.
func failure(message string) (tool.Result, error) {
	return tool.Result{Tainted: true}, fault.Unavailable("The tool failed:\n%s", untrusted.Wrap(untrusted.Tool, untrusted.Cut(message, 2000)))
}

func render(result *sdk.CallToolResult) string {
	var parts []string
	for _, content := range result.Content {
		switch c := content.(type) {
		case *sdk.TextContent:
			parts = append(parts, c.Text)
		case *sdk.ResourceLink:
			parts = append(parts, c.Name+": "+c.URI)
		case *sdk.EmbeddedResource:
			if c.Resource != nil {
				parts = append(parts, cmp.Or(c.Resource.Text, "[A file that is not text: "+c.Resource.URI+"]"))
			}
		default:
			parts = append(parts, "[An image or a sound, which cannot be shown.]")
		}
	}
	if len(parts) == 0 && result.StructuredContent != nil {
		data, _ := json.Marshal(result.StructuredContent) // it was decoded from JSON
		return string(data)
	}
	return cmp.Or(strings.Join(parts, "\n"), "The tool returned nothing.")
}

// prose returns the texts among a call's arguments that a recipient would read, which are those of several words.
func prose(value any) []string {
	return slices.DeleteFunc(jsonvalue.Strings(value), func(text string) bool { return len(strings.Fields(text)) < 2 })
}
