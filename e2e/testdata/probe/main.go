//go:build js

// Probe is the test game in a browser, with nothing around it but window.probe,
// so that tests see the kit alone.
package main

import (
	"context"
	"runtime"
	"syscall/js"
	"time"

	"github.com/coopkit/coopkit/coop"
	"github.com/coopkit/coopkit/coop/rtc"
	"github.com/coopkit/coopkit/rules"
	"github.com/coopkit/coopkit/testing/testgame"
)

// slowRules spend probe.stepMs on each step, and count them in probe.steps.
type slowRules struct {
	testgame.Rules

	probe js.Value
}

func (r slowRules) Step(g *testgame.Game, in rules.PlayerInputs, out *rules.Events) {
	cost := time.Duration(r.probe.Get("stepMs").Int()) * time.Millisecond
	for began := time.Now(); time.Since(began) < cost; {
		continue // a sleep would give the browser its turn
	}
	r.Rules.Step(g, in, out)
	r.probe.Set("steps", uint32(g.Steps))
}

func main() {
	probe := js.Global().Get("probe")
	network := rtc.Options{Server: probe.Get("server").String(), RelayedOnly: probe.Get("relayedOnly").Bool()}
	if turn := probe.Get("turn").String(); turn != "" {
		network.ICEServers = []rtc.ICEServer{{URLs: []string{turn}, Username: "u", Credential: "c"}}
	}
	rooms, err := rtc.New(network)
	if err != nil {
		panic(err)
	}
	c, err := coop.NewClient(slowRules{testgame.Rules{MaxPlayers: rules.MaxSlots}, probe}, coop.Options{
		Rooms:  rooms,
		Worker: coop.WorkerOptions{URL: probe.Get("worker").String()},
	})
	if err != nil {
		panic(err)
	}

	for name, method := range map[string]func(args []js.Value){
		"alone": func([]js.Value) { c.Host(coop.HostOptions{Offline: true}) },
		"join":  func(args []js.Value) { c.Join(args[0].String(), coop.JoinOptions{}) },
		"start": func([]js.Value) { c.Start() },
		"leave": func([]js.Value) {
			probe.Set("released", false)
			released := c.Leave()
			go func() {
				<-released
				probe.Set("released", true)
			}()
		},
		"look": func([]js.Value) {
			probe.Set("phase", string(c.Phase()))
			for _, link := range c.Stats().Links {
				probe.Set("path", string(link.Path))
			}
		},
		"collect": func([]js.Value) {
			runtime.GC()
			probe.Set("goroutines", runtime.NumGoroutine())
		},
	} {
		probe.Set(name, js.FuncOf(func(_ js.Value, args []js.Value) any {
			method(args)
			return probe
		}))
	}

	for e := range c.Listen(context.Background()) {
		if failed, ok := e.(coop.Failed); ok {
			probe.Set("failure", string(failed.Reason)+" "+string(failed.Cause))
		}
	}
}
