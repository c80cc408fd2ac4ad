package cli

import (
	"context"
	"io"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/spf13/cobra"

	"github.com/cabinet/cabinet/internal/cli/client"
	"github.com/cabinet/cabinet/internal/gateway/mcp"
)

func mcpCommand(c *console) *cobra.Command {
	return &cobra.Command{
		Use:   "mcp",
		Short: "Serve MCP on standard input and output",
		Long: `Serve MCP on standard input and output, with tools to ask, search, list decisions
and run workflows. It acts as the owner or, with CABINET_URL and CABINET_TOKEN, as
that token's holder.`,
		Example: "  claude mcp add cabinet -- cabinet mcp",
		Args:    cobra.NoArgs,
		RunE: c.withAPI(func(ctx context.Context, server *client.Client, _ []string) error {
			return mcp.NewServer(version(), server.Do).Run(ctx, &sdk.IOTransport{Reader: io.NopCloser(c.in), Writer: keptOpen{c.out}})
		}),
	}
}

type keptOpen struct{ io.Writer }

func (keptOpen) Close() error { return nil }
