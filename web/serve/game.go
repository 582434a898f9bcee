package serve

import (
	"bytes"
	"compress/gzip"
	"io"
)

// Game is a Go program built for the browser.
type Game struct {
	GzippedWasm []byte
	// WasmExec is wasm_exec.js, which works only with the wasm of its own toolchain.
	WasmExec []byte
}

// compression is lowered by tests, which would spend most of their time on it.
var compression = gzip.BestCompression

func gzipped(data []byte) []byte { return gzippedAt(compression, data) }

func gzippedAt(level int, data []byte) []byte {
	var out bytes.Buffer
	w, _ := gzip.NewWriterLevel(&out, level) // the level is valid
	_, _ = w.Write(data)                     // a buffer cannot fail
	_ = w.Close()
	return out.Bytes()
}

func gunzip(data []byte) ([]byte, error) {
	r, err := gzip.NewReader(bytes.NewReader(data))
	if err != nil {
		return nil, err
	}
	return io.ReadAll(r)
}
