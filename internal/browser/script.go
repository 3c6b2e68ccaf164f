package browser

import (
	"context"
	_ "embed"
	"fmt"
	"strings"

	"github.com/go-json-experiment/json"
)

var (
	//go:embed js/watch.js
	watchScript string
	//go:embed js/act.js
	actScript string
	//go:embed js/scroll.js
	scrollScript string
	//go:embed js/turn.js
	turnScript string
	//go:embed js/snapshot.js
	snapshotScript string
	//go:embed js/firefox.js
	firefoxScript string
)

// hook is where our functions stand in a page. Being a symbol, it shows in no list of the window's keys.
const hook = `self[Symbol.for("r")]`

// preload is the script that runs in each page before the page's own.
func preload(extra string) string {
	return `(() => { if (self !== top) return;` + watchScript + actScript + scrollScript + turnScript + snapshotScript + extra + `
const functions = {pulse, exists, reveal, aim, fill, evaluate, observe, scrollPage, scrollOn, aimAtMore, extent, snapshot};
` + hook + ` = async (name, args) => {
  try {
    return "=" + (stringify(await functions[name](...args)) ?? "null");
  } catch (error) {
    return "!" + (error?.message ?? error);
  }
}})()`
}

// scriptError is an exception in the page, as opposed to a page that went away during the call.
type scriptError string

func (e scriptError) Error() string { return string(e) }

// invoke calls one of the preload's functions.
func invoke[R any](ctx context.Context, t tab, function string, args ...any) (result R, err error) {
	encoded, err := json.Marshal(args)
	if err != nil {
		return result, scriptError(err.Error())
	}
	reply, err := t.eval(ctx, fmt.Sprintf("%s(%q, %s)", hook, function, encoded))
	if err != nil {
		return result, err
	}
	value, ok := strings.CutPrefix(reply, "=")
	if !ok {
		return result, scriptError(strings.TrimPrefix(reply, "!"))
	}
	if err := decode([]byte(value), &result); err != nil {
		return result, scriptError(err.Error())
	}
	return result, nil
}
