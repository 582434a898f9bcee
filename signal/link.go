package signal

import "slices"

const maxICEURLs = 8

// ICE lends a member the server's STUN and TURN servers for its new links. A
// server that has some sends one after [Welcome], and a fresh one every hour.
// Keep it out of logs.
type ICE struct {
	// URLs are 1 to 8, such as "turn:example.com:3478?transport=udp".
	URLs       []string `cbor:"1,keyasint"`
	Username   string   `cbor:"2,keyasint,omitempty"`
	Credential string   `cbor:"3,keyasint,omitempty"`
}

func (m *ICE) check() error {
	if len(m.URLs) == 0 || len(m.URLs) > maxICEURLs {
		return malformed("it names no ICE server, or too many")
	}
	for _, text := range slices.Concat(m.URLs, []string{m.Username, m.Credential}) {
		if err := checkString("URL, username or credential", text, MaxText); err != nil {
			return err
		}
	}
	return nil
}

// Packet carries a part of a link between the host and a guest whom WebRTC cannot
// connect, if the [Welcome] has Relaying. The server never reads the data. It drops
// packets that are over the sender's rate, or that the addressee does not take in time.
type Packet struct {
	// Peer is as in [Relay].
	Peer MemberID `cbor:"1,keyasint"`
	// Data has 1 to [MaxRelay] bytes.
	Data []byte `cbor:"2,keyasint"`
	// Lasting packets cost their sender a repeat if they are dropped. The others are
	// input, which is stale once newer input waits behind it, and they go first.
	Lasting bool `cbor:"3,keyasint,omitempty"`
}

func (m *Packet) check() error {
	if len(m.Data) == 0 {
		return malformed("it has no data")
	}
	return (&Relay{Peer: m.Peer, Data: m.Data}).check()
}
