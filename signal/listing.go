package signal

import "cmp"

// The limits of public rooms.
const (
	// MaxInfo is the size in bytes of the largest Listing.Info.
	MaxInfo = 512
	// PageSize is the most rooms in a Page.
	PageSize = 20
)

// Listing is what a host tells those who browse its game's rooms. As a message,
// from the host, it replaces the room's.
type Listing struct {
	// Public lists the room for as long as it takes newcomers.
	Public bool `cbor:"1,keyasint,omitempty"`
	// Info is the game's own description of the room, such as its title and its
	// map. The server never reads it.
	Info []byte `cbor:"2,keyasint,omitempty"`
	// Attributes are what a [Filter] can ask for.
	Attributes Attributes `cbor:"3,keyasint,omitzero"`
}

// Cursor is a place in the list of public rooms. Zero is its start.
type Cursor uint64

// List asks for a [Page], as a connection's only message. Version, Game and
// GameVersion are those of [Create].
type List struct {
	Version     int    `cbor:"-"`
	Game        string `cbor:"1,keyasint,omitempty"`
	GameVersion string `cbor:"2,keyasint,omitempty"`
	From        Cursor `cbor:"3,keyasint,omitempty"`
	// Ties, unless nil, ask for only the rooms in which the sender may see a friend.
	Ties *Ties `cbor:"4,keyasint,omitempty"`
	// Filter, unless nil, asks for only the rooms that pass it.
	Filter *Filter `cbor:"5,keyasint,omitempty"`
}

// Page is some of a game's public rooms, the most lately listed first. The
// server closes the connection after it.
type Page struct {
	Rooms []PublicRoom `cbor:"1,keyasint,omitempty"`
	// Next is where the next page starts, or zero after the last. Under a filter a page
	// before the last may be short, or empty.
	Next Cursor `cbor:"2,keyasint,omitempty"`
}

// PublicRoom is one line of a [Page]. Host, Info and Attributes are a stranger's words.
type PublicRoom struct {
	Code Code `cbor:"1,keyasint"`
	// Host is the host's name. Show it as plain text.
	Host string `cbor:"2,keyasint,omitempty"`
	Info []byte `cbor:"3,keyasint,omitempty"`
	// Players counts those at the members' machines, but not spectators or bots. MaxPlayers is the
	// lower of the game's limit and the server's, less the spectators' seats.
	Players     uint8 `cbor:"4,keyasint,omitempty"`
	MaxPlayers  uint8 `cbor:"5,keyasint,omitempty"`
	HasPassword bool  `cbor:"6,keyasint,omitempty"`
	// Started says that a newcomer would join a run under way.
	Started bool `cbor:"7,keyasint,omitempty"`
	// Friends are the keys of those who are there, for a [List] with Ties.
	Friends    [][32]byte `cbor:"8,keyasint,omitempty"`
	Attributes Attributes `cbor:"9,keyasint,omitzero"`
}

func (m *Listing) check() error {
	return cmp.Or(checkBytes("room's info", &m.Info, MaxInfo), checkAttributes(&m.Attributes))
}

func (m *List) check() error {
	m.Version = Version
	return cmp.Or(checkString("game name", m.Game, MaxGame), checkString("game version", m.GameVersion, MaxGame), m.Ties.check(), m.Filter.check())
}

func (m *Page) check() error {
	if len(m.Rooms) > PageSize {
		return malformed("it lists too many rooms")
	}
	if len(m.Rooms) == 0 {
		m.Rooms = nil
	}
	for i := range m.Rooms {
		room := &m.Rooms[i]
		if !room.Code.valid() {
			return malformed("it lists a room without a code")
		}
		room.Host = CleanName(room.Host)
		if len(room.Friends) == 0 {
			room.Friends = nil
		}
		if err := cmp.Or(checkBytes("room's info", &room.Info, MaxInfo), checkAttributes(&room.Attributes)); err != nil {
			return err
		}
	}
	return nil
}
