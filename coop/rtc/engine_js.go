package rtc

import (
	"context"
	"errors"
	"fmt"
	"syscall/js"

	"github.com/pion/webrtc/v4"
)

// newPeerConnection makes the browser's own, which has no settings: its
// timers, congestion control and choice of addresses are the browser's.
func newPeerConnection(_ context.Context, r *rooms) (*webrtc.PeerConnection, error) {
	if !js.Global().Get("RTCPeerConnection").Truthy() {
		return nil, fmt.Errorf("this browser has it turned off: %w", errors.ErrUnsupported)
	}
	return webrtc.NewPeerConnection(r.config)
}

// watchPair reports the candidates in use whenever ICE connects. A browser
// that cannot say which they are shows every path as direct.
func watchPair(pc *webrtc.PeerConnection, report func(*webrtc.ICECandidatePair)) {
	pc.OnICEConnectionStateChange(func(state webrtc.ICEConnectionState) {
		if state != webrtc.ICEConnectionStateConnected {
			return
		}
		transport := pc.JSValue()
		for _, property := range []string{"sctp", "transport", "iceTransport"} {
			if transport = transport.Get(property); !transport.Truthy() {
				return
			}
		}
		if !transport.Get("getSelectedCandidatePair").Truthy() {
			return
		}
		if pair, err := pc.SCTP().Transport().ICETransport().GetSelectedCandidatePair(); err == nil {
			report(pair)
		}
	})
}

// prepareChannel asks for messages as buffers. A blob, which some browsers
// default to, is read later, and so can be overtaken.
func prepareChannel(dc *webrtc.DataChannel) { dc.JSValue().Set("binaryType", "arraybuffer") }

// closePeer has nothing to wait for: the browser owns the sockets.
func closePeer(p *peer) {
	for _, c := range p.channels {
		if c == nil {
			continue
		}
		_ = c.Close()
		// pion leaves a callback that releases itself on "close", an event that
		// may be past, and that a closed connection need not fire.
		if last := c.JSValue().Get("onclose"); last.Truthy() {
			last.Invoke()
		}
	}
	_ = p.pc.Close()
}
