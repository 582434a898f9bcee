package content_test

import (
	"fmt"
	"log"
	"testing/fstest"

	"github.com/coopkit/coopkit/content"
)

func Example() {
	// A game would use os.DirFS or an embed.FS.
	folder := fstest.MapFS{"heroes/knight.json": {Data: []byte(`{
		"speed": 3.0, // slow but sturdy
		"health": 120,
	}`)}}
	set, err := content.FromFS(folder)
	if err != nil {
		log.Fatal(err)
	}

	var knight struct{ Health, Speed int }
	if err := set.Decode("heroes/knight", &knight); err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%+v\n", knight)
	fmt.Println(set.Hash())
	// Output:
	// {Health:120 Speed:3}
	// bccaeb304af693d5ae2d3a3d8eb5fe299dcae72699eb083f3e33d61772894944
}

func ExampleCanonical() {
	canonical, err := content.Canonical("bat.json", []byte(`{"speed": 2.50, "health": 1e1}`))
	fmt.Println(string(canonical), err)

	_, err = content.Canonical("bat.json", []byte(`{"speed": 2, "speed": 3}`))
	fmt.Println(err)
	// Output:
	// {"health":10,"speed":2.5} <nil>
	// bat.json:1:14: duplicate key "speed"
}
