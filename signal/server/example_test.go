package server_test

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"

	"github.com/coopkit/coopkit/signal/server"
)

// A game's own web server carries the rooms, at ws://HOST/signal/.
func Example() {
	rooms, err := server.New(server.Options{RoomSize: 4})
	if err != nil {
		fmt.Println(err)
		return
	}
	mux := http.NewServeMux()
	mux.Handle("/signal/", rooms)

	ready := func() {
		response := httptest.NewRecorder()
		mux.ServeHTTP(response, httptest.NewRequest(http.MethodGet, "/signal/readyz", nil))
		fmt.Print(response.Code, " ", response.Body)
	}
	ready()
	if err := rooms.Shutdown(context.Background()); err != nil {
		fmt.Println(err)
	}
	ready()
	// Output:
	// 200 ready
	// 503 shutting down
}
