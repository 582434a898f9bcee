// Command server is a game's own web server with the signalling server inside it. Players
// give rtc.New the address ws://HOST:PORT/signal/, and /online says how many are in rooms.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"log/slog"
	"net"
	"net/http"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/coopkit/coopkit/signal/server"
)

func main() {
	addr := flag.String("addr", "127.0.0.1:8080", "where to listen")
	flag.Parse()
	listener, err := net.Listen("tcp", *addr)
	if err != nil {
		log.Fatal(err)
	}
	log.Printf("rooms are at ws://%s/signal/", listener.Addr())
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	// With the same secret, of 16 random bytes or more, rooms outlive a restart.
	err = serve(ctx, listener, []byte(os.Getenv("ROOMS_SECRET")))
	stop()
	if err != nil {
		log.Fatal(err)
	}
}

// serve serves until ctx ends.
func serve(ctx context.Context, listener net.Listener, secret []byte) error {
	rooms, err := server.New(server.Options{Secret: secret, Logger: slog.Default()})
	if err != nil {
		return err
	}
	mux := http.NewServeMux()
	mux.Handle("/signal/", rooms)
	mux.HandleFunc("GET /online", func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprintln(w, rooms.Stats().Members)
	})
	web := &http.Server{Handler: mux, ConnState: rooms.ConnState, ReadHeaderTimeout: 10 * time.Second}

	failed := make(chan error, 1)
	go func() { failed <- web.Serve(listener) }()
	select {
	case err = <-failed:
	case <-ctx.Done():
	}

	// An http.Server does not see WebSockets, so both are shut down.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 10*time.Second)
	defer cancel()
	return errors.Join(err, web.Shutdown(ctx), rooms.Shutdown(ctx))
}
