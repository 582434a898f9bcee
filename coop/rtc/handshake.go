package rtc

import (
	"errors"
	"fmt"
	"log/slog"
	"sync/atomic"
	"unicode/utf8"

	"github.com/pion/webrtc/v4"
)

// A signal is one byte for its kind, and then text: SDP or a candidate line.
type signalKind byte

const (
	signalOffer signalKind = iota + 1
	signalAnswer
	signalCandidate
	// lastSignalKind ends the range that is kept for later releases.
	lastSignalKind = 15

	maxSignal = 8 << 10
	// maxCandidates bounds the addresses that the other end can have us probe.
	maxCandidates = 64
	// maxHostCandidates keeps a machine with many interfaces from using those
	// up before STUN and TURN have answered.
	maxHostCandidates = 40
)

var errBadSignal = errors.New("the other end sent an unreadable signal")

func encodeSignal(kind signalKind, text string) []byte {
	return append([]byte{byte(kind)}, text...)
}

func decodeSignal(data []byte) (signalKind, string, error) {
	if len(data) == 0 || len(data) > maxSignal || data[0] == 0 || data[0] > lastSignalKind || !utf8.Valid(data[1:]) {
		return 0, "", errBadSignal
	}
	return signalKind(data[0]), string(data[1:]), nil
}

// handshake is one offer and one answer, with trickle ICE: a description goes
// out at once and each candidate as it is found, so nothing waits for an ICE
// server.
type handshake struct {
	pc     *webrtc.PeerConnection
	offers bool
	send   func(data []byte)
	log    *slog.Logger

	described  bool     // the other end's description is set
	candidates int      // how many the other end has sent
	early      []string // those that came before the description, when pion refuses them
}

func (h *handshake) begin() error {
	var hosts atomic.Int32
	h.pc.OnICECandidate(func(c *webrtc.ICECandidate) {
		if c != nil && (c.Typ != webrtc.ICECandidateTypeHost || hosts.Add(1) <= maxHostCandidates) {
			h.send(encodeSignal(signalCandidate, c.ToJSON().Candidate))
		}
	})
	if !h.offers {
		return nil
	}
	offer, err := h.pc.CreateOffer(nil)
	if err != nil {
		return fmt.Errorf("making an offer: %w", err)
	}
	return h.describe(signalOffer, offer)
}

// describe sends a description before setting it, which starts the candidates.
func (h *handshake) describe(kind signalKind, local webrtc.SessionDescription) error {
	h.send(encodeSignal(kind, local.SDP))
	if err := h.pc.SetLocalDescription(local); err != nil {
		return fmt.Errorf("setting the local description: %w", err)
	}
	return nil
}

func (h *handshake) receive(data []byte) error {
	kind, text, err := decodeSignal(data)
	if err != nil {
		return err
	}
	switch kind {
	case signalOffer, signalAnswer:
		if h.described || h.offers != (kind == signalAnswer) {
			return errors.New("the other end sent a description out of turn")
		}
		return h.accept(text)
	case signalCandidate:
		if h.candidates++; h.candidates <= maxCandidates {
			h.addCandidate(text)
		}
	}
	return nil
}

func (h *handshake) accept(sdp string) error {
	remote := webrtc.SessionDescription{Type: webrtc.SDPTypeOffer, SDP: sdp}
	if h.offers {
		remote.Type = webrtc.SDPTypeAnswer
	}
	if h.pc.SetRemoteDescription(remote) != nil {
		return errBadSignal // pion's own error may quote the description
	}
	h.described = true
	if !h.offers {
		answer, err := h.pc.CreateAnswer(nil)
		if err != nil {
			return fmt.Errorf("making an answer: %w", err)
		}
		if err := h.describe(signalAnswer, answer); err != nil {
			return err
		}
	}
	for _, candidate := range h.early {
		h.addCandidate(candidate)
	}
	h.early = nil
	return nil
}

// addCandidate skips one that it cannot use: browsers offer kinds that pion
// does not know, and another may work.
func (h *handshake) addCandidate(candidate string) {
	if !h.described {
		h.early = append(h.early, candidate)
		return
	}
	if h.pc.AddICECandidate(webrtc.ICECandidateInit{Candidate: candidate, SDPMLineIndex: new(uint16(0))}) != nil {
		h.log.Debug("skipping an unusable candidate")
	}
}
