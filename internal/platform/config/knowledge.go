package config

// Knowledge holds the settings of documents and search.
type Knowledge struct {
	Embedder string `key:"embedder" default:"builtin" check:"embedder" doc:"What finds passages by meaning: builtin, off, or provider/model."`
}
