//go:build release

package serve

import (
	"context"
	_ "embed"
)

// "go generate ./web/serve" writes these files.
var (
	//go:embed dist/game.wasm.gz
	releasedWasm []byte
	//go:embed dist/wasm_exec.js
	releasedWasmExec []byte
)

// Demo returns the demo game, which this build has embedded.
func Demo(context.Context, func(message string)) (Game, error) {
	return Game{GzippedWasm: releasedWasm, WasmExec: releasedWasmExec}, nil
}
