package serve_test

import (
	"context"
	"log"
	"os"

	"github.com/coopkit/coopkit/web/serve"
)

// The game's main package for the browser is in wasm, and its index.html in page.
func Example() {
	ctx := context.Background()
	game, err := serve.Builder{Dir: ".", Package: "./wasm"}.Build(ctx)
	if err != nil {
		log.Fatal(err)
	}
	server, err := serve.Listen("127.0.0.1:8080")
	if err != nil {
		log.Fatal(err)
	}
	log.Print("open ", server.URL())
	log.Print(server.Serve(ctx, os.DirFS("page"), game))
}
