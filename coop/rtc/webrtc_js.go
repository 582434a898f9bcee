package rtc

import (
	"errors"
	"fmt"
	"strings"
	"sync"
	"syscall/js"
	"time"

	"github.com/coopkit/coopkit/coop"
	"github.com/coopkit/coopkit/internal/browser"
)

func newICEConfig(r *rooms) map[string]any {
	list, policy := []any{}, "all"
	if r.RelayedOnly {
		policy = "relay"
	}
	for _, server := range r.ICEServers {
		for _, url := range server.URLs {
			list = append(list, map[string]any{"urls": url, "username": server.Username, "credential": server.Credential})
		}
	}
	return map[string]any{"iceServers": list, "iceTransportPolicy": policy}
}

// browserConnection implements [connection] on RTCPeerConnection. pion has a
// wrapper too, but it brings pion's whole native stack into the wasm.
//
// Unlike a native one it has no settings: its timers, congestion control and
// choice of addresses are the browser's.
type browserConnection struct {
	pc        js.Value
	listeners browser.Listeners
}

func newConnection(r *rooms, on connectionHandlers) (connection, error) {
	if !js.Global().Get("RTCPeerConnection").Truthy() {
		return nil, fmt.Errorf("this browser has it turned off: %w", errors.ErrUnsupported)
	}
	pc, err := browser.Try(func() js.Value { return js.Global().Get("RTCPeerConnection").New(newICEConfig(r)) })
	if err != nil {
		return nil, err
	}
	c := &browserConnection{pc: pc}
	c.listeners.Add(pc, "connectionstatechange", func(js.Value) {
		switch c.state() { // "disconnected" often heals
		case "connected":
			on.path(c.relayed())
		case "failed":
			on.ended(errNoRoute)
		case "closed":
			on.ended(errPeerClosed)
		}
	})
	c.listeners.Add(pc, "datachannel", func(js.Value) { on.ended(errOwnChannel) })
	c.listeners.Add(pc, "icecandidate", func(event js.Value) {
		if line := candidateLine(event.Get("candidate")); line != "" {
			on.candidate(line, strings.Contains(line, " typ host"))
		}
	})
	return c, nil
}

// candidateLine is empty for the marks that end a list of candidates.
func candidateLine(candidate js.Value) string {
	if !candidate.Truthy() {
		return ""
	}
	return candidate.Get("candidate").String()
}

func (c *browserConnection) state() string { return c.pc.Get("connectionState").String() }

// relayed is false in a browser that cannot say which candidates are in use.
func (c *browserConnection) relayed() bool {
	transport := c.pc
	for _, property := range []string{"sctp", "transport", "iceTransport"} {
		transport = transport.Get(property)
		if !transport.Truthy() {
			return false
		}
	}
	if !transport.Get("getSelectedCandidatePair").Truthy() {
		return false
	}
	pair := transport.Call("getSelectedCandidatePair")
	return pair.Truthy() && strings.Contains(candidateLine(pair.Get("local"))+candidateLine(pair.Get("remote")), " typ relay")
}

func (c *browserConnection) addChannel(ch coop.Channel, on channelHandlers) (dataChannel, error) {
	init := map[string]any{"negotiated": true, "id": int(ch)}
	if ch == coop.Unreliable {
		init["ordered"], init["maxRetransmits"] = false, unreliableRetransmits
	}
	dc, err := browser.Try(func() js.Value { return c.pc.Call("createDataChannel", channelLabels[ch], init) })
	if err != nil {
		return nil, err
	}
	dc.Set("binaryType", "arraybuffer") // not every browser's default
	c.listeners.Add(dc, "open", func(js.Value) { on.opened() })
	c.listeners.Add(dc, "message", func(event js.Value) { on.message(browser.MessageBytes(event)) })
	c.listeners.Add(dc, "close", func(js.Value) { on.closed() })
	if ch == coop.Unreliable {
		return &freshChannel{browserChannel: browserChannel{dc}}, nil
	}
	return browserChannel{dc}, nil
}

func (c *browserConnection) describe(kind signalKind) (string, error) {
	method := "createAnswer"
	if kind == signalOffer {
		method = "createOffer"
	}
	made, err := browser.Await(c.pc.Call(method))
	if err != nil {
		return "", err
	}
	return made.Get("sdp").String(), nil
}

func description(kind signalKind, sdp string) map[string]any {
	if kind == signalOffer {
		return map[string]any{"type": "offer", "sdp": sdp}
	}
	return map[string]any{"type": "answer", "sdp": sdp}
}

func (c *browserConnection) setLocal(kind signalKind, sdp string) error {
	_, err := browser.Await(c.pc.Call("setLocalDescription", description(kind, sdp)))
	return err
}

func (c *browserConnection) setRemote(kind signalKind, sdp string) error {
	_, err := browser.Await(c.pc.Call("setRemoteDescription", description(kind, sdp)))
	return err
}

func (c *browserConnection) addCandidate(line string) error {
	_, err := browser.Await(c.pc.Call("addIceCandidate", map[string]any{"candidate": line, "sdpMLineIndex": 0}))
	return err
}

func (c *browserConnection) disconnected() bool { return c.state() == "disconnected" }

// close has nothing to wait for: the browser owns the sockets.
func (c *browserConnection) close() {
	c.listeners.Release()
	c.pc.Call("close")
}

// browserChannel implements [dataChannel] on RTCDataChannel.
type browserChannel struct{ dc js.Value }

func (c browserChannel) Send(data []byte) error {
	_, err := browser.Try(func() js.Value { return c.dc.Call("send", browser.NewUint8Array(data)) })
	return err
}

func (c browserChannel) BufferedAmount() uint64 { return uint64(c.dc.Get("bufferedAmount").Int()) }

func (c browserChannel) Close() error {
	c.dc.Call("close")
	return nil
}

// freshChannel drops a message that would wait behind a stale [backlog].
type freshChannel struct {
	browserChannel

	mu      sync.Mutex
	backlog backlog
}

func (c *freshChannel) Send(data []byte) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if !c.backlog.admit(uint64(len(data)), c.BufferedAmount(), time.Now()) {
		return nil
	}
	return c.browserChannel.Send(data)
}
