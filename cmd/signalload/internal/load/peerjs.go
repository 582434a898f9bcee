//go:build !js

package load

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/coder/websocket"
)

// peerJS speaks to the PeerJS server, the baseline. It has no rooms: any id can
// reach any other.
type peerJS struct {
	ws        *websocket.Conn
	heartbeat *time.Timer
}

var errNoRooms = errors.New("a PeerJS server has no rooms")

// heartbeatEvery matches signald's pings. PeerJS's own client is twice as chatty.
const heartbeatEvery = 10 * time.Second

type peerJSMessage struct {
	Type    string `json:"type"`
	Src     string `json:"src,omitempty"`
	Dst     string `json:"dst,omitempty"`
	Payload struct {
		SDP string `json:"sdp,omitempty"`
		Msg string `json:"msg,omitempty"`
	} `json:"payload,omitzero"`
}

func (t *Target) enterPeerJS(ctx context.Context) (*peer, error) {
	id := rand.Text()
	ws, err := t.route(0).dial(ctx, "/peerjs?key=peerjs&token=t&id="+id)
	if err != nil {
		return nil, err
	}
	p := &peerJS{ws: ws}
	if _, err := p.next(ctx, "OPEN"); err != nil {
		_ = ws.CloseNow()
		return nil, err
	}
	p.heartbeat = time.AfterFunc(time.Hour, p.beat)
	p.heartbeat.Reset(heartbeatEvery) // only now that beat can see the timer
	return newPeer(id, ws, p), nil
}

func (p *peerJS) beat() {
	if p.send(peerJSMessage{Type: "HEARTBEAT"}) == nil {
		p.heartbeat.Reset(heartbeatEvery)
	}
}

func (p *peerJS) send(m peerJSMessage) error {
	frame, err := json.Marshal(m)
	if err != nil {
		return err
	}
	return p.ws.Write(context.Background(), websocket.MessageText, frame)
}

func (p *peerJS) next(ctx context.Context, want string) (m peerJSMessage, err error) {
	_, frame, err := p.ws.Read(ctx)
	if err == nil {
		err = json.Unmarshal(frame, &m)
	}
	if err == nil && m.Type != want {
		err = fmt.Errorf("the server sent %s %q", m.Type, m.Payload.Msg)
	}
	return m, err
}

func (p *peerJS) offer(to *peer, text string) error {
	m := peerJSMessage{Type: "OFFER", Dst: to.id}
	m.Payload.SDP = text
	return p.send(m)
}

func (p *peerJS) receive() (from, text string, err error) {
	m, err := p.next(context.Background(), "OFFER")
	return m.Src, m.Payload.SDP, err
}

func (p *peerJS) leave() {
	p.heartbeat.Stop()
	_ = p.ws.Close(websocket.StatusNormalClosure, "") // closed either way
}
