package ollama

import (
	"context"
	"errors"
	"strings"
	"time"

	"github.com/cabinet/cabinet/internal/llm"
	"github.com/cabinet/cabinet/internal/llm/wire"
)

// RunsItself reports whether the server runs the model on its own machine. Ollama also serves
// models that it passes on to another host: it lists those with a remote_host, and takes a
// name that ends in "cloud" for one even if it was never pulled.
func RunsItself(ctx context.Context, server wire.Endpoint, model string) (bool, error) {
	model = withTag(model)
	if strings.HasSuffix(model, ":cloud") || strings.HasSuffix(model, "-cloud") {
		return false, nil
	}
	ctx, cancel := context.WithTimeout(ctx, 10*time.Second)
	defer cancel()
	var list struct {
		Models []struct {
			Name       string
			RemoteHost string `json:"remote_host"`
		}
	}
	server.URL = strings.TrimSuffix(server.URL, "/v1")
	err := server.Get(ctx, "/api/tags", &list)
	if failure, failed := errors.AsType[*llm.Failure](err); failed && failure.Kind == llm.NoSuchModel {
		return true, nil // a server without the list is no Ollama, and passes nothing on in this way
	}
	if err != nil {
		return false, err
	}
	for _, listed := range list.Models {
		if withTag(listed.Name) == model && listed.RemoteHost != "" {
			return false, nil
		}
	}
	return true, nil
}

// withTag returns a model's name as Ollama compares it.
func withTag(name string) string {
	name = strings.ToLower(name[strings.LastIndex(name, "/")+1:])
	if !strings.Contains(name, ":") {
		return name + ":latest"
	}
	return name
}
