package workbench

import (
	"encoding/json"
	"syscall/js"

	"github.com/coopkit/coopkit/internal/browser"
)

// Serve hands a bench to the page of "coopkit dev", and returns when that has a newer build.
func Serve[G any](game Game[G], width, height int) {
	page := js.Global().Get("workbench")
	b, stopped := New(game, uint64(page.Get("seed").Int())), make(chan struct{})
	exports := map[string]any{"version": Version, "width": width, "height": height}
	for name, call := range map[string]func(args []js.Value) any{
		"do": func(args []js.Value) any {
			var a Action
			err := json.Unmarshal([]byte(args[0].String()), &a)
			if err == nil {
				err = b.Do(a)
			}
			if err != nil {
				return err.Error()
			}
			return nil
		},
		// Only the last of its frames is drawn on the surfaces.
		"play": func(args []js.Value) any {
			for range args[0].Int() - 1 {
				b.Frame(nil)
			}
			surfaces := make([]Surface, args[1].Length())
			for i := range surfaces {
				surfaces[i] = args[1].Index(i)
			}
			b.Frame(surfaces)
			return nil
		},
		"statuses": func([]js.Value) any { return encode(b.Statuses()) },
		"tree": func(args []js.Value) any {
			open := make([]string, args[1].Length())
			for i := range open {
				open[i] = args[1].Index(i).String()
			}
			return encode(b.Tree(args[0].Int(), open))
		},
		"report":    func(args []js.Value) any { return browser.NewUint8Array(b.Report(args[0].Int())) },
		"recording": func(args []js.Value) any { return browser.NewUint8Array(b.Recording(args[0].Int())) },
		"stop": func([]js.Value) any {
			close(stopped)
			return nil
		},
	} {
		exports[name] = js.FuncOf(func(_ js.Value, args []js.Value) any { return call(args) })
	}
	page.Call("ready", exports)
	<-stopped
}

func encode[V []Status | []Node](v V) string {
	text, _ := json.Marshal(v) // each is plain data
	return string(text)
}
