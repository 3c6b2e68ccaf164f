package api

import (
	"context"
	"encoding/json"
	"fmt"
	"reflect"
	"runtime/debug"
)

// Effect says what an operation does to what is stored.
type Effect int

// The effects.
const (
	Reads    Effect = iota
	Adds            // also by learning a recipe
	Destroys        // removes or overwrites
)

// Operation is one thing that a client can ask for.
type Operation struct {
	// Name is the tool's name and OpenAPI's operationId. Route is a method and a path, whose {parts} are arguments.
	Name, Route string
	Description string
	Effect      Effect
	// Fetches says that the operation reaches the web. Such a one can also run as a job.
	Fetches bool
	// Starts says that the work goes on after the reply.
	Starts bool
	// Body, if it is set, names the one argument that a request's body is.
	Body string
	// NoTool keeps an operation from MCP, where another tool does the same.
	NoTool bool
	// Example is arguments to start from, as JSON.
	Example string

	Input, Output reflect.Type
	bind          func(arguments []json.RawMessage) (Call, error)
	// begin, if it is set, prepares the context of each call.
	begin func(context.Context) context.Context
}

// Call is an operation with its arguments.
type Call func(context.Context) (reply any, err error)

// Bind reads arguments: JSON objects, of which a later one adds to the earlier.
func (o *Operation) Bind(arguments ...json.RawMessage) (Call, error) { return o.bind(arguments) }

// Define completes an operation with its logic.
func Define[Input, Output any](o Operation, run func(context.Context, Input) (Output, error)) *Operation {
	o.Input, o.Output = reflect.TypeFor[Input](), reflect.TypeFor[Output]()
	required := requiredArguments(o.Input)
	o.bind = func(arguments []json.RawMessage) (Call, error) {
		var input Input
		if err := decodeArguments(arguments, &input, required); err != nil {
			return nil, err
		}
		return func(ctx context.Context) (reply any, err error) {
			defer func() { // a job or a tool runs outside the HTTP server's own recovery
				if cause := recover(); cause != nil {
					reply, err = nil, &Crash{cause, debug.Stack()}
				}
			}()
			if o.begin != nil {
				ctx = o.begin(ctx)
			}
			output, err := run(ctx, input)
			if err != nil {
				return nil, reworded{err}
			}
			rewordAll(reflect.ValueOf(output))
			return output, nil
		}, nil
	}
	return &o
}

// Crash is the error of an operation that panicked.
type Crash struct {
	cause any
	Stack []byte
}

func (c *Crash) Error() string { return fmt.Sprintf("a fault in reweave: %v", c.cause) }

// Verdict is a reply that may be well-formed and yet no success.
type Verdict interface{ Succeeded() bool }

// Done is the reply of an operation with nothing more to say.
type Done struct {
	Success bool `json:"success"`
}

func done(err error) (Done, error) { return Done{true}, err }

// byID is the input of an operation on one stored thing.
type byID struct {
	ID string `json:"id"`
}
