package lobby

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/coopkit/coopkit/content"
	"github.com/coopkit/coopkit/rules"
)

// protocol is the version of all that travels on a link.
const protocol = 2

// Fingerprint is what must be equal for two peers to simulate the same run.
type Fingerprint struct {
	Protocol     int    `cbor:"1,keyasint"`
	Game         string `cbor:"2,keyasint"`
	Version      string `cbor:"3,keyasint"`
	StepRate     int    `cbor:"4,keyasint"`
	InputDelay   int    `cbor:"5,keyasint"`
	HashInterval int    `cbor:"6,keyasint"`
	// InputSizes are the largest held input, answer and command.
	InputSizes [3]int        `cbor:"7,keyasint"`
	Content    content.Hash  `cbor:"8,keyasint"`
	Netcode    rules.Netcode `cbor:"9,keyasint,omitempty"`
	// Match is the hash of the content that was loaded for a plan, if the game does that.
	Match content.Hash `cbor:"10,keyasint,omitzero"`
	// DelayRises says that InputDelay is only the least.
	DelayRises bool `cbor:"11,keyasint,omitempty"`
	// Int32 says that the peer's int has 32 bits, and that its game may depend on that.
	Int32 bool `cbor:"20,keyasint,omitempty"`
}

func fingerprintOf(spec rules.Spec, c *content.Set, intSize int) Fingerprint {
	return Fingerprint{
		Protocol: protocol, Game: spec.Name, Version: spec.Version,
		StepRate: spec.StepRate, InputDelay: spec.InputDelay, HashInterval: spec.HashInterval,
		InputSizes: [3]int{spec.Held.MaxSize(), spec.Answer.MaxSize(), spec.Command.MaxSize()},
		Content:    c.Hash(), Netcode: spec.Netcode.Shared(), DelayRises: spec.DelayRises(),
		Int32: intSize == 32 && !spec.AnyIntSize,
	}
}

// differences says in words how the host's fingerprint differs from this game's. Files is from
// the host's [Game.PlanFor].
func (g Game) differences(host Fingerprint, files Sketch) string {
	f := g.Fingerprint
	var found []string
	note := func(what, verb string, theirs, ours any) {
		if theirs != ours {
			found = append(found, fmt.Sprintf("%s is "+verb+" on the host and "+verb+" here", what, theirs, ours))
		}
	}
	note("the protocol", "%d", host.Protocol, f.Protocol)
	note("the game", "%q", host.Game, f.Game)
	note("the version", "%q", host.Version, f.Version)
	note("the netcode", "%v", host.Netcode, f.Netcode)
	note("the step rate", "%d", host.StepRate, f.StepRate)
	note("the input delay", "%s", host.delay(), f.delay())
	note("the hash interval", "%d", host.HashInterval, f.HashInterval)
	note("the size of inputs", "%d", host.InputSizes, f.InputSizes)
	if host.Int32 != f.Int32 {
		found = append(found, intSizes(host, f))
	}
	note("the content", "%.12s", host.Content, f.Content)
	note("the match's content", "%.12s", host.Match, f.Match)
	if host.Content != f.Content {
		found = append(found, files.differences(g.content, "here", "on the host")...)
	} else if host.Match != f.Match {
		found = append(found, files.differences(g.match, "here", "on the host")...)
	}
	return strings.Join(found, "; ")
}

func (f Fingerprint) delay() string {
	if f.DelayRises {
		return fmt.Sprintf("%d or more", f.InputDelay)
	}
	return strconv.Itoa(f.InputDelay)
}

func intSizes(host, guest Fingerprint) string {
	bits := map[bool]int{true: 32, false: 64}
	return fmt.Sprintf("the host runs a %d-bit build and this is a %d-bit one, which this game does not mix", bits[host.Int32], bits[guest.Int32])
}
