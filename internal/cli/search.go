package cli

import (
	"context"
	"fmt"
	"net/url"
	"strings"

	"github.com/spf13/cobra"

	"github.com/cabinet/cabinet/internal/cli/client"
)

func searchCommand(c *console) *cobra.Command {
	var in string
	var limit int
	var full bool
	cmd := c.jsonFlag(&cobra.Command{
		Use:     "search WORDS...",
		Short:   "Find passages in documents, guides, memory and conversations",
		Long:    "Find passages in documents, guides, memory and conversations, best first. It needs no model.",
		Example: "  cabinet search comparable sales\n  cabinet search --in documents -k 20 --json \"notice period\"",
		Args:    cobra.MinimumNArgs(1),
		RunE: c.withAPI(func(ctx context.Context, server *client.Client, args []string) error {
			words := strings.Join(args, " ")
			query := url.Values{"q": {words}, "k": {fmt.Sprint(limit)}}
			if in != "" {
				query.Set("in", in)
			}
			var found struct {
				Results []struct{ Kind, Title, Location, Text string }
			}
			if done, err := c.fetch(ctx, server, "/search?"+query.Encode(), &found); done {
				return err
			}
			for i, r := range found.Results {
				if !full {
					r.Text = excerpt(r.Text, words)
				}
				c.say("%d. %s (%s)\n   %s\n", i+1, strings.TrimSuffix(r.Title+", "+r.Location, ", "), r.Kind, strings.ReplaceAll(r.Text, "\n", "\n   "))
			}
			if len(found.Results) == 0 {
				c.note("Nothing matches. Try other words, or add documents with `cabinet upload`.")
			}
			return nil
		}),
	})
	cmd.Flags().StringVar(&in, "in", "", "only documents, library, memory or conversations")
	cmd.Flags().IntVarP(&limit, "limit", "k", 5, "how many passages, up to 100")
	cmd.Flags().BoolVar(&full, "full", false, "print whole passages")
	return cmd
}

// excerpt returns the stretch of a passage that holds the most of the query's words.
func excerpt(text, query string) string {
	const size, step = 60, 10
	words, wanted := strings.Fields(text), strings.Fields(strings.ToLower(query))
	best, most := 0, 0
	for start := 0; start < len(words); start += step {
		// The end of the stretch is left for what follows the match.
		stretch, score := strings.ToLower(strings.Join(words[start:min(start+size/2, len(words))], " ")), 0
		for _, word := range wanted {
			if strings.Contains(stretch, word) {
				score += len(word)
			}
		}
		if score > most {
			best, most = start, score
		}
	}
	best = max(min(best, len(words)-size), 0)
	text = strings.Join(words[best:min(best+size, len(words))], " ")
	if best > 0 {
		text = "… " + text
	}
	if best+size < len(words) {
		text += " …"
	}
	return text
}
