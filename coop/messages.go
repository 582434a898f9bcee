package coop

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/coopkit/coopkit/internal/messaging"
	"github.com/coopkit/coopkit/rules"
	"github.com/coopkit/coopkit/signal"
)

// Audience is whom a message is for.
type Audience struct{ to messaging.Audience }

// ToAll is everybody in the room.
func ToAll() Audience { return Audience{} }

// ToTeam is those of the sender's [rules.Team]. The spectators are a team of their own.
func ToTeam() Audience { return Audience{messaging.Audience{Team: true}} }

// To is one member. The host can read what it relays.
func To(id MemberID) Audience {
	return Audience{messaging.Audience{Member: cmp.Or(id, ^MemberID(0))}} // a bot's zero is nobody, and not everybody
}

// Message is one that a member has sent. It never touches the state, and is in no replay.
//
// A newcomer gets no earlier messages. Those of a player who is blocked by [Ties] are dropped.
// While the room has no host, up to 32 reliable messages and the latest lossy one wait to be sent.
type Message struct {
	// From, Name and Key are the sender's, on the host's word. Show the name as plain text.
	From MemberID
	Name string
	Key  PlayerKey
	To   Audience
	// Data has passed the spec's Message codec, or with Lossy its LossyMessage codec: read it with that.
	// It is another player's, so show any text in it as plain text.
	Data  []byte
	Lossy bool
	// Own says that it is this player's. Slot is the sender's in this player's run, or [rules.NoSlot].
	Own  bool
	Slot rules.Slot
}

func (Message) event() {}

// A player may send MessageRate reliable messages a second, after a burst of MessageBurst.
const (
	MessageRate  = messaging.Rate
	MessageBurst = messaging.Burst
)

var (
	// ErrTooManyMessages is a message past [MessageRate], or while 32 wait for a host.
	ErrTooManyMessages = fmt.Errorf("too many messages: the limit is %d a second after a burst of %d, and %d that wait for a host",
		MessageRate, MessageBurst, messaging.Kept)
	// ErrNoSeat is a message with no room to send it to.
	ErrNoSeat = errors.New("this player is in no room")
)

// Send sends a value for the spec's Message codec: in a lobby, in a run or after it. It reaches each
// of its audience once, and the sender too, in the sender's order and through a rejoin or a migration.
// The error is the codec's, [ErrTooManyMessages] or [ErrNoSeat]; the message was then not taken.
func (c *Client[G]) Send(to Audience, value any) error {
	data, err := c.spec.Message.Append(nil, value)
	if err == nil {
		err = c.postMessage(to, data)
	}
	if err != nil {
		return fmt.Errorf("coop: message: %w", err)
	}
	c.deliver()
	return nil
}

func (c *client) postMessage(to Audience, data []byte) error {
	now, m := c.options.Ticker.Now(), &c.mail
	m.Lock()
	defer m.Unlock()
	switch {
	case m.phase == PhaseIdle || m.phase == PhaseFailing:
		return ErrNoSeat
	case len(m.orders) >= maxOrders || m.unrelayed+m.messages >= messaging.Kept || !m.messageRate.Take(now, MessageBurst):
		return ErrTooManyMessages
	}
	m.messages++
	m.postLocked(func(s *seat) { s.member.Messages.Send(to.to, data) })
	return nil
}

// SendLossy sends a value for the spec's LossyMessage codec, such as a cursor, to the others of an
// audience. Call it as often as the value changes: only the latest goes, 20 times a second at most.
// It may be lost, and never arrives after a later one. The error is the codec's.
func (c *Client[G]) SendLossy(to Audience, value any) error {
	data, err := c.spec.LossyMessage.Append(nil, value)
	if err != nil {
		return fmt.Errorf("coop: lossy message: %w", err)
	}
	c.order(func(s *seat) { s.member.Messages.SendLossy(to.to, data) })
	return nil
}

// hearMessage drops a blocked player's, and one that fails its codec.
func (s *seat) hearMessage(m messaging.Message, lossy bool) {
	codec := s.client.spec.Message
	if lossy {
		codec, m.Key = s.client.spec.LossyMessage, s.member.Player.KeyOf(m.From)
		if sender := s.server.Member(m.From); sender != nil {
			m.Name = sender.Name
		}
	}
	keyUnknown := m.Keyed && m.Key == PlayerKey{}
	if keyUnknown || s.blocks(m.Key) || codec.Validate(m.Data) != nil {
		return
	}
	e := Message{
		From: m.From, Name: signal.CleanName(m.Name), Key: m.Key, To: Audience{m.To}, Data: slices.Clone(m.Data), Lossy: lossy,
		Own: m.From == s.server.Seat.Self, Slot: rules.NoSlot,
	}
	if r := s.member.Run(); r != nil {
		e.Slot = r.SlotOf(m.From)
	}
	s.emit(e)
}

// These bound the unread messages of one sender, and of all, so that none can fill a slow reader's queue.
const maxUnreadEach, maxUnread = 128, 4096

// inbox holds the unread messages.
type inbox []Message

// push makes room at the cost of the sender's own oldest.
func (in *inbox) push(m Message) {
	most := maxUnreadEach
	if m.Lossy {
		most = 1
	}
	oldest, count := 0, 0
	for i := len(*in) - 1; i >= 0; i-- {
		if other := &(*in)[i]; other.From == m.From && other.Lossy == m.Lossy {
			oldest, count = i, count+1
		}
	}
	if count >= most || len(*in) >= maxUnread {
		*in = slices.Delete(*in, oldest, oldest+1)
	}
	*in = append(*in, m)
}
