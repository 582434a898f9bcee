package signal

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

func (Packet) kind() kind { return kindPacket }

func checkPacket(m *Packet) error {
	if len(m.Data) == 0 {
		return malformed("it has no data")
	}
	return checkRelay(&Relay{Peer: m.Peer, Data: m.Data})
}
