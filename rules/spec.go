package rules

import (
	"cmp"
	"errors"
	"fmt"
	"time"
	"unicode/utf8"
)

// Spec describes a game to the kit. Only Name is required: the zero value of
// each other field is its default, and together they are classic lockstep.
//
// InputDelay and HashInterval count steps, so they last longer as StepRate falls. A
// turn-based game does well with [AdaptiveDelay], a StepRate of 10 and a HashInterval of
// 10.
type Spec struct {
	// Name keeps this game's room codes apart from those of others. At most
	// 64 bytes.
	Name string
	// Version must change whenever the simulation does: players whose versions
	// differ cannot start a run together. At most 64 bytes.
	Version string

	// MinPlayers must be linked before the host can start. Bots count, and
	// offline one is enough. The default is 2, or 1 if MaxPlayers is.
	MinPlayers int
	// MaxPlayers is at most [MaxSlots]. The default is 4, or MinPlayers if
	// that is more.
	MaxPlayers int

	// Netcode is [Classic], the default, or [Resilient], or parts of that.
	Netcode Netcode
	// Grace is how long a lost player can take its slot back, under [Rejoin]. It
	// is from a second to an hour, and by default 2 minutes.
	Grace time.Duration
	// StepRate is in steps a second at the normal pace, at most 240. The default is 60.
	StepRate int
	// InputDelay is the number of steps between sampling an input and using
	// it, at most 120. Left at zero it is 4, and rises for a guest whose link
	// needs more. A classic run that states one keeps to it, and slows down
	// when a round trip does not fit in it. A run with no guest has no delay,
	// and [AdaptiveDelay] only starts from this one.
	InputDelay int
	// HashInterval is the number of steps between comparisons of the state.
	// The default is 60.
	HashInterval int
	// AnyIntSize lets players whose int has 32 bits (386, arm) into a run with
	// those whose int has 64 (amd64, arm64, wasm). Set it once the simulation is
	// known not to depend on the size of int, uint or uintptr, as when a replay
	// has the same hashes on both.
	AnyIntSize bool

	// Held, Answer and Command are the codecs of the game's inputs. Nil means
	// that the game has no input of that kind.
	//
	// Every player's held input and answer must fit one packet, or coop.NewClient refuses the
	// spec: MaxPlayers × (held + answer + 12) is at most 1,050 bytes. Count one byte more for
	// each size over 127, and 51 more with [Rejoin] or [LateJoin].
	Held, Answer, Command AnyCodec
	// Message and LossyMessage are the codecs of what players send each other beside the steps,
	// such as chat and cursors, within [MaxMessage] and [MaxLossyMessage]. Nil means none.
	Message, LossyMessage AnyCodec

	// delayUnstated keeps through Resolve that InputDelay was zero.
	delayUnstated bool
}

// The sizes in bytes of the largest messages that a codec may allow.
const (
	MaxMessage      = 1000
	MaxLossyMessage = 100
)

const defaultDelay = 4

// DelayRises reports whether InputDelay is only the least delay of a classic run, because the game states none.
func (s Spec) DelayRises() bool {
	unstated := s.InputDelay == 0 || s.delayUnstated && s.InputDelay == defaultDelay
	return unstated && !s.Netcode.Has(AdaptiveDelay)
}

const maxSpecText = 64

// Resolve returns the spec with its defaults filled in, or says what is wrong
// with it.
func (s Spec) Resolve() (Spec, error) {
	s.MaxPlayers = cmp.Or(s.MaxPlayers, max(4, min(s.MinPlayers, MaxSlots)))
	s.MinPlayers = cmp.Or(s.MinPlayers, max(1, min(2, s.MaxPlayers)))
	s.Grace = cmp.Or(s.Grace, 2*time.Minute)
	s.StepRate = cmp.Or(s.StepRate, 60)
	s.delayUnstated = s.delayUnstated || s.InputDelay == 0
	s.InputDelay = cmp.Or(s.InputDelay, defaultDelay)
	s.HashInterval = cmp.Or(s.HashInterval, 60)

	var unnamed error
	if s.Name == "" {
		unnamed = errors.New("rules: Spec.Name is empty")
	}
	err := cmp.Or(
		unnamed,
		checkText("Name", s.Name),
		checkText("Version", s.Version),
		checkRange("MaxPlayers", s.MaxPlayers, MaxSlots),
		checkRange("MinPlayers", s.MinPlayers, s.MaxPlayers),
		s.Netcode.check(),
		checkRange("Grace in seconds", int(s.Grace/time.Second), 3600),
		checkRange("StepRate", s.StepRate, 240),
		checkRange("InputDelay", s.InputDelay, 120),
		checkRange("HashInterval", s.HashInterval, 1<<20),
		resolveCodec("Held", &s.Held),
		resolveCodec("Answer", &s.Answer),
		resolveCodec("Command", &s.Command),
		resolveMessage("Message", &s.Message, MaxMessage),
		resolveMessage("LossyMessage", &s.LossyMessage, MaxLossyMessage),
	)
	if err != nil {
		return Spec{}, err
	}
	return s, nil
}

func checkText(field, text string) error {
	if len(text) > maxSpecText || !utf8.ValidString(text) {
		return fmt.Errorf("rules: Spec.%s must be UTF-8 of at most %d bytes", field, maxSpecText)
	}
	return nil
}

func checkRange(field string, value, most int) error {
	if value < 1 || value > most {
		return fmt.Errorf("rules: Spec.%s is %d, and must be from 1 to %d", field, value, most)
	}
	return nil
}

func resolveCodec(field string, codec *AnyCodec) error {
	if *codec == nil {
		*codec = noCodec{field}
	}
	if err := (*codec).usable(); err != nil {
		return fmt.Errorf("rules: Spec.%s: %w", field, err)
	}
	return nil
}

func resolveMessage(field string, codec *AnyCodec, limit int) error {
	err := resolveCodec(field, codec)
	if size := (*codec).MaxSize(); err == nil && size > limit {
		return fmt.Errorf("rules: Spec.%s allows %d bytes, and the limit is %d", field, size, limit)
	}
	return err
}
