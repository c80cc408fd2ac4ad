package api

import (
	"net/http"
	"path"
	"reflect"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"

	"github.com/cabinet/cabinet/internal/text/phrase"
)

func (s *Server) newAPI(mux *http.ServeMux) huma.API {
	cfg := huma.DefaultConfig("Cabinet", s.Version)
	cfg.OpenAPIPath, cfg.DocsPath, cfg.SchemasPath, cfg.CreateHooks = "", "", "", nil
	cfg.AllowAdditionalPropertiesByDefault = true // the formats grow by adding fields
	cfg.Components.Schemas = huma.NewMapRegistry("#/components/schemas/", schemaName)
	cfg.Components.SecuritySchemes = map[string]*huma.SecurityScheme{
		"bearer": {Type: "http", Scheme: "bearer"},
		"apiKey": {Type: "apiKey", In: "header", Name: "x-api-key"},
	}
	api := humago.New(mux, cfg)
	api.UseMiddleware(withFileTypes)
	return api
}

// schemaName keeps apart the types of different packages that share a name.
func schemaName(t reflect.Type, hint string) string {
	for t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	name := huma.DefaultSchemaNamer(t, hint)
	if pkg := path.Base(t.PkgPath()); t.PkgPath() != "" && pkg != "api" {
		return phrase.Capital(pkg) + name
	}
	return name
}

// OpenAPI describes every route.
func (s *Server) OpenAPI() *huma.OpenAPI {
	api := s.newAPI(http.NewServeMux())
	for _, register := range s.routes {
		register(api)
	}
	allowNulls(api.OpenAPI().Components.Schemas)
	return api.OpenAPI()
}

// allowNulls says that a pointer to an object may be null, which huma says only of pointers to plain values.
func allowNulls(schemas huma.Registry) {
	for name, schema := range schemas.Map() {
		t := schemas.TypeFromRef("#/components/schemas/" + name)
		if t == nil || t.Kind() != reflect.Struct {
			continue
		}
		for _, field := range reflect.VisibleFields(t) {
			key := field.Tag.Get("json") // with omitempty, it matches no property
			if property := schema.Properties[key]; property != nil && property.Ref != "" && field.Type.Kind() == reflect.Pointer {
				schema.Properties[key] = &huma.Schema{AnyOf: []*huma.Schema{property, {Type: "null"}}}
			}
		}
	}
}
