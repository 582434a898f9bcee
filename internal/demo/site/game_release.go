//go:build release

package site

import (
	"context"
	_ "embed"

	"github.com/coopkit/coopkit/web/serve"
)

// "go generate ./internal/demo/site" writes these files.
var (
	//go:embed dist/game.wasm.gz
	releasedWasm []byte
	//go:embed dist/wasm_exec.js
	releasedWasmExec []byte
)

// Game returns the demo game, which this build has embedded.
func Game(context.Context, func(message string)) (serve.Game, error) {
	return serve.Game{GzippedWasm: releasedWasm, WasmExec: releasedWasmExec}, nil
}
