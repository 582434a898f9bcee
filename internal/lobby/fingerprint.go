package lobby

import (
	"fmt"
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
}

func fingerprintOf(spec rules.Spec, c *content.Set) Fingerprint {
	return Fingerprint{
		Protocol: protocol, Game: spec.Name, Version: spec.Version,
		StepRate: spec.StepRate, InputDelay: spec.InputDelay, HashInterval: spec.HashInterval,
		InputSizes: [3]int{spec.Held.MaxSize(), spec.Answer.MaxSize(), spec.Command.MaxSize()},
		Content:    c.Hash(), Netcode: spec.Netcode.Shared(),
	}
}

// differences says in words how the host's fingerprint differs from this one.
func (f Fingerprint) differences(host Fingerprint) string {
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
	note("the input delay", "%d", host.InputDelay, f.InputDelay)
	note("the hash interval", "%d", host.HashInterval, f.HashInterval)
	note("the size of inputs", "%d", host.InputSizes, f.InputSizes)
	note("the content", "%.12s", host.Content, f.Content)
	note("the match's content", "%.12s", host.Match, f.Match)
	return strings.Join(found, "; ")
}
