package rtc

import (
	"errors"
	"net/netip"
	"slices"
	"strings"
)

// The places of a candidate line's fields (RFC 8839, section 5.1).
const (
	fieldFoundation = 0
	fieldAddress    = 4
	fieldPort       = 5
	fieldType       = 7
)

// hiddenConnection is that of a player with [Options.RelayedOnly]. WebRTC's relay
// policy keeps its packets on TURN, and this keeps its address out of all else.
// Its description needs no care, since that is made before any candidate.
type hiddenConnection struct{ connection }

func newHiddenConnection(r *rooms, on connectionHandlers) (connection, error) {
	found := on.candidate
	on.candidate = func(line string, _ bool) {
		if line, relayed := scrubCandidate(line); relayed {
			found(line, false)
		}
	}
	c, err := newConnection(r, on)
	return hiddenConnection{c}, err
}

// scrubCandidate keeps only what the other end needs of a relay's line. pion gives
// the player's own address as the related one, and a foundation may be a short hash
// of it.
func scrubCandidate(line string) (scrubbed string, relayed bool) {
	fields := strings.Fields(line)
	if len(fields) <= fieldType || fields[fieldType] != "relay" {
		return "", false
	}
	fields[fieldFoundation] = "candidate:" + fields[fieldPort]
	return strings.Join(fields[:fieldType+1], " ") + " raddr 0.0.0.0 rport 0", true
}

// addCandidate refuses a host name, whose look-up would be seen by whoever chose it.
func (c hiddenConnection) addCandidate(line string) error {
	if fields := strings.Fields(line); len(fields) > fieldAddress {
		if _, err := netip.ParseAddr(fields[fieldAddress]); err == nil {
			return c.connection.addCandidate(strings.Join(fields, " "))
		}
	}
	return errors.New("the candidate has no IP address")
}

// setRemote leaves out candidates within the description, which the kit never sends.
func (c hiddenConnection) setRemote(kind signalKind, sdp string) error {
	lines := strings.FieldsFunc(sdp, func(r rune) bool { return r == '\r' || r == '\n' })
	lines = slices.DeleteFunc(lines, func(line string) bool { return strings.Contains(strings.ToLower(line), "candidate:") })
	return c.connection.setRemote(kind, strings.Join(lines, "\r\n")+"\r\n")
}
