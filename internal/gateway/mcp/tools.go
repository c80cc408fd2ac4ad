package mcp

import (
	"cmp"
	"context"
	"errors"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/cabinet/cabinet/internal/engine/figure"
	"github.com/cabinet/cabinet/internal/gateway/api"
)

type tools struct{ do Requester }

type askArgs struct {
	Question  string `json:"question"`
	SessionID string `json:"session_id,omitempty" jsonschema:"from an earlier answer, to go on with its conversation"`
	Agent     string `json:"agent,omitempty" jsonschema:"another agent than the Executive"`
}

type searchArgs struct {
	Query string `json:"query"`
	In    string `json:"in,omitempty" jsonschema:"documents, library, memory or conversations; all by default"`
	Limit int    `json:"limit,omitempty" jsonschema:"up to 100; 10 by default"`
}

type numbersArgs struct {
	Name   string `json:"name,omitempty" jsonschema:"a number, such as runway, or an account; all headline numbers by default"`
	Period string `json:"period,omitempty" jsonschema:"such as 2026-10, Q3 2026 or 2026-01..2026-06"`
}

type workflowsArgs struct {
	RunID string `json:"run_id,omitempty"`
}

type runArgs struct {
	Name   string         `json:"name"`
	Inputs map[string]any `json:"inputs,omitempty"`
}

func text(s string) *sdk.CallToolResult {
	return &sdk.CallToolResult{Content: []sdk.Content{&sdk.TextContent{Text: s}}}
}

// forModel tells the API that a model will read the response, which then holds nothing that is local only.
func forModel(path string) string {
	if strings.Contains(path, "?") {
		return path + "&reader=model"
	}
	return path + "?reader=model"
}

// get returns a route's JSON as the tool's text.
func (t tools) get(ctx context.Context, path string) (*sdk.CallToolResult, any, error) {
	resp, err := t.do(ctx, http.MethodGet, forModel(path), nil)
	if err != nil {
		return nil, nil, err
	}
	defer resp.Body.Close()
	body, err := io.ReadAll(resp.Body)
	result := text(string(body))
	result.IsError = resp.StatusCode != http.StatusOK
	return result, nil, err
}

func (t tools) follow(ctx context.Context, path string, body any) (api.Result, error) {
	resp, err := t.do(ctx, http.MethodPost, forModel(path), body)
	if err != nil {
		return api.Result{}, err
	}
	defer resp.Body.Close()
	r, err := api.ReadResult(resp)
	if err == nil && r.Error != "" {
		err = errors.New(strings.TrimSpace(r.Error + " " + r.RunID))
	}
	return r, err
}

func (t tools) ask(ctx context.Context, _ *sdk.CallToolRequest, args askArgs) (*sdk.CallToolResult, any, error) {
	r, err := t.follow(ctx, "/chat", map[string]string{"message": args.Question, "session_id": args.SessionID, "agent": args.Agent})
	if err != nil {
		return nil, nil, err
	}
	answer := figure.MarkFigures(r.Text, r.Evidence.Figures)
	lines := append([]string{answer, ""}, r.Evidence.Notes...)
	lines = append(lines, r.Evidence.Unavailable...)
	for _, src := range r.Evidence.Sources {
		lines = append(lines, src.Line())
	}
	for _, held := range r.Approvals {
		lines = append(lines, "Not done: a person must first approve this in Cabinet. "+held.Summary)
	}
	return text(strings.Join(append(lines, "session_id: "+r.SessionID), "\n")), map[string]any{
		"answer": answer, "session_id": r.SessionID, "sources": r.Evidence.Sources, "figures": r.Evidence.Figures, "approvals": r.Approvals,
	}, nil
}

func (t tools) search(ctx context.Context, _ *sdk.CallToolRequest, args searchArgs) (*sdk.CallToolResult, any, error) {
	return t.get(ctx, "/search?"+url.Values{"q": {args.Query}, "in": {args.In}, "k": {strconv.Itoa(cmp.Or(args.Limit, 10))}}.Encode())
}

func (t tools) numbers(ctx context.Context, _ *sdk.CallToolRequest, args numbersArgs) (*sdk.CallToolResult, any, error) {
	if args.Name == "" {
		args.Period = cmp.Or(args.Period, "latest")
	}
	return t.get(ctx, "/numbers?"+url.Values{"name": {args.Name}, "period": {args.Period}, "lines": {"false"}}.Encode())
}

func (t tools) decisions(ctx context.Context, _ *sdk.CallToolRequest, _ struct{}) (*sdk.CallToolResult, any, error) {
	return t.get(ctx, "/memories/decisions")
}

func (t tools) workflows(ctx context.Context, _ *sdk.CallToolRequest, args workflowsArgs) (*sdk.CallToolResult, any, error) {
	if args.RunID != "" {
		return t.get(ctx, "/workflows/runs/"+url.PathEscape(args.RunID))
	}
	return t.get(ctx, "/workflows")
}

func (t tools) run(ctx context.Context, _ *sdk.CallToolRequest, args runArgs) (*sdk.CallToolResult, any, error) {
	if args.Inputs == nil {
		args.Inputs = map[string]any{}
	}
	r, err := t.follow(ctx, "/workflows/"+url.PathEscape(args.Name)+"/runs", args.Inputs)
	return text(r.Text + "\n\nrun_id: " + r.RunID), nil, err
}
