package reweave

import (
	"runtime/debug"
	"strings"
)

const module = "github.com/reweave/reweave"

// Version returns the release of reweave that is built into this program, or "dev".
func Version() string {
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, built := range append(info.Deps, &info.Main) {
			if version, tagged := strings.CutPrefix(built.Version, "v"); built.Path == module && tagged {
				return version
			}
		}
	}
	return "dev"
}
