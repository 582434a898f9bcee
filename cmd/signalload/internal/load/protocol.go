//go:build !js

package load

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"

	"github.com/coopkit/coopkit/signal"
)

// protocol carries signald's messages to and from a kind of server. Closing the WebSocket
// ends its calls, which is cheaper than a context for each.
type protocol interface {
	// path is added to the server's URL.
	path() string
	write(ws *websocket.Conn, m signal.Message) error
	// read returns nil for a kind that it does not know.
	read(ws *websocket.Conn) (signal.Message, error)
}

type signald struct{}

func (signald) path() string { return "" }

func (signald) write(ws *websocket.Conn, m signal.Message) error {
	return ws.Write(context.Background(), websocket.MessageBinary, signal.Encode(m))
}

func (signald) read(ws *websocket.Conn) (signal.Message, error) {
	_, frame, err := ws.Read(context.Background())
	if err != nil {
		return nil, err
	}
	m, err := signal.Decode(frame)
	if errors.Is(err, signal.ErrUnknownKind) {
		return nil, nil
	}
	return m, err
}

// heartbeatEvery matches signald's pings. PeerJS's own client is twice as chatty.
const heartbeatEvery = 10 * time.Second

// peerJS speaks to the PeerJS server, the baseline. That has no rooms, and any id can reach
// any other. So a member's id there is a random name for its room, and then its number.
type peerJS struct {
	room string
	self signal.MemberID
}

type peerJSMessage struct {
	Type    string `json:"type"`
	Src     string `json:"src,omitempty"`
	Dst     string `json:"dst,omitempty"`
	Payload struct {
		SDP string `json:"sdp,omitempty"`
		Msg string `json:"msg,omitempty"`
	} `json:"payload,omitzero"`
}

func (p peerJS) id(member signal.MemberID) string { return p.room + strconv.Itoa(int(member)) }

func (p peerJS) path() string { return "/peerjs?key=peerjs&token=t&id=" + p.id(p.self) }

func (p peerJS) write(ws *websocket.Conn, m signal.Message) error {
	var out peerJSMessage
	switch m := m.(type) {
	case signal.Relay:
		out = peerJSMessage{Type: "OFFER", Dst: p.id(m.Peer)}
		out.Payload.SDP = string(m.Data)
	case signal.Pong:
		out.Type = "HEARTBEAT"
	case signal.Leave:
		return ws.Close(websocket.StatusNormalClosure, "")
	default:
		return nil
	}
	return wsjson.Write(context.Background(), ws, out)
}

func (p peerJS) read(ws *websocket.Conn) (signal.Message, error) {
	var m peerJSMessage
	if err := wsjson.Read(context.Background(), ws, &m); err != nil {
		return nil, err
	}
	switch m.Type {
	case "OPEN":
		return signal.Welcome{Self: p.self}, nil
	case "OFFER":
		from, _ := strconv.Atoi(strings.TrimPrefix(m.Src, p.room)) // a stranger is member 0
		return signal.Relay{Peer: signal.MemberID(from), Data: []byte(m.Payload.SDP)}, nil
	}
	return nil, fmt.Errorf("the server sent %s %q", m.Type, m.Payload.Msg)
}
