//go:build !js

package server

import (
	"context"

	"github.com/coder/websocket"
)

// acceptOptions has the client pay for control frames, which the library reads by itself.
func (c *conn) acceptOptions() *websocket.AcceptOptions {
	return &websocket.AcceptOptions{
		InsecureSkipVerify: true, // reserve has judged the origin
		OnPongReceived:     func(context.Context, []byte) { c.pay(&c.budget, messageCost) },
		OnPingReceived: func(context.Context, []byte) (answer bool) {
			c.pay(&c.budget, messageCost)
			return true
		},
	}
}
