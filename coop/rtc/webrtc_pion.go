//go:build !js

package rtc

import (
	"context"
	"slices"

	"github.com/pion/webrtc/v4"

	"github.com/coopkit/coopkit/coop"
)

func newICEConfig(r *rooms) (config webrtc.Configuration) {
	if r.RelayedOnly {
		config.ICETransportPolicy = webrtc.ICETransportPolicyRelay
	}
	for _, server := range r.ICEServers {
		ice := webrtc.ICEServer{URLs: slices.Clone(server.URLs), Username: server.Username}
		if server.Credential != "" {
			ice.Credential = server.Credential
		}
		config.ICEServers = append(config.ICEServers, ice)
	}
	return config
}

// pionConnection implements [connection].
type pionConnection struct {
	pc      *webrtc.PeerConnection
	abandon func() // ends name look-ups and dials in progress
}

func newConnection(r *rooms, on connectionHandlers) (connection, error) {
	ctx, abandon := context.WithCancel(context.Background())
	pc, err := newPeerConnection(ctx, r)
	if err != nil {
		abandon()
		return nil, err
	}
	pc.OnConnectionStateChange(func(state webrtc.PeerConnectionState) {
		switch state {
		case webrtc.PeerConnectionStateFailed:
			on.ended(errNoRoute)
		case webrtc.PeerConnectionStateClosed:
			on.ended(errPeerClosed)
		default: // "disconnected" often heals
		}
	})
	pc.OnDataChannel(func(*webrtc.DataChannel) { on.ended(errOwnChannel) })
	pc.OnICECandidate(func(c *webrtc.ICECandidate) {
		if c != nil {
			on.candidate(c.ToJSON().Candidate, c.Typ == webrtc.ICECandidateTypeHost)
		}
	})
	pc.SCTP().Transport().ICETransport().OnSelectedCandidatePairChange(func(pair *webrtc.ICECandidatePair) {
		relayed := func(c *webrtc.ICECandidate) bool { return c != nil && c.Typ == webrtc.ICECandidateTypeRelay }
		if pair != nil {
			on.path(relayed(pair.Local) || relayed(pair.Remote))
		}
	})
	return pionConnection{pc, abandon}, nil
}

func (c pionConnection) addChannel(ch coop.Channel, on channelHandlers) (dataChannel, error) {
	init := webrtc.DataChannelInit{Negotiated: new(true), ID: new(uint16(ch))}
	if ch == coop.Unreliable {
		init.Ordered, init.MaxRetransmits = new(false), new(uint16(unreliableRetransmits))
	}
	dc, err := c.pc.CreateDataChannel(channelLabels[ch], &init)
	if err != nil {
		return nil, err
	}
	dc.OnOpen(on.opened)
	dc.OnMessage(func(m webrtc.DataChannelMessage) { on.message(m.Data) })
	dc.OnClose(on.closed)
	return dc, nil
}

func (c pionConnection) describe(kind signalKind) (string, error) {
	if kind == signalOffer {
		offer, err := c.pc.CreateOffer(nil)
		return offer.SDP, err
	}
	answer, err := c.pc.CreateAnswer(nil)
	return answer.SDP, err
}

func description(kind signalKind, sdp string) webrtc.SessionDescription {
	if kind == signalOffer {
		return webrtc.SessionDescription{Type: webrtc.SDPTypeOffer, SDP: sdp}
	}
	return webrtc.SessionDescription{Type: webrtc.SDPTypeAnswer, SDP: sdp}
}

func (c pionConnection) setLocal(kind signalKind, sdp string) error {
	return c.pc.SetLocalDescription(description(kind, sdp))
}

func (c pionConnection) setRemote(kind signalKind, sdp string) error {
	return c.pc.SetRemoteDescription(description(kind, sdp))
}

func (c pionConnection) addCandidate(line string) error {
	return c.pc.AddICECandidate(webrtc.ICECandidateInit{Candidate: line, SDPMLineIndex: new(uint16(0))})
}

func (c pionConnection) disconnected() bool {
	return c.pc.ConnectionState() == webrtc.PeerConnectionStateDisconnected
}

func (c pionConnection) close() {
	c.abandon()
	_ = c.pc.GracefulClose() // its errors are of things that were closed already
}
