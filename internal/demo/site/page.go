// Package site holds the demo's page, which is plain HTML, CSS and ES modules with no
// build step, and its wasm.
//
// The page loads the program in internal/demo/wasm, which runs package player on the
// browser's network. Go decides what is on the screen, in package scene, and
// the page's scripts decide how it looks and sounds.
package site

import (
	"embed"
	"io/fs"
)

//go:embed page
var files embed.FS

// Page returns the page's files, with index.html at the root. A server adds
// game.wasm, coopkit.js, wasm_exec.js, tick.js, config.json and the socket at signal.
func Page() fs.FS {
	page, _ := fs.Sub(files, "page") // fails only on a malformed name
	return page
}
