//go:build js && wasm

package main

import (
	"io"
	"syscall/js"

	"github.com/coopkit/coopkit/internal/demo/player"
	"github.com/coopkit/coopkit/internal/demo/scene"
	"github.com/coopkit/coopkit/rules"
)

// replays carries recordings and their viewer to JavaScript. The viewer's
// methods are for the time between an open that worked and a close.
type replays struct {
	player *player.Player
	viewer *player.Viewer
	list   scene.List
}

func (r *replays) exports() map[string]any {
	return map[string]any{
		"recording":  query(func([]js.Value) any { return toBytes(r.player.Recording()) }),
		"desyncFile": query(func([]js.Value) any { return toBytes(r.player.DesyncFile()) }),
		"open":       query(r.open),
		"close":      command(r.close),

		"update":     query(r.update),
		"draw":       query(func(args []js.Value) any { return copyList(args[0], r.list) }),
		"setPaused":  command(func(args []js.Value) { r.viewer.SetPaused(args[0].Bool()) }),
		"setSpeed":   command(func(args []js.Value) { r.viewer.SetSpeed(args[0].Float()) }),
		"seek":       command(func(args []js.Value) { r.viewer.Seek(rules.Step(max(args[0].Int(), 0))) }),
		"offer":      command(func([]js.Value) { r.player.OfferFrom(r.viewer) }),
		"followNext": command(func([]js.Value) { r.viewer.FollowNext() }),
	}
}

// open takes a file as a Uint8Array. It returns a failure as JSON, or null. After a failure
// the replay that was open still is.
func (r *replays) open(args []js.Value) any {
	viewer, err := r.player.View(io.NewSectionReader(byteArray(args[0]), 0, int64(args[0].Length())))
	if err != nil {
		return toJSON(scene.ExplainReplay(err))
	}
	r.viewer, r.list = viewer, nil
	return nil
}

func (r *replays) close([]js.Value) { r.viewer, r.list = nil, nil }

// update takes the screen's time in milliseconds, and returns the news.
func (r *replays) update(args []js.Value) any {
	var news player.ViewerNews
	news, r.list = r.viewer.Update(fromMilliseconds(args[0]))
	return toJSON(news)
}

// byteArray reads a Uint8Array where it is, which spares a copy of a whole file.
type byteArray js.Value

func (a byteArray) ReadAt(p []byte, offset int64) (n int, err error) {
	n = js.CopyBytesToGo(p, js.Value(a).Call("subarray", offset))
	if n < len(p) {
		err = io.EOF
	}
	return n, err
}

func toBytes(data []byte) js.Value {
	array := js.Global().Get("Uint8Array").New(len(data))
	js.CopyBytesToJS(array, data)
	return array
}

func fromBytes(array js.Value) []byte {
	data := make([]byte, array.Length())
	js.CopyBytesToGo(data, array)
	return data
}
