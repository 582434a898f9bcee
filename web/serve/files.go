package serve

import (
	_ "embed"
	"encoding/json"
	"fmt"
	"io/fs"
	"path"
	"strings"

	"github.com/coopkit/coopkit/coop"
)

var (
	//go:embed coopkit.js
	kitScript []byte
	//go:embed play.js
	playScript []byte
)

// Files are a site's, by their paths from its top.
type Files map[string][]byte

// filesOf returns the page's files and the kit's, but for the wasm and config.json. A page's own play.js stands.
func filesOf(page fs.FS, game Game) (Files, error) {
	files := Files{"play.js": playScript}
	err := fs.WalkDir(page, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		files[name], err = fs.ReadFile(page, name)
		return err
	})
	if err != nil {
		return nil, fmt.Errorf("reading the page: %w", err)
	}
	files["coopkit.js"], files["tick.js"], files["wasm_exec.js"] = kitScript, []byte(coop.WorkerScript()), game.WasmExec
	return files, nil
}

// Static returns a site for any static host, at any path. Server is the signalling server's
// URL, which may be relative to the site. With none, the game is played alone.
func Static(page fs.FS, game Game, server string) (Files, error) {
	// Few hosts compress wasm, so the page unzips it.
	const wasmName = "game.wasm.gz"
	files, err := filesOf(page, game)
	if err != nil {
		return nil, err
	}
	wasm, err := gunzip(game.GzippedWasm)
	if err != nil {
		return nil, fmt.Errorf("reading the wasm: %w", err)
	}
	for name := range files {
		if isHidden(name) {
			delete(files, name)
		}
	}
	files[wasmName] = game.GzippedWasm
	files["config.json"], err = json.Marshal(struct {
		Server string `json:"server"`
		Wasm   string `json:"wasm"`
		Size   int    `json:"size"`
	}{server, wasmName, len(wasm)})
	return files, err
}

// isHidden holds for what editors and version control leave in a folder, which is not for the public.
func isHidden(name string) bool {
	for ; name != "."; name = path.Dir(name) {
		if base := path.Base(name); strings.HasPrefix(base, ".") && base != ".well-known" {
			return true
		}
	}
	return false
}

// ContentType returns that of a file, by its name.
func ContentType(name string) string { return newFile(name, nil).contentType }
