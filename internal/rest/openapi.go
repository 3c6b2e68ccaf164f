package rest

import (
	"encoding/json"
	"net/http"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/reweave/reweave"
	"github.com/reweave/reweave/internal/api"
)

// The parts of OpenAPI 3.1 that describe this server.
type (
	openAPI struct {
		Version string `json:"openapi"`
		Info    struct {
			Title   string `json:"title"`
			Version string `json:"version"`
		} `json:"info"`
		Paths      map[string]map[string]endpoint `json:"paths"`
		Security   json.RawMessage                `json:"security"`
		Components json.RawMessage                `json:"components"`
	}
	endpoint struct {
		ID          string             `json:"operationId"`
		Order       int                `json:"x-order"`
		Tags        []string           `json:"tags"`
		Description string             `json:"description"`
		Parameters  []parameter        `json:"parameters,omitempty"`
		Body        *message           `json:"requestBody,omitempty"`
		Responses   map[string]message `json:"responses"`
	}
	parameter struct {
		Name     string             `json:"name"`
		In       string             `json:"in"`
		Required bool               `json:"required"`
		Schema   *jsonschema.Schema `json:"schema"`
	}
	message struct {
		Description string               `json:"description,omitempty"`
		Required    bool                 `json:"required,omitempty"`
		Content     map[string]mediaType `json:"content"`
	}
	mediaType struct {
		Schema  *jsonschema.Schema `json:"schema,omitempty"`
		Example json.RawMessage    `json:"example,omitempty"`
	}
)

func (s *Server) addDocs(mux *http.ServeMux) {
	document := sync.OnceValue(func() *openAPI { return describe(s.service.Operations()) })
	mux.HandleFunc("GET /openapi.json", func(w http.ResponseWriter, _ *http.Request) { writeJSON(w, http.StatusOK, document()) })
	for path, file := range map[string]string{"/docs": "docs.html", "/docs/docs.js": "docs.js", "/docs/docs.css": "docs.css"} {
		mux.HandleFunc("GET "+path, func(w http.ResponseWriter, r *http.Request) {
			w.Header().Set("Content-Security-Policy", pagePolicy)
			http.ServeFileFS(w, r, pages, "pages/"+file)
		})
	}
}

func describe(operations []*api.Operation) *openAPI {
	document := &openAPI{
		Version: "3.1.0", Paths: map[string]map[string]endpoint{},
		Security: json.RawMessage(`[{"key": []}, {"bearer": []}]`),
		Components: json.RawMessage(`{
			"securitySchemes": {"key": {"type": "apiKey", "in": "header", "name": "X-API-Key"}, "bearer": {"type": "http", "scheme": "bearer"}},
			"schemas": {"Failure": {"type": "object", "properties": {"success": {"const": false}, "error": {"type": "string"}}}}}`),
	}
	document.Info.Title, document.Info.Version = "reweave", reweave.Version()
	for i, operation := range operations {
		method, path, _ := strings.Cut(operation.Route, " ")
		if document.Paths[path] == nil {
			document.Paths[path] = map[string]endpoint{}
		}
		e := endpoint{ID: operation.Name, Order: i, Tags: []string{tagOf(path)}, Description: operation.Description, Responses: responsesOf(operation)}
		e.Parameters, e.Body = requestOf(operation, method)
		document.Paths[path][strings.ToLower(method)] = e
	}
	return document
}

func tagOf(path string) string {
	rest, isOwn := strings.CutPrefix(path, "/v1/")
	if !isOwn {
		return "ScrapeForge"
	}
	if first, _, _ := strings.Cut(rest, "/"); strings.HasSuffix(first, "s") {
		return first
	}
	return "pages"
}

func requestOf(operation *api.Operation, method string) (parameters []parameter, body *message) {
	input, inPath := operation.InputSchema(), pathArguments(operation.Route)
	for _, name := range slices.Clone(input.PropertyOrder) {
		p := parameter{Name: name, In: "query", Required: slices.Contains(input.Required, name), Schema: input.Properties[name]}
		if slices.Contains(inPath, name) {
			p.In = "path"
		} else if method == http.MethodPost || method == http.MethodPut {
			continue
		}
		parameters = append(parameters, p)
		delete(input.Properties, name)
		isIt := func(other string) bool { return other == name }
		input.Required, input.PropertyOrder = slices.DeleteFunc(input.Required, isIt), slices.DeleteFunc(input.PropertyOrder, isIt)
	}
	if len(input.Properties) == 0 {
		return parameters, nil
	}
	if operation.Body != "" {
		input = input.Properties[operation.Body]
	}
	return parameters, &message{
		Required: operation.Example != "",
		Content:  map[string]mediaType{"application/json": {input, json.RawMessage(operation.Example)}},
	}
}

func responsesOf(operation *api.Operation) map[string]message {
	content := map[string]mediaType{"application/json": {Schema: operation.OutputSchema()}}
	if operation.Output == reflect.TypeFor[*api.File]() {
		content = map[string]mediaType{"image/png": {}, "application/pdf": {}}
	}
	return map[string]message{
		strconv.Itoa(successOf(operation)): {Description: "The reply.", Content: content},
		"default": {
			Description: "401: no key. 404: no such id. 422: bad arguments. 429, 503: try later. 403, 502, 504: the page never arrived.",
			Content:     map[string]mediaType{"application/json": {Schema: &jsonschema.Schema{Ref: "#/components/schemas/Failure"}}},
		},
	}
}
