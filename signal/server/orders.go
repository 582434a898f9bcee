package server

import (
	"net/netip"
	"slices"
	"time"

	"github.com/coopkit/coopkit/internal/server/room"
	"github.com/coopkit/coopkit/signal"
)

// Order is a standing order of the operator's. Package admin checks, keeps and shares them.
type Order struct {
	Kind OrderKind `json:"kind"`
	// A ban is on a Subject or on an Address, and any other order on a Code.
	Subject signal.Subject `json:"subject,omitempty"`
	Address netip.Prefix   `json:"address,omitzero"`
	Code    signal.Code    `json:"code,omitempty"`
	// HostKey is the [Room.HostKey] that a reservation is for.
	HostKey HostKey `json:"hostKey,omitempty"`
	// Until is zero for an order that never ends.
	Until time.Time `json:"until,omitzero"`
	// Reason is told to those who are banned, or whose room is closed.
	Reason string `json:"reason,omitempty"`
}

// OrderKind tells orders apart.
type OrderKind string

// The kinds of order.
const (
	OrderBan     OrderKind = "ban"     // end a player's seats, and let it in nowhere
	OrderClose   OrderKind = "close"   // end a room, and keep it from coming back
	OrderUnlist  OrderKind = "unlist"  // keep a room off the public list
	OrderReserve OrderKind = "reserve" // give a dedicated host a code, and nobody else
)

// HostKey names a dedicated host. It lasts as long as that host's secret and the server's.
type HostKey string

// Enforce replaces this server's orders, and applies them to its rooms at once. Each holds
// until the next call, whatever its Until.
func (s *Server) Enforce(orders []Order) {
	policy := room.Policy{
		Closed: map[signal.Code]*signal.Error{}, Unlisted: map[signal.Code]bool{}, Banned: map[signal.Subject]*signal.Error{},
		Reserved: map[room.HostKey]signal.Code{}, Holders: map[signal.Code]room.HostKey{},
	}
	banned := bans{subjects: policy.Banned, addresses: map[netip.Prefix]*signal.Error{}}
	for _, o := range orders {
		switch o.Kind {
		case OrderBan:
			o.Address = s.Widen(o.Address)
			banned.add(o)
		case OrderClose:
			policy.Closed[o.Code] = o.refusal(signal.Closed, "")
		case OrderUnlist:
			policy.Unlisted[o.Code] = true
		case OrderReserve:
			policy.Reserved[room.HostKey(o.HostKey)], policy.Holders[o.Code] = o.Code, room.HostKey(o.HostKey)
		}
	}
	s.operate(func(hub *room.Hub, out room.Outbox) {
		s.gate.bans = banned
		hub.Enforce(s.now(), policy, func(id room.ConnID) *signal.Error {
			if len(banned.addresses) == 0 {
				return nil // the rooms know the subjects
			}
			return banned.on(s.callerOf(id))
		}, out)
	})
}

// Widen returns a range as the server counts it: for IPv6, no smaller than [Limits.IPv6Prefix].
func (s *Server) Widen(addresses netip.Prefix) netip.Prefix {
	if addresses.Addr().Is6() {
		addresses = netip.PrefixFrom(addresses.Addr(), min(addresses.Bits(), s.options.Limits.IPv6Prefix))
	}
	return addresses.Masked()
}

func (o Order) refusal(cause signal.Cause, detail string) *signal.Error {
	why := &signal.Error{Cause: cause}
	why.Text = why.Error() + detail
	if o.Reason != "" {
		why.Text += ": " + o.Reason
	}
	return why
}

// bans finds a caller's with one look-up for each length of prefix, however many there are.
type bans struct {
	subjects  map[signal.Subject]*signal.Error
	addresses map[netip.Prefix]*signal.Error
	lengths   []int
}

func (b *bans) add(o Order) {
	var until string
	if !o.Until.IsZero() {
		until = o.Until.UTC().Format(" until 2006-01-02 15:04 UTC")
	}
	why := o.refusal(signal.Banned, until)
	if o.Subject != "" {
		b.subjects[o.Subject] = why
	}
	if !o.Address.IsValid() {
		return
	}
	b.addresses[o.Address] = why
	if bits := o.Address.Bits(); !slices.Contains(b.lengths, bits) {
		b.lengths = append(b.lengths, bits)
	}
}

// on returns what to tell a caller that is banned, or nil.
func (b *bans) on(caller Caller) *signal.Error {
	for _, bits := range b.lengths {
		if why := b.addresses[netip.PrefixFrom(caller.Address.Addr(), bits).Masked()]; why != nil {
			return why
		}
	}
	return b.subjects[caller.Subject]
}
