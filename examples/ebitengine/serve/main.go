// Command serve builds the game for the browser, and serves it with its rooms. Run it in
// the game's folder.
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
	game, err := serve.Builder{Dir: ".", Package: ".", Say: func(s string) { log.Print(s) }}.Build(ctx)
	if err != nil {
		return err
	}
	log.Print("open ", server.URL())
	return server.Serve(ctx, os.DirFS("page"), game)
}
