// Package reweave turns pages and documents into typed records. It learns a recipe once for each page template,
// replays it for free, notices when it has rotted, and repairs it. No model is needed.
//
// An [Engine] holds the recipes and the connections; make one, share it, and close it.
//
//	engine, err := reweave.New(reweave.Options{})
//	…
//	defer engine.Close()
//	wanted, err := reweave.Fields("employer", "city", "workers:int")
//	…
//	result, err := engine.Extract(ctx, reweave.Request{Source: reweave.At(url), Schema: wanted})
//
// What became of a page is in its result's status, not in the error: only a [record.Validated] result vouches for
// its records. An error means a bad request, a database fault or a cancelled context.
package reweave
