package rest

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/reweave/reweave/internal/api"
)

// longestRequest is far over what a client waits. Longer work is a job.
const longestRequest = 15 * time.Minute

// pathArguments returns the names of a route's {parts}.
func pathArguments(route string) (names []string) {
	for segment := range strings.SplitSeq(route, "/") {
		if strings.HasPrefix(segment, "{") {
			names = append(names, strings.Trim(segment, "{}"))
		}
	}
	return names
}

// operationHandler gathers an operation's arguments from the body, the query and the path.
func (s *Server) operationHandler(operation *api.Operation) http.Handler {
	properties, inPath := operation.InputSchema().Properties, pathArguments(operation.Route)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, err := io.ReadAll(r.Body)
		parameters, queryErr := url.ParseQuery(r.URL.RawQuery)
		if err := errors.Join(err, queryErr); err != nil {
			refuse(w, http.StatusBadRequest, err.Error())
			return
		}
		for _, name := range inPath {
			parameters.Set(name, r.PathValue(name))
		}
		if operation.Body != "" && len(body) > 0 {
			parameters.Set(operation.Body, string(body))
			body = nil
		}
		call, err := operation.Bind(body, asArguments(parameters, properties))
		if err != nil {
			s.fail(w, err)
			return
		}
		ctx, cancel := context.WithTimeout(r.Context(), longestRequest)
		defer cancel()
		reply, err := call(ctx)
		if err == nil {
			err = writeReply(w, operation, reply)
		}
		if err != nil {
			s.fail(w, err)
		}
	})
}

// asArguments gives parameters the types of their schemas. One that does not fit stays text, for Bind to name.
func asArguments(parameters url.Values, properties map[string]*jsonschema.Schema) json.RawMessage {
	if len(parameters) == 0 {
		return nil
	}
	arguments := map[string]any{}
	for name, values := range parameters {
		text := values[len(values)-1]
		if arguments[name] = text; text == "" {
			delete(arguments, name)
			continue
		}
		if properties[name] == nil {
			continue
		}
		switch properties[name].Type {
		case "array":
			arguments[name] = values
		case "boolean":
			if value, err := strconv.ParseBool(text); err == nil {
				arguments[name] = value
			}
		case "integer", "number":
			if json.Valid([]byte(text)) {
				arguments[name] = json.RawMessage(text)
			}
		}
	}
	text, _ := json.Marshal(arguments) // strings, booleans and valid JSON
	return text
}

func successOf(operation *api.Operation) int {
	if operation.Starts {
		return http.StatusAccepted
	}
	return http.StatusOK
}

func writeReply(w http.ResponseWriter, operation *api.Operation, reply any) (err error) {
	var body []byte
	header := w.Header()
	if file, isFile := reply.(*api.File); isFile {
		body = file.Data
		header.Set("Content-Type", file.ContentType)
		header.Set("Content-Disposition", `attachment; filename="`+file.Name+`"`)
	} else if body, err = api.Marshal(reply); err != nil {
		return err
	} else {
		body = append(body, '\n')
		header.Set("Content-Type", "application/json")
	}
	header.Set("Content-Length", strconv.Itoa(len(body)))
	header.Set("Cache-Control", "no-store")
	w.WriteHeader(successOf(operation))
	_, _ = w.Write(body) // the client has gone
	return nil
}

func (s *Server) fail(w http.ResponseWriter, err error) {
	status := api.Status(err)
	if crash, crashed := errors.AsType[*api.Crash](err); crashed {
		s.options.Log.Error("a request failed", "error", err, "stack", string(crash.Stack))
	} else if status == http.StatusInternalServerError {
		s.options.Log.Error("a request failed", "error", err)
	}
	if status == http.StatusServiceUnavailable {
		w.Header().Set("Retry-After", "5")
	}
	refuse(w, status, err.Error())
}

// addOperations routes every operation, and answers in JSON for the other paths and methods beside them.
func (s *Server) addOperations(mux *http.ServeMux) {
	methods, refusals := map[string][]string{}, http.NewServeMux()
	for _, operation := range s.service.Operations() {
		mux.Handle(operation.Route, s.guarded(s.operationHandler(operation)))
		method, path, _ := strings.Cut(operation.Route, " ")
		methods[path] = append(methods[path], method)
	}
	for path, allowed := range methods {
		refusals.HandleFunc(path, func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Allow", strings.Join(allowed, ", "))
			refuse(w, http.StatusMethodNotAllowed, "this path takes "+strings.Join(allowed, " or "))
		})
	}
	refusals.HandleFunc("/", func(w http.ResponseWriter, _ *http.Request) {
		refuse(w, http.StatusNotFound, "no such path; /docs lists them")
	})
	for _, pattern := range []string{"/v1/", "/scrape", "/schemas", "/schemas/", "/download/"} {
		mux.Handle(pattern, s.guarded(refusals))
	}
}
