//go:build !js

package load

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"time"

	"github.com/coder/websocket"
)

const (
	// roomSize is a host and three guests.
	roomSize   = 4
	offerBytes = 1 << 10
)

// filler has SDP's line ends, which JSON must escape, about as often as SDP does.
var filler = strings.Repeat("a=candidate:1 1 udp 2130706431 192.0.2.1 9 typ host\r\n", offerBytes)[:offerBytes]

// protocol is one connection's way to speak to a kind of server.
type protocol interface {
	// offer sends text to another member of the room.
	offer(to *peer, text string) error
	// receive reads a frame. It returns an empty text for any but an offer.
	receive() (from, text string, err error)
	// leave says goodbye.
	leave()
}

// peer is a connection, and the goroutine that reads it.
type peer struct {
	protocol

	id     string
	ws     *websocket.Conn
	offers chan offer
	ended  chan struct{}
	cause  error // set before ended is closed
}

type offer struct{ from, text string }

func newPeer(id string, ws *websocket.Conn, speak protocol) *peer {
	p := &peer{protocol: speak, id: id, ws: ws, offers: make(chan offer, roomSize), ended: make(chan struct{})}
	go func() {
		p.cause = p.read()
		close(p.ended)
		_ = ws.CloseNow() // or a server that stops would wait for it
	}()
	return p
}

func (p *peer) read() error {
	for {
		from, text, err := p.receive()
		if err != nil {
			return err
		}
		if text != "" {
			select {
			case p.offers <- offer{from, text}:
			default:
				return errors.New("more offers came than were sent")
			}
		}
	}
}

func (p *peer) err() error {
	select {
	case <-p.ended:
		return p.cause
	default:
		return nil
	}
}

// room is a host, the first of its peers, and its guests.
type room struct {
	busy  sync.Mutex
	peers []*peer
	sent  int
	// timed, unless nil, takes the time of each offer.
	timed *samples
}

func (t *Target) openRoom(ctx context.Context) (*room, error) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	r, enter := new(room), t.signaldRoom()
	if t.PeerJS {
		enter = t.enterPeerJS
	}
	for range roomSize {
		p, err := enter(ctx)
		if err != nil {
			r.close()
			return nil, fmt.Errorf("opening a room: %w", err)
		}
		r.peers = append(r.peers, p)
	}
	return r, nil
}

// close has the guests leave before their host. It takes a nil room.
func (r *room) close() {
	for r != nil && len(r.peers) > 0 {
		p := r.peers[len(r.peers)-1]
		r.peers = r.peers[:len(r.peers)-1]
		cutOff := time.AfterFunc(patience, func() { _ = p.ws.CloseNow() })
		p.leave()
		<-p.ended
		cutOff.Stop()
		_ = p.ws.CloseNow()
	}
}

// offersPerExchange is an offer from each guest, and the host's answer to each.
const offersPerExchange = 2 * (roomSize - 1)

// exchange has each guest in turn send the host an offer and get one back, so
// that no server can gain by reading or writing several at once.
func (r *room) exchange(ctx context.Context) error {
	r.busy.Lock()
	defer r.busy.Unlock()
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	host := r.peers[0]
	for _, guest := range r.peers[1:] {
		if err := r.pass(ctx, guest, host); err != nil {
			return err
		}
		if err := r.pass(ctx, host, guest); err != nil {
			return err
		}
	}
	return nil
}

// pass checks that an offer arrives whole, in its turn and from its sender.
func (r *room) pass(ctx context.Context, from, to *peer) error {
	r.sent++
	want := offer{from.id, fmt.Sprintf("%08d%s", r.sent, filler[8:])}
	began := time.Now()
	if err := from.offer(to, want.text); err != nil {
		return errors.Join(err, from.err())
	}
	select {
	case got := <-to.offers:
		if got != want {
			return errors.New("an offer arrived changed, twice or from another sender")
		}
		if r.timed != nil {
			r.timed.add(time.Since(began))
		}
		return nil
	case <-to.ended:
		return fmt.Errorf("a connection was lost: %w", to.cause)
	case <-ctx.Done():
		return fmt.Errorf("an offer did not arrive: %w", ctx.Err())
	}
}
