//go:build !js

package rtc

import (
	"context"
	"net"
	"time"

	"github.com/pion/ice/v4"
	"github.com/pion/interceptor"
	"github.com/pion/webrtc/v4"

	"github.com/coopkit/coopkit/coop"
)

// newPeerConnection makes one whose look-ups and dials stop when ctx ends.
func newPeerConnection(ctx context.Context, r *rooms) (*webrtc.PeerConnection, error) {
	network, err := newNetwork(ctx, r.ICEServers)
	if err != nil {
		return nil, err
	}
	engine := webrtc.SettingEngine{LoggerFactory: pionLogs{logger: r.Logger}}
	engine.SetNet(carried(network, r.Carry))
	engine.SetICEProxyDialer(turnDialer{network})
	tuneICE(&engine, r.LoopbackOnly)
	if r.RelayedOnly {
		engine.SetICEMulticastDNSMode(ice.MulticastDNSModeDisabled)
		engine.SetRelayAcceptanceMinWait(0) // nothing better will come
	}
	tuneTransport(&engine)
	api := webrtc.NewAPI(
		webrtc.WithSettingEngine(engine),
		// Empty, or pion would set up codecs and their goroutines.
		webrtc.WithMediaEngine(&webrtc.MediaEngine{}),
		webrtc.WithInterceptorRegistry(&interceptor.Registry{}),
	)
	return api.NewPeerConnection(newICEConfig(r))
}

func tuneICE(engine *webrtc.SettingEngine, loopbackOnly bool) {
	// A machine with no network has no other candidate.
	engine.SetIncludeLoopbackCandidate(true)
	// The other end does not get to choose TCP addresses for us to dial.
	engine.DisableActiveTCP(true)
	if loopbackOnly {
		engine.SetIPFilter(net.IP.IsLoopback)
		engine.SetRemoteIPFilter(net.IP.IsLoopback)
		engine.SetICEMulticastDNSMode(ice.MulticastDNSModeDisabled)
	}

	// pion sits on a working pair for 0.5, 1 and 2 s in hope of a better one.
	// Only a relay is worth much of a wait.
	engine.SetSrflxAcceptanceMinWait(100 * time.Millisecond)
	engine.SetPrflxAcceptanceMinWait(100 * time.Millisecond)
	engine.SetRelayAcceptanceMinWait(time.Second)
	// pion gives up on a pair after 7 checks, 1.4 s, which at 20% loss can all
	// fail, or all be sent before the other end has our candidate.
	engine.SetICEMaxBindingRequests(75)
}

func tuneTransport(engine *webrtc.SettingEngine) {
	// Congestion control stalls the unreliable channel too: for 1.4 s after a
	// 2 s outage, against 65 ms with these two. The client paces bulk itself,
	// so the floor floods no modem.
	engine.SetSCTPMinCwnd(128 << 10)
	engine.SetSCTPRTOMax(300 * time.Millisecond)
	// That time-out also has SCTP's handshake give up within 3 s, and if DTLS's
	// last flight is lost for that long, one end never opens. So DTLS repeats
	// early, and SCTP shakes hands within the offer and answer where the other
	// end can (SNAP), which saves two round trips besides.
	engine.SetDTLSRetransmissionInterval(100 * time.Millisecond)
	engine.EnableSctpSnap(true)
	// ICE has proved the other end's address, so DTLS need not spend a round
	// trip on a cookie.
	engine.SetDTLSInsecureSkipHelloVerify(true)
	engine.SetSCTPMaxMessageSize(coop.MaxMessage)
}
