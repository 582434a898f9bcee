package page

import (
	"syscall/js"
	"time"

	"github.com/coopkit/coopkit/coop"
	"github.com/coopkit/coopkit/coop/rtc"
	"github.com/coopkit/coopkit/signal"
)

// kit is what coopkit.js offers.
func kit() js.Value { return js.Global().Get("coopkit") }

// Network names the site's servers. Its Server is empty for a site that has none.
func Network() rtc.Options {
	urls := kit().Call("network")
	options := rtc.Options{Server: urls.Get("server").String()}
	if stun := urls.Get("stun").String(); stun != "" {
		options.ICEServers = []rtc.ICEServer{{URLs: []string{stun}}}
	}
	return options
}

// Connect gives options the site's rooms, if it has any, and its worker.
func Connect(options coop.Options) (_ coop.Options, err error) {
	options.Worker.URL = "tick.js"
	if network := Network(); network.Server != "" && options.Rooms == nil {
		options.Rooms, err = rtc.New(network)
	}
	return options, err
}

// Invitation returns the code in the page's address, and the token of this tab's last seat. Either may be empty.
func Invitation() (code string, token coop.Token) {
	found := kit().Call("invitation")
	return found.Get("code").String(), coop.Token(found.Get("token").String())
}

// Remember has a reload find a seat by [Invitation], or with no code none.
func Remember(code signal.Code, token coop.Token) { kit().Call("seated", string(code), string(token)) }

// InviteLink returns the address at which a friend joins a room.
func InviteLink(code signal.Code) string { return kit().Call("inviteLink", string(code)).String() }

// Frames calls frame on each frame of the screen, and four times a second while the tab is hidden. It never returns.
func Frames(frame func(now time.Duration, visible bool)) {
	kit().Call("frames", js.FuncOf(func(_ js.Value, args []js.Value) any {
		frame(time.Duration(args[0].Float()*float64(time.Millisecond)), args[1].Bool())
		return nil
	}))
	select {}
}

type context2D struct{ js.Value }

func (c context2D) call(method string, args ...any) { c.Call(method, args...) }
func (c context2D) set(property string, value any)  { c.Set(property, value) }
