//go:build js && wasm

package main

import (
	"syscall/js"
	"time"

	json "github.com/go-json-experiment/json/v1" // content links this already, and encoding/json would add to the download

	"github.com/coopkit/coopkit/coop"
	"github.com/coopkit/coopkit/coop/flow"
	"github.com/coopkit/coopkit/internal/demo"
	"github.com/coopkit/coopkit/internal/demo/player"
	"github.com/coopkit/coopkit/internal/demo/scene"
	"github.com/coopkit/coopkit/rules"
)

// bridge carries a player's methods to JavaScript. Each crossing is slow, so a
// frame makes two: one for news, as JSON, and one for the list, as bytes.
type bridge struct {
	player   *player.Player
	profiles *profiles
}

func (b *bridge) exports() map[string]any {
	client := b.player.Client
	return map[string]any{
		"looks":    toJSON(b.player.Looks),
		"update":   query(b.update),
		"draw":     query(b.draw),
		"sit":      query(b.sit),
		"offer":    query(b.offer),
		"answer":   query(b.answer),
		"ask":      query(func(args []js.Value) any { return b.player.Ask(flow.Event(args[0].String())) }),
		"say":      query(func(args []js.Value) any { return problemOf(b.player.Say(args[0].String())) }),
		"setName":  query(func(args []js.Value) any { return toJSON(b.player.SetName(args[0].String())) }),
		"setPace":  query(func(args []js.Value) any { return problemOf(client.SetPace(rules.Pace(args[0].Int()))) }),
		"setCouch": query(b.setCouch),
		"status":   query(func([]js.Value) any { return toJSON(b.player.Status()) }),

		"replays": (&replays{player: b.player}).exports(),
		"profile": b.profiles.exports(),

		"choose":     command(func(args []js.Value) { client.Choose(args[0].String()) }),
		"chooseSlot": command(func(args []js.Value) { client.ChooseSlot(rules.Slot(args[0].Int())) }),
		"setBots":    command(func(args []js.Value) { client.SetBots(args[0].Int()) }),
		"setPaused":  command(func(args []js.Value) { client.SetPaused(args[0].Bool()) }),
		"setReady":   command(func(args []js.Value) { client.SetReady(args[0].Bool()) }),
		"setLocked":  command(func(args []js.Value) { client.SetLocked(args[0].Bool()) }),
		"browse":     command(func(args []js.Value) { b.player.Browse(args[0].Bool()) }),
		"press":      command(func(args []js.Value) { b.player.Press(args[0].String()) }),
		"control":    command(func(args []js.Value) { b.player.Control(rules.LocalIndex(args[0].Int()), inputOf(args[1:])) }),
		"point":      command(func(args []js.Value) { b.player.Point(int16(args[0].Int()), int16(args[1].Int())) }),
		"fetch":      command(func([]js.Value) { client.AcceptContent() }),
		"joinRun":    command(func([]js.Value) { client.JoinRun() }),
		"kick":       command(func(args []js.Value) { b.player.Kick(coop.MemberID(args[0].Float())) }),
		"start":      command(func([]js.Value) { b.player.Start() }),
		"quickPlay":  command(func([]js.Value) { b.player.QuickPlay() }),
		"leave":      command(func([]js.Value) { b.player.Leave() }),
	}
}

// inputOf takes the stick's two axes and the dash.
func inputOf(args []js.Value) player.Input {
	return player.Input{X: args[0].Float(), Y: args[1].Float(), Dash: args[2].Bool()}
}

// setCouch takes the further players as JSON. It returns what is wrong with them, or null.
func (b *bridge) setCouch(args []js.Value) any {
	var couch []coop.LocalPlayer
	if err := json.Unmarshal([]byte(args[0].String()), &couch); err != nil {
		return problemOf(err)
	}
	return problemOf(b.player.Client.SetCouch(couch...))
}

// update takes an input. It returns news, or null.
func (b *bridge) update(args []js.Value) any {
	news := b.player.Update(inputOf(args))
	if news.Empty() {
		return nil
	}
	return toJSON(news)
}

// draw fills a Uint8Array with the list for a time in milliseconds, and returns
// the number of items.
func (b *bridge) draw(args []js.Value) any {
	return copyList(args[0], b.player.Draw(fromMilliseconds(args[1])))
}

// packed is reused by every frame.
var packed []byte

func copyList(array js.Value, list scene.List) (items int) {
	packed = list.Pack(packed[:0])
	return js.CopyBytesToJS(array, packed) / scene.ItemSize
}

func fromMilliseconds(v js.Value) time.Duration {
	return time.Duration(v.Float() * float64(time.Millisecond))
}

// sit takes a request as JSON. It returns why it was not made, as a failure in JSON, or null.
func (b *bridge) sit(args []js.Value) any {
	var request player.Request
	if err := json.Unmarshal([]byte(args[0].String()), &request); err != nil {
		return toJSON(scene.Failure{Title: "The page made a bad request", Advice: "Reload the page.", Detail: err.Error()})
	}
	if failure := request.Check(); failure != nil {
		return toJSON(failure)
	}
	b.player.Sit(request)
	return nil
}

// offer takes a save as a Uint8Array, or null for the newest. It returns whether that can be resumed.
func (b *bridge) offer(args []js.Value) any {
	if args[0].IsNull() {
		return b.player.Offer(nil)
	}
	return b.player.Offer(fromBytes(args[0]))
}

// answer takes a local player, an offer's number and an option. It returns what is wrong with
// them, or null.
func (b *bridge) answer(args []js.Value) any {
	return problemOf(b.player.Client.Local(rules.LocalIndex(args[0].Int())).Answer(demo.Answer{Offer: uint32(args[1].Int()), Option: uint8(args[2].Int())}))
}

func query(f func(args []js.Value) any) js.Func {
	return js.FuncOf(func(_ js.Value, args []js.Value) any { return f(args) })
}

func command(f func(args []js.Value)) js.Func {
	return query(func(args []js.Value) any {
		f(args)
		return nil
	})
}

func toJSON(value any) string {
	data, err := json.Marshal(value)
	if err != nil {
		panic(err) // the player's types are all plain
	}
	return string(data)
}
