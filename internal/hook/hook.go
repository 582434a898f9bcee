// Package hook lets package flow reach a client, with no name for that in package coop's API.
package hook

import (
	"sync"
	"sync/atomic"
)

// Follower is a flow, as its client sees it.
type Follower interface {
	// Tick follows each of the client's ticks, with none of its locks held.
	Tick()
}

// Point is embedded in a client, whose services are an S.
type Point[S any] struct {
	services S
	once     sync.Once
	follower atomic.Pointer[Follower]
}

// Client is whatever embeds a [Point].
type Client[S any] interface{ point() *Point[S] }

func (p *Point[S]) point() *Point[S] { return p }

// Offer sets a new client's services.
func Offer[S any](c Client[S], services S) { c.point().services = services }

// Services returns them.
func Services[S any](c Client[S]) S { return c.point().services }

// Follow gives a client a follower for good, and returns it. If it has one already it
// returns that, and newFollower is not called.
func Follow[S any](c Client[S], newFollower func() Follower) Follower {
	p := c.point()
	p.once.Do(func() { p.follower.Store(new(newFollower())) })
	return FollowerOf(c)
}

// FollowerOf returns nil for a client that has none.
func FollowerOf[S any](c Client[S]) Follower {
	if follower := c.point().follower.Load(); follower != nil {
		return *follower
	}
	return nil
}
