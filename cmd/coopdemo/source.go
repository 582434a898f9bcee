package main

import (
	"os"
	"path/filepath"

	"github.com/coopkit/coopkit/content/load"
	"github.com/coopkit/coopkit/internal/demo/maps"
)

// sourceFlags say where the content comes from.
type sourceFlags struct {
	Content string   `type:"existingdir" placeholder:"DIR" help:"Use this content instead of the built-in."`
	Mod     []string `sep:"none" placeholder:"DIR|ZIP" help:"Lay this folder or zip file over the content and the map. Give it to every player; repeat it for more."`
	Cache   string   `placeholder:"DIR" help:"Keep baked maps there, instead of in the user's cache folder."`
}

func (f sourceFlags) source() maps.Source {
	var source maps.Source
	if f.Content != "" {
		source.Content = os.DirFS(f.Content)
	}
	for _, mod := range f.Mod {
		source.Mods = append(source.Mods, load.Path(mod))
	}
	if f.Cache != "" {
		source.Cache = load.DiskCache(f.Cache, 0)
	} else if folder, err := os.UserCacheDir(); err == nil {
		source.Cache = load.DiskCache(filepath.Join(folder, name), 0)
	}
	return source
}
