package llmtest

import (
	"net/http"
)

// The model that the server lists when asked as a local one, and its window as llama.cpp.
const (
	LocalModel  = "local-model"
	LocalWindow = 16384
)

// BaseURL returns the value for providers.<provider>.baseUrl, at which the server
// has that provider's protocol and quirks. Any name without quirks gets plain
// Chat Completions.
func (s *Server) BaseURL(provider string) string {
	if provider == "anthropic" || provider == "ollama" {
		return s.URL
	}
	return s.URL + "/" + provider + "/v1"
}

func (s *Server) routes() http.Handler {
	mux := http.NewServeMux()
	mux.Handle("POST /v1/messages", s.handler(messagesAPI{}))
	mux.Handle("POST /api/chat", s.handler(ollamaAPI{}))
	mux.Handle("POST /{provider}/v1/responses", s.handler(responsesAPI{}))
	mux.HandleFunc("POST /{provider}/v1/chat/completions", func(w http.ResponseWriter, r *http.Request) {
		s.handler(chatAPI{r.PathValue("provider")})(w, r)
	})
	for path, body := range map[string]object{
		"/api/tags":           {"models": []object{{"name": LocalModel}}},
		"/llamacpp/v1/models": {"data": []object{{"id": LocalModel}}},
		"/llamacpp/props":     {"default_generation_settings": object{"n_ctx": LocalWindow}},
	} {
		mux.HandleFunc("GET "+path, func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(encode(body)) })
	}
	return mux
}

// ServeHTTP lets a test put a server of its own in front of this one.
func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	s.http.Config.Handler.ServeHTTP(w, r)
}
