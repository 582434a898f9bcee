package load_test

import (
	"bytes"
	"fmt"
	"testing/fstest"

	"github.com/coopkit/coopkit/content/load"
)

func Example() {
	data := fstest.MapFS{
		"common/bat.json":     {Data: []byte(`{"speed": 1}`)},
		"maps/cave/bat.json":  {Data: []byte(`{"speed": 2}`)},
		"maps/cave/tiles.txt": {Data: []byte("#..#.#")},
	}
	bake := func(job *load.Job) error {
		recipe := load.Recipe{Name: "walls", Version: 1, Inputs: []string{"tiles.txt"}}
		walls, err := job.Derive(recipe, func(inputs [][]byte) ([]byte, error) {
			return fmt.Append(nil, bytes.Count(inputs[0], []byte("#"))), nil
		})
		if err != nil {
			return err
		}
		return job.Add("walls", walls)
	}
	match := load.New(load.Options{
		Plan: func(settings []byte) (load.Plan, error) {
			return load.Plan{
				Layers: []load.Layer{load.Folder(data, "common"), load.Folder(data, "maps/"+string(settings))},
				Stages: []load.Stage{{Name: "bake", Run: bake}},
			}, nil
		},
		Cache: load.MemoryCache(0),
		Log:   func(line string) { fmt.Println(line) },
	})

	// A coop.Client does this by itself, given the match in its options.
	for range 2 {
		match.Load([]byte("cave"))
		match.Tick()
		<-match.Idle()
		fmt.Println(match.Tick().Content.Names())
	}
	// Output:
	// load 1: ready; reused [], built ["walls"]; decoded 0, shared 0; overrides 1, duplicates 0
	// [bat walls]
	// load 2: ready; reused ["walls"], built []; decoded 0, shared 0; overrides 1, duplicates 0
	// [bat walls]
}
