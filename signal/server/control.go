//go:build !js

package server

import (
	"context"

	"github.com/coder/websocket"

	"github.com/coopkit/coopkit/internal/server/frames"
)

// acceptOptions has the client pay for control frames, which the library reads by itself.
func (c *conn) acceptOptions() *websocket.AcceptOptions {
	return &websocket.AcceptOptions{
		InsecureSkipVerify: true, // reserve has judged the origin
		OnPongReceived:     func(context.Context, []byte) { c.pay(&c.budget, messageCost+c.hearPong()) },
		OnPingReceived: func(context.Context, []byte) (answer bool) {
			c.pay(&c.budget, messageCost)
			return true
		},
	}
}

// hearPong tells the rooms of a pong that was asked for, and returns how many bytes that queued.
func (c *conn) hearPong() (queued int) {
	c.mu.Lock()
	probed := c.probed
	c.probed = false
	c.mu.Unlock()
	if !probed {
		return 0
	}
	return c.server.receive(c, frames.Reached)
}
