package server

import "github.com/coder/websocket"

// acceptOptions only lets the package build: in a browser nothing can be accepted.
func (*conn) acceptOptions() *websocket.AcceptOptions { return nil }
