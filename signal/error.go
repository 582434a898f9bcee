package signal

import (
	"cmp"
	"strconv"
)

// Cause says why a connection ended. A later server may send causes that are not
// listed here.
type Cause string

// The causes that the server sends.
const (
	UnknownCode  Cause = "unknownCode"  // no room of this game has the code
	BadCode      Cause = "badCode"      // no room could have the code
	Full         Cause = "full"         // the room has no place left
	Started      Cause = "started"      // the room is closed to newcomers
	Locked       Cause = "locked"       // the host has shut newcomers out
	UnknownSeat  Cause = "unknownSeat"  // the room has no seat for the token
	Replaced     Cause = "replaced"     // a newer connection holds the seat
	HostLeft     Cause = "hostLeft"     // the room ended with its host's seat
	LeftOut      Cause = "leftOut"      // the host started without this guest
	Removed      Cause = "removed"      // the host took this guest out
	WrongVersion Cause = "wrongVersion" // the server speaks another Version
	BadMessage   Cause = "badMessage"   // a message was unreadable or out of place
	TooSlow      Cause = "tooSlow"      // the client was silent, or stopped reading
	ShuttingDown Cause = "shuttingDown" // the server is stopping
	Unavailable  Cause = "unavailable"  // the server could not open a room or a seat
)

// The causes of a server's guards.
const (
	ServerFull     Cause = "serverFull"     // the server holds all the connections or rooms it may
	AddressFull    Cause = "addressFull"    // so does the client's address
	TooManyGuesses Cause = "tooManyGuesses" // the address has tried too many wrong codes or passwords
	TooFast        Cause = "tooFast"        // the client went on sending above its rate
	WrongOrigin    Cause = "wrongOrigin"    // the server does not serve the client's web page
)

// The causes of a server that asks for a [SignIn].
const (
	SignInRequired    Cause = "signInRequired"    // the client gave no credential
	SignInExpired     Cause = "signInExpired"     // its credential is past its time
	SignInInvalid     Cause = "signInInvalid"     // it is malformed, forged, or of another issuer or audience
	SignInUnavailable Cause = "signInUnavailable" // the server cannot check it just now
)

// The causes that a server's operator gives.
const (
	Banned Cause = "banned" // the player or its address is shut out for a time
	Closed Cause = "closed" // the room has been closed
)

// The causes that the server sends to a Join that may be tried again.
const (
	WrongPassword Cause = "wrongPassword" // the room has another password
	Restoring     Cause = "restoring"     // the server has restarted, and the room is not back yet
)

// The details that a host gives with [LeftOut] or [Removed].
const (
	Kicked        Cause = "kicked"        // the host's player put this guest out
	NotAdmitted   Cause = "notAdmitted"   // the host's admission check refused the guest, or its key
	Stalled       Cause = "stalled"       // the guest held up the run, or stayed away, for too long
	TooFewPlayers Cause = "tooFewPlayers" // too few showed up for a match, or stayed
)

// RoomEnded is the detail of an [UnknownCode] or a [HostLeft] that answers a valid token.
const RoomEnded Cause = "roomEnded"

// Reopened is the detail of a [HostLeft] for a room that its dedicated host has replaced. The code leads to the new one.
const Reopened Cause = "reopened"

// The causes that a client finds by itself.
const (
	Unreachable Cause = "unreachable" // no connection could be made
	Lost        Cause = "lost"        // the connection broke
	NoLink      Cause = "noLink"      // no link to the host could be made
)

var defaultTexts = map[Cause]string{
	UnknownCode:  "no room has that code",
	BadCode:      "a room code is 6 letters and digits, without I, L, O, 0 or 1",
	Full:         "the room is full",
	Started:      "the game has already started",
	Locked:       "the host has locked the room",
	UnknownSeat:  "the room no longer keeps your seat",
	Replaced:     "your seat was taken over from another window or device",
	HostLeft:     "the host left the room",
	LeftOut:      "the game started without you",
	Removed:      "the host removed you from the room",
	WrongVersion: "this game and the server speak different versions of the protocol",
	BadMessage:   "a signalling message was not understood",
	TooSlow:      "the server stopped waiting for this connection",
	ShuttingDown: "the server is shutting down",
	Unavailable:  "the server cannot open a room just now",
	Unreachable:  "the server could not be reached",
	Lost:         "the connection to the server was lost",
	NoLink:       "no link to the host could be made",

	ServerFull:     "the server is full; try again later",
	AddressFull:    "too many players or rooms share your network's address",
	TooManyGuesses: "too many wrong codes or passwords came from your network; try again in a moment",
	TooFast:        "this game sent the server too much for too long",
	WrongOrigin:    "the server does not take players from this web page",

	SignInRequired:    "this server takes only players who have signed in",
	SignInExpired:     "your sign-in has expired",
	SignInInvalid:     "the server does not accept your sign-in",
	SignInUnavailable: "the server cannot check your sign-in just now; try again in a moment",

	Banned: "you are banned from this server",
	Closed: "the server's operator has closed the room",

	WrongPassword: "the room's password is missing or wrong",
	Restoring:     "the server has restarted, and the room has not come back",
}

var detailTexts = map[Cause]string{
	Kicked:        "the host removed this player",
	NotAdmitted:   "the host does not admit this player",
	Stalled:       "the host stopped waiting for this player",
	TooFewPlayers: "too few players showed up for the match",
}

// Error is the server's last message before it closes a connection. The value
// is the [Message] and the pointer is the error.
type Error struct {
	Cause Cause `cbor:"1,keyasint"`
	// Text, if not empty, replaces the cause's own words. It may have been
	// written by the host, so show it as plain text.
	Text string `cbor:"2,keyasint,omitempty"`
	// Detail is [RoomEnded], [Reopened], or that of the host's [Dismiss], which may be any word.
	Detail Cause `cbor:"3,keyasint,omitempty"`
	// Dismissal goes with [UnknownSeat], if a [Dismiss] ended the seat. It is that one's
	// cause, and Text and Detail are its too.
	Dismissal Cause `cbor:"4,keyasint,omitempty"`
}

// Error returns Text, or else plain English for the detail or the cause.
func (e *Error) Error() string {
	if text := cmp.Or(e.Text, detailTexts[e.Detail], defaultTexts[e.Dismissal], defaultTexts[e.Cause]); text != "" {
		return text
	}
	return "the server closed the connection: " + strconv.Quote(string(e.Cause))
}
