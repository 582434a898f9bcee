// Package starter has the game that "coopkit new" writes. It is a package of this module, so that it is built and tested.
package starter

import (
	"bytes"
	"embed"
	"io/fs"
	"strings"
)

//go:embed game
var game embed.FS

const readme = `# starter

| Command | Does |
|---|---|
| coopkit dev | Plays several players side by side, and rebuilds when you save |
| go test ./... | Plays in memory, and looks for desyncs |
| coopkit build --server wss://your.server | Writes a static site to dist |

rules.go is what every player computes, main.go what one player sees, and page/ the web page.
`

// Files returns the game's files by their paths, under a name that is safe in Go, HTML and Markdown.
func Files(name string) (map[string][]byte, error) {
	files := map[string][]byte{"README.md": []byte(readme), ".gitignore": []byte("/dist/\n")}
	err := fs.WalkDir(game, "game", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			files[strings.TrimPrefix(path, "game/")], err = game.ReadFile(path)
		}
		return err
	})
	for path, data := range files {
		files[path] = bytes.ReplaceAll(data, []byte("starter"), []byte(name))
	}
	return files, err
}
