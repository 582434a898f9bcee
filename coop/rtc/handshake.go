package rtc

import (
	"errors"
	"fmt"
	"sync/atomic"
	"unicode/utf8"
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
	hasKind := len(data) > 0 && data[0] != 0 && data[0] <= lastSignalKind
	if !hasKind || len(data) > maxSignal || !utf8.Valid(data[1:]) {
		return 0, "", errBadSignal
	}
	return signalKind(data[0]), string(data[1:]), nil
}

// handshake is one offer and one answer, with trickle ICE: a description goes
// out at once and each candidate as it is found, so nothing waits for an ICE
// server.
type handshake struct {
	connection connection
	offers     bool
	send       func(data []byte)
	log        Logger

	described  bool     // the other end's description is set
	candidates int      // how many the other end has sent
	early      []string // those that came before the description, when pion refuses them
}

// sendCandidates returns the handler of a connection's own candidates.
func sendCandidates(send func(data []byte)) func(line string, host bool) {
	var hosts atomic.Int32
	return func(line string, host bool) {
		if !host || hosts.Add(1) <= maxHostCandidates {
			send(encodeSignal(signalCandidate, line))
		}
	}
}

func (h *handshake) begin() error {
	if !h.offers {
		return nil
	}
	return h.describe(signalOffer)
}

// describe sends a description before setting it, which starts the candidates.
func (h *handshake) describe(kind signalKind) error {
	sdp, err := h.connection.describe(kind)
	if err != nil {
		return fmt.Errorf("making the local description: %w", err)
	}
	h.send(encodeSignal(kind, sdp))
	if err := h.connection.setLocal(kind, sdp); err != nil {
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
		return h.accept(kind, text)
	case signalCandidate:
		h.candidates++
		if h.candidates <= maxCandidates {
			h.addCandidate(text)
		}
	}
	return nil
}

func (h *handshake) accept(kind signalKind, sdp string) error {
	if h.connection.setRemote(kind, sdp) != nil {
		return errBadSignal // the error itself may quote the description
	}
	h.described = true
	if !h.offers {
		if err := h.describe(signalAnswer); err != nil {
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
	if h.connection.addCandidate(candidate) != nil {
		h.log.Debug("skipping an unusable candidate")
	}
}
