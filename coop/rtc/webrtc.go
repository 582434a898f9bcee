package rtc

import "github.com/coopkit/coopkit/coop"

// connection is a PeerConnection: pion's, or the browser's own. Only its link's
// goroutine calls it.
type connection interface {
	// addChannel makes the channel that the other end makes too, which saves a
	// round trip.
	addChannel(ch coop.Channel, on channelHandlers) (dataChannel, error)
	// describe makes an offer or an answer.
	describe(kind signalKind) (sdp string, err error)
	// setLocal starts the search for candidates.
	setLocal(kind signalKind, sdp string) error
	setRemote(kind signalKind, sdp string) error
	addCandidate(line string) error
	// disconnected reports that not even ICE's keep-alives have come for 5 s.
	disconnected() bool
	// close returns once the connection's sockets, goroutines and callbacks are gone.
	close()
}

// dataChannel is safe for any goroutine.
type dataChannel interface {
	Send(data []byte) error
	BufferedAmount() uint64
	Close() error
}

// connectionHandlers must not block: in a browser that would freeze the page.
type connectionHandlers struct {
	candidate func(line string, host bool)
	// path is told whenever the candidates in use change.
	path  func(relayed bool)
	ended func(cause error)
}

// channelHandlers must not block either.
type channelHandlers struct {
	opened, closed func()
	message        func(data []byte)
}

// channelLabels are by [coop.Channel], which is also a channel's ID.
var channelLabels = [2]string{"reliable", "unreliable"}

// unreliableRetransmits is not 0, since with none and any real delay pion sends
// four packets a message and Chromium stalls for seconds under loss.
const unreliableRetransmits = 1
