package indexeddb

import (
	"context"
	"errors"
	"fmt"
	"os"
	"syscall/js"
	"testing"
	"time"

	"github.com/coopkit/coopkit/coop/profile"
)

// TestMain needs a browser, which the tests in e2e give it. On a page that asks for a player it
// runs no tests, and lets the page work a profile.
func TestMain(m *testing.M) {
	switch page := js.Global().Get("page"); {
	case page.IsUndefined():
		fmt.Println("skipped: go test -tags integration ./e2e -run BrowserStore runs these in a browser")
	case page.Get("player").Truthy():
		servePlayer(page)
		select {}
	default:
		os.Exit(m.Run())
	}
}

// servePlayer gives the page calls that take a text and promise one: "ok", or an error.
func servePlayer(page js.Value) {
	var p *profile.Profile
	open := func(ctx context.Context, how string) (err error) {
		p, err = Open(ctx, "game", profile.Options{TakeOver: how == "takeOver"})
		return err
	}
	write := func(ctx context.Context, key string, changes ...profile.Change) error {
		_, err := p.Post(profile.RowKey(key), changes...)
		return errors.Join(err, p.Flush(ctx))
	}
	earn := func(ctx context.Context, key string) error { return write(ctx, key, profile.Earn("coins", 1)) }
	for name, call := range map[string]func(context.Context, string) error{
		"open":  open,
		"earn":  earn,
		"flush": func(ctx context.Context, _ string) error { return p.Flush(ctx) },
		"close": func(context.Context, string) error { return p.Close() },
	} {
		page.Set(name, js.FuncOf(func(_ js.Value, args []js.Value) any {
			resolvers := js.Global().Get("Promise").Call("withResolvers")
			go func() {
				ctx, cancel := context.WithTimeout(context.Background(), time.Duration(args[1].Int())*time.Millisecond)
				defer cancel()
				answer := "ok"
				if err := call(ctx, args[0].String()); err != nil {
					answer = err.Error()
				}
				resolvers.Call("resolve", answer)
			}()
			return resolvers.Get("promise")
		}))
	}
	page.Set("look", js.FuncOf(func(js.Value, []js.Value) any {
		return map[string]any{"key": p.Key().String(), "coins": p.Balance("coins"), "superseded": p.Stats().Superseded}
	}))
}
