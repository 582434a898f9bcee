// Package maps loads the demo's matches: the common content, the host's map over it, mods over
// that, and the navigation bake.
package maps

import (
	"context"
	"embed"
	"fmt"
	"io/fs"
	"slices"

	"github.com/coopkit/coopkit/content"
	"github.com/coopkit/coopkit/content/load"
	"github.com/coopkit/coopkit/internal/demo"
)

// Folder is where a folder of content keeps its maps, each in a folder of its own.
const Folder = "maps"

//go:embed builtin
var embedded embed.FS

// Files returns the built-in maps, a folder each.
func Files() fs.FS {
	files, _ := fs.Sub(embedded, "builtin") // fails only on a malformed name
	return files
}

// A Source is where matches come from. The zero value is the built-in content, with no cache.
type Source struct {
	// Content replaces the common content. A map in its Folder replaces the built-in one of that name.
	Content fs.FS
	Mods    []load.Layer
	Cache   load.Cache
	// Log and Go are as in [load.Options].
	Log func(line string)
	Go  func(work func())
}

// Options are those of a [load.Match].
func (s Source) Options() load.Options {
	return load.Options{Plan: s.plan, Cache: s.Cache, Log: s.Log, Go: s.Go}
}

// Load returns the content of the match that the settings describe.
func (s Source) Load(ctx context.Context, settings []byte) (*content.Set, error) {
	return load.Once(ctx, s.Options(), settings)
}

// Recorded is Load for a replay's settings. Those of another game or version give the common content,
// which leaves it to the replay's player to say what the file is.
func (s Source) Recorded(ctx context.Context, settings []byte) (*content.Set, error) {
	if _, err := demo.DecodeSettings(settings); err != nil {
		settings = nil
	}
	return s.Load(ctx, settings)
}

// Common returns the content without a map, which is what a lobby offers heroes from.
func (s Source) Common(ctx context.Context) (*content.Set, error) {
	s.Log = nil
	return s.Load(ctx, nil)
}

func (s Source) plan(encoded []byte) (load.Plan, error) {
	settings, err := demo.DecodeSettings(encoded)
	if err != nil {
		return load.Plan{}, err
	}
	common := demo.Files()
	if s.Content != nil {
		common = withoutMaps{s.Content}
	}
	layers := []load.Layer{load.Kept(load.Folder(common, "."))}
	if settings.Map != "" {
		layers = append(layers, s.mapLayer(settings.Map))
	}
	return load.Plan{
		Name:   settings.Map,
		Layers: append(layers, s.Mods...),
		Stages: []load.Stage{{Name: "navigation", Weight: 19, Run: func(job *load.Job) error {
			if _, ok := job.Content().DocumentHash(demo.MapDocument); !ok && settings.Map == "" {
				return nil // the open arena
			}
			return bake(job)
		}}},
	}, nil
}

func (s Source) mapLayer(name string) load.Layer {
	if s.Content != nil {
		if _, err := fs.Stat(s.Content, Folder+"/"+name); err == nil {
			return load.Folder(s.Content, Folder+"/"+name)
		}
	}
	return load.Folder(Files(), name)
}

func bake(job *load.Job) error {
	recipe := load.Recipe{Name: "navigation", Version: demo.NavigationVersion, Inputs: []string{demo.MapDocument}}
	text, err := job.Derive(recipe, func(inputs [][]byte) ([]byte, error) {
		return demo.BakeNavigation(inputs[0], func(done, of int32) error { return job.Progress(float64(done) / float64(of)) })
	})
	if err != nil {
		return err
	}
	return job.Add(demo.NavigationDocument, text)
}

// Check says why a host cannot choose a map, before anybody has waited for it.
func (s Source) Check(name string) error {
	var names []string
	listed, _ := fs.ReadDir(Files(), ".") // embedded
	if s.Content != nil {
		own, _ := fs.ReadDir(s.Content, Folder) // it need have none
		listed = append(listed, own...)
	}
	for _, entry := range listed {
		names = append(names, entry.Name())
	}
	slices.Sort(names)
	if name != "" && !slices.Contains(names, name) {
		return fmt.Errorf("there is no map %q, only %q", name, slices.Compact(names))
	}
	return nil
}

// withoutMaps keeps the maps out of the common layer.
type withoutMaps struct{ fs.FS }

func (w withoutMaps) Stat(name string) (fs.FileInfo, error) { return fs.Stat(w.FS, name) }

func (w withoutMaps) ReadDir(name string) ([]fs.DirEntry, error) {
	entries, err := fs.ReadDir(w.FS, name)
	return slices.DeleteFunc(entries, func(e fs.DirEntry) bool { return name == "." && e.Name() == Folder }), err
}
