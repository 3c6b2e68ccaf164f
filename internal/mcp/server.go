// Package mcp offers the engine to agents as Model Context Protocol tools. Each family of tools has a file,
// with one function that NewServer calls to add them.
package mcp

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"strings"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/reweave/reweave"
)

// NewServer returns a server with all the tools, for any transport. Every URL that a client gives is untrusted.
func NewServer(engine *reweave.Engine) *sdk.Server {
	server := sdk.NewServer(&sdk.Implementation{Name: "reweave", Version: reweave.Version()}, nil)
	addCheckTools(server, engine)
	return server
}

// addTool adds a tool whose answer goes out both as JSON text and as structured content.
// An error is the caller's to read, so it is a result too, and not a failure of the protocol.
func addTool[Input, Output any](server *sdk.Server, tool *sdk.Tool, run func(context.Context, Input) (Output, error)) {
	call := func(ctx context.Context, arguments json.RawMessage) ([]byte, error) {
		var input Input
		if err := decodeArguments(arguments, &input); err != nil {
			return nil, err
		}
		output, err := run(ctx, input)
		if err != nil {
			return nil, err
		}
		var text bytes.Buffer
		encoder := json.NewEncoder(&text)
		encoder.SetEscapeHTML(false)
		err = encoder.Encode(output)
		return bytes.TrimSpace(text.Bytes()), err
	}
	server.AddTool(tool, func(ctx context.Context, request *sdk.CallToolRequest) (*sdk.CallToolResult, error) {
		result := &sdk.CallToolResult{}
		if text, err := call(ctx, request.Params.Arguments); err != nil {
			result.SetError(err)
		} else {
			result.Content, result.StructuredContent = []sdk.Content{&sdk.TextContent{Text: string(text)}}, json.RawMessage(text)
		}
		return result, nil
	})
}

// decodeArguments words its errors in the terms of JSON.
func decodeArguments(arguments json.RawMessage, input any) error {
	if len(arguments) == 0 {
		return nil
	}
	decoder := json.NewDecoder(bytes.NewReader(arguments))
	decoder.DisallowUnknownFields()
	err := decoder.Decode(input)
	if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		if mismatch.Field == "" {
			return errors.New("the arguments must be an object")
		}
		kinds := map[reflect.Kind]string{reflect.String: "a string", reflect.Bool: "a boolean", reflect.Slice: "an array", reflect.Struct: "an object", reflect.Map: "an object", reflect.Int: "an integer"}
		kind, known := kinds[mismatch.Type.Kind()]
		if !known {
			kind = "a number"
		}
		return fmt.Errorf("%s must be %s, not %s", mismatch.Field, kind, mismatch.Value)
	}
	if err != nil {
		return errors.New(strings.Replace(err.Error(), "json: unknown field", "unknown argument", 1))
	}
	return nil
}
