// Command colony serves a base-builder with 10,000 workers, to show how the kit carries a large
// world. Package world has its rules, and wasm its screen. Run it in this folder:
//
//	go run .
package main

import (
	"context"
	"flag"
	"log"
	"os"
	"os/signal"

	"github.com/coopkit/coopkit/web/serve"
)

func main() {
	addr := flag.String("addr", "127.0.0.1:8080", "where to listen; :8080 lets friends in")
	flag.Parse()
	if err := run(*addr); err != nil {
		log.Fatal(err)
	}
}

func run(addr string) error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	server, err := serve.Listen(addr)
	if err != nil {
		return err
	}
	defer server.Close()
	game, err := serve.Builder{Dir: ".", Package: "./wasm", Say: func(s string) { log.Print(s) }}.Build(ctx)
	if err != nil {
		return err
	}
	log.Print("open ", server.URL())
	return server.Serve(ctx, os.DirFS("page"), game)
}
