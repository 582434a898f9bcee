package main

import (
	"slices"
	"unicode"

	"github.com/coopkit/coopkit/coop"
	"github.com/coopkit/coopkit/examples/ebitengine/sparks"
)

const (
	codeLength  = 6
	burstFrames = 20
)

// app is the ebiten.Game. What it keeps is local: the shared state is the client's.
type app struct {
	client *coop.Client[sparks.Game]
	keys   func() keys

	code    []rune
	failure string
	lobby   coop.Lobby
	bursts  []burst
}

// burst is the ring that a caught spark leaves.
type burst struct {
	sparks.Caught
	age int
}

// Update gives the client the keys and reads its events. The client steps the game.
func (a *app) Update() error {
	keys := a.keys()
	a.command(keys)
	for e := range a.client.Update(coop.Controls{Held: keys.stick}) {
		switch e := e.(type) {
		case coop.Lobby:
			a.lobby = e
		case coop.Run:
			if caught, ok := e.Event.(sparks.Caught); ok && !e.CatchingUp {
				a.bursts = append(a.bursts, burst{Caught: caught})
			}
		case coop.Failed:
			a.failure = e.Message
		}
	}
	for i := range a.bursts {
		a.bursts[i].age++
	}
	a.bursts = slices.DeleteFunc(a.bursts, func(b burst) bool { return b.age > burstFrames })
	return nil
}

// command needs no test of who hosts: a guest's Start and Rematch are ignored.
func (a *app) command(keys keys) {
	switch phase := a.client.Phase(); {
	case phase == coop.PhaseIdle:
		a.menu(keys)
	case keys.escape:
		a.client.Leave()
	case keys.enter && phase == coop.PhaseEnded:
		a.client.Rematch()
	case keys.enter:
		a.client.Start()
	}
}

func (a *app) menu(keys keys) {
	for _, r := range keys.typed {
		if len(a.code) < codeLength && !unicode.IsSpace(r) {
			a.code = append(a.code, unicode.ToUpper(r))
		}
	}
	if keys.backspace && len(a.code) > 0 {
		a.code = a.code[:len(a.code)-1]
	}
	if !keys.enter {
		return
	}
	if len(a.code) == 0 {
		a.client.Host(coop.HostOptions{})
	} else {
		a.client.Join(string(a.code), coop.JoinOptions{})
	}
	a.code, a.failure = nil, ""
	a.lobby = coop.Lobby{}
}
