package bot

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/coopkit/coopkit/coop"
	"github.com/coopkit/coopkit/internal/demo/progress"
	"github.com/coopkit/coopkit/rules"
	"github.com/coopkit/coopkit/signal"
)

// Line is one thing that a bot says. String may hold other players' text.
type Line interface {
	fmt.Stringer
	event() string
}

// JSON returns a line as one object, whose first field is "event".
func JSON(l Line) []byte {
	return append(fmt.Appendf(nil, `{"event":%q,`, l.event()), PlainJSON(l)[1:]...)
}

// PlainJSON returns a plain value as JSON that is safe for a terminal.
func PlainJSON[T any](value T) (out []byte) {
	fields, err := json.Marshal(value)
	if err != nil {
		panic(err) // every field has a JSON form
	}
	for _, r := range string(fields) {
		// JSON allows these as they are, but a terminal would obey them.
		if unicode.In(r, unicode.Cc, unicode.Bidi_Control) {
			out = fmt.Appendf(out, `\u%04x`, r)
		} else {
			out = utf8.AppendRune(out, r)
		}
	}
	return out
}

// Lobby is the room before the run.
type Lobby struct {
	Code     signal.Code   `json:"code"`
	Players  []LobbyPlayer `json:"players"`
	CanStart bool          `json:"canStart"`
}

// LobbyPlayer is one member of the room.
type LobbyPlayer struct {
	Name       string `json:"name"`
	Pick       string `json:"pick"`
	Linked     bool   `json:"linked"`
	Compatible bool   `json:"matches"`
	// Key is empty for a player without a profile.
	Key string `json:"key"`
}

func lobbyLine(e coop.Lobby) Lobby {
	line := Lobby{Code: e.Code, CanStart: e.CanStart}
	for _, p := range e.Players {
		line.Players = append(line.Players, LobbyPlayer{p.Name, p.Pick, p.Linked, p.Compatible, progress.KeyText(p.Key)})
	}
	return line
}

func (l Lobby) String() string {
	var players []string
	for _, p := range l.Players {
		note := cmp.Or(p.Pick, "no pick")
		if !p.Linked {
			note += ", linking"
		} else if !p.Compatible {
			note += ", other content"
		}
		players = append(players, fmt.Sprintf("%s (%s)", p.Name, note))
	}
	return fmt.Sprintf("room %s: %s", l.Code, strings.Join(players, ", "))
}

// Started is the start of the run.
type Started struct {
	Slot int        `json:"slot"`
	Step rules.Step `json:"step"`
}

func (l Started) String() string {
	if l.Slot < 0 {
		return fmt.Sprintf("step %d: watching", l.Step)
	}
	return fmt.Sprintf("step %d: started in slot %d", l.Step, l.Slot)
}

// slotNumber gives a spectator -1.
func slotNumber(slot rules.Slot) int {
	if slot == rules.NoSlot {
		return -1
	}
	return int(slot)
}

// Hash is the run's hash after some steps.
type Hash struct {
	Step rules.Step `json:"step"`
	Hash string     `json:"hash"`
}

func (l Hash) String() string { return fmt.Sprintf("step %d: hash %s", l.Step, l.Hash) }

// Waiting says who holds up the run, and who else is choosing.
type Waiting struct {
	WaitingFor []rules.Slot `json:"waitingFor"`
	Choosing   []rules.Slot `json:"choosing"`
}

func (l Waiting) String() string {
	return fmt.Sprintf("waiting for slots %v; choosing: %v", l.WaitingFor, l.Choosing)
}

// listed keeps an empty list from becoming null.
func listed(slots []rules.Slot) []rules.Slot { return append([]rules.Slot{}, slots...) }

// Left is a player leaving the run.
type Left struct {
	Slot  rules.Slot `json:"slot"`
	Step  rules.Step `json:"step"`
	Name  string     `json:"name"`
	Final bool       `json:"final"`
}

func (l Left) String() string { return fmt.Sprintf("step %d: %s left slot %d", l.Step, l.Name, l.Slot) }

// Failed is the end of a seat that failed.
type Failed struct {
	Reason  coop.Reason  `json:"reason"`
	Message string       `json:"message"`
	Cause   signal.Cause `json:"cause,omitempty"`
	*Desync
	// Err is for the log.
	Err error `json:"-"`
}

func failedLine(f coop.Failed) Failed {
	line := Failed{Reason: f.Reason, Message: f.Message, Cause: f.Cause, Err: f.Err}
	if f.Desync != nil {
		line.Desync = desyncOf(&f.Desync.Report)
	}
	return line
}

func (l Failed) String() string { return fmt.Sprintf("failed (%s): %s", l.Reason, l.Message) }

// Ended is the end of a run whose hashes agreed.
type Ended struct {
	Step    rules.Step `json:"step"`
	Hash    string     `json:"hash"`
	Stats   Stats      `json:"stats"`
	Slot    int        `json:"slot"`
	Name    string     `json:"name"`
	Outcome string     `json:"outcome"`
	// CutOff is for a replay that was never closed.
	CutOff bool `json:"cutOff,omitempty"`
}

func (l Ended) String() string {
	return fmt.Sprintf("%s after %d steps: hash %s (%v)", l.Outcome, l.Step, l.Hash, l.Stats)
}

func (Lobby) event() string   { return "lobby" }
func (Started) event() string { return "started" }
func (Hash) event() string    { return "hash" }
func (Waiting) event() string { return "waiting" }
func (Left) event() string    { return "left" }
func (Failed) event() string  { return "failed" }
func (Ended) event() string   { return "ended" }
