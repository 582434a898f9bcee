package signal

// Sizes in bytes.
const (
	// MaxSetup is the size of the largest Setup.Data.
	MaxSetup = 1088
	// MaxFinale is the size of the largest Finale.Data.
	MaxFinale = MaxRelay
)

// Setup is all that a host has set for its runs, which a successor takes over. As a
// message, from the host, it replaces the room's. The server never reads it.
type Setup struct {
	Data []byte `cbor:"1,keyasint,omitempty"`
}

// Ending says how a run ended. As a message, from the host of Term, it asks the server to
// record that. Once a [Roster] has it, no later term may end the run in another way.
type Ending struct {
	// Run rises with each run of the room. Zero is none.
	Run uint32 `cbor:"1,keyasint,omitempty"`
	// ID names the run outside its room, and Digest covers its steps.
	ID     uint64 `cbor:"2,keyasint,omitempty"`
	Digest uint64 `cbor:"3,keyasint,omitempty"`
	Term   uint32 `cbor:"4,keyasint,omitempty"`
}

// Covers reports whether a run is the one that has ended, or one before it. Runs wrap around.
func (e Ending) Covers(run uint32) bool { return e.Run != 0 && int32(e.Run-run) >= 0 }

// Finale is the last steps of a run, for a member who missed them. The host leaves them with
// the server, which never reads them. A member asks with no Data, once on a connection, and
// is answered with none if the server has none.
type Finale struct {
	// Run is that of the room's [Ending].
	Run  uint32 `cbor:"1,keyasint,omitempty"`
	Data []byte `cbor:"2,keyasint,omitempty"`
}

func (m *Setup) check() error  { return checkBytes("setup", &m.Data, MaxSetup) }
func (m *Finale) check() error { return checkBytes("finale", &m.Data, MaxFinale) }
