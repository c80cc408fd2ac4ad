package config

// Knowledge holds the settings of documents and search.
type Knowledge struct {
	Embedder string `key:"embedder" default:"builtin" check:"embedder" doc:"What finds passages by meaning: builtin, off, or provider/model."`
	ModelDir string `key:"modelDir" doc:"A folder with the built-in embedder's files, to use instead of fetching them."`
	HubURL   string `key:"hubUrl" env:"HF_ENDPOINT" default:"https://huggingface.co" check:"url" doc:"Where the built-in embedder's files are fetched from."`
}
