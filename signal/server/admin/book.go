package admin

import (
	"cmp"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"net/netip"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/coopkit/coopkit/internal/server/record"
	"github.com/coopkit/coopkit/internal/server/room"
	"github.com/coopkit/coopkit/signal"
	"github.com/coopkit/coopkit/signal/server"
)

const (
	bookFormat = 1
	// maxBookBytes is within NATS's default limit on a message. It holds about 9,000 bans with no reason.
	maxBookBytes = 900 << 10
	// maxReason leaves room for the words before it, in the text of an error.
	maxReason = 180
)

// edition is when a book was last changed, in microseconds since 1970. Of two, the later holds.
type edition int64

// book is all the orders, as they are stored.
type book struct {
	Format int `json:"format"`
	// First is the edition that it began with. Books that differ in it were kept apart, and neither replaces the other.
	First   edition        `json:"first"`
	Edition edition        `json:"edition"`
	Orders  []server.Order `json:"orders"`
}

func (b book) encode() ([]byte, error) {
	b.Format = bookFormat
	data, err := json.Marshal(b)
	if len(data) > maxBookBytes {
		return nil, invalid("the orders would take over %d KiB; lift some, or ban a range in place of its addresses", maxBookBytes>>10)
	}
	return data, err
}

func decodeBook(data []byte) (b book, err error) {
	if len(data) > maxBookBytes {
		return book{}, fmt.Errorf("it is over %d KiB", maxBookBytes>>10)
	}
	if err := json.Unmarshal(data, &b); err != nil {
		return book{}, err
	}
	if b.Format != bookFormat {
		return book{}, fmt.Errorf("it has format %d, and this release reads format %d", b.Format, bookFormat)
	}
	return b, nil
}

// at returns a copy with only the orders that are in force.
func (b book) at(now time.Time) book {
	b.Orders = slices.DeleteFunc(slices.Clone(b.Orders), func(o server.Order) bool { return !o.Until.IsZero() && !now.Before(o.Until) })
	return b
}

// revised returns a copy to change, with a later edition.
func (b book) revised(now time.Time) book {
	b = b.at(now)
	b.Edition = max(b.Edition+1, edition(now.UnixMicro()))
	b.First = cmp.Or(b.First, b.Edition)
	return b
}

// adopt adds another book's orders, but for those that clash with its own.
func (b *book) adopt(other *book) {
	own := b.Orders
	for _, order := range other.Orders {
		if !slices.ContainsFunc(own, func(old server.Order) bool { return replaces(order, old) }) {
			b.Orders = append(b.Orders, order)
		}
	}
}

// replaces holds for an order on the same target, and for a dedicated host's next reservation.
func replaces(order, old server.Order) bool {
	return sameTarget(old, order) || order.HostKey != "" && old.HostKey == order.HostKey
}

func sameTarget(a, b server.Order) bool {
	return a.Kind == b.Kind && a.Subject == b.Subject && a.Address == b.Address && a.Code == b.Code
}

func (b *book) put(order server.Order) error {
	if slices.ContainsFunc(b.Orders, func(old server.Order) bool { return sameTarget(old, order) && old.HostKey != order.HostKey }) {
		return invalid("the code %s is reserved for another host; lift that first", order.Code)
	}
	b.Orders = slices.DeleteFunc(b.Orders, func(old server.Order) bool { return replaces(order, old) })
	b.Orders = append(b.Orders, order)
	return nil
}

func (b *book) lift(target server.Order) (lifted []server.Order, err error) {
	b.Orders = slices.DeleteFunc(b.Orders, func(old server.Order) bool {
		wanted := target
		wanted.Kind = cmp.Or(target.Kind, old.Kind)
		if sameTarget(old, wanted) {
			lifted = append(lifted, old)
		}
		return sameTarget(old, wanted)
	})
	if lifted == nil {
		return nil, fmt.Errorf("%w: no such order is in force", ErrNotFound)
	}
	if len(lifted) > 1 { // to open a room again must not cost it its reserved code
		return nil, invalid("the code has several orders, so give the kind of the one to lift")
	}
	return lifted, nil
}

// checkOrder gives an order its one spelling.
func checkOrder(o *server.Order, now time.Time) error {
	if err := cmp.Or(checkTarget(o), checkText("a reason", o.Reason, 0, maxReason)); err != nil {
		return err
	}
	o.HostKey = server.HostKey(strings.ToLower(strings.TrimSpace(string(o.HostKey))))
	_, keyErr := hex.DecodeString(string(o.HostKey))
	reserves := o.Kind == server.OrderReserve
	switch {
	case !slices.Contains([]server.OrderKind{server.OrderBan, server.OrderClose, server.OrderUnlist, server.OrderReserve}, o.Kind):
		return invalid("an order's kind is ban, close, unlist or reserve, not %q", o.Kind)
	case (o.Kind == server.OrderBan) != (o.Code == ""):
		return invalid("a ban is on a subject or an address, and any other order on a code")
	case reserves && (keyErr != nil || len(o.HostKey) != room.HostKeyLength):
		return invalid("a host key is %d hexadecimal digits, as the list of rooms shows it", room.HostKeyLength)
	case !reserves && o.HostKey != "":
		return invalid("only a reservation has a host key")
	case o.Until.IsZero():
		return nil
	case !o.Until.After(now):
		return invalid("the order would have ended already")
	}
	if least := now.Add(record.Life); o.Kind == server.OrderClose && o.Until.Before(least) {
		o.Until = least // until then a member's record could bring the room back
	}
	o.Until = o.Until.UTC()
	return nil
}

func checkTarget(o *server.Order) error {
	targets := 0
	for _, given := range []bool{o.Subject != "", o.Address.IsValid(), o.Code != ""} {
		if given {
			targets++
		}
	}
	if targets != 1 {
		return invalid("an order is on one subject, one address or one code")
	}
	if err := o.Subject.Check(); o.Subject != "" && err != nil {
		return invalid("%v", err)
	}
	const mappedBits = 96
	if a := o.Address; a.Addr().Is4In6() && a.Bits() >= mappedBits {
		o.Address = netip.PrefixFrom(a.Addr().Unmap(), a.Bits()-mappedBits)
	}
	o.Address = o.Address.Masked()
	return parseOptionalCode(&o.Code)
}

func parseOptionalCode(code *signal.Code) error {
	if *code == "" {
		return nil
	}
	parsed, err := signal.ParseCode(string(*code))
	if err != nil {
		return invalid("%q is no room code: one has 6 letters and digits, and no I, L, O, 0 or 1", *code)
	}
	*code = parsed
	return nil
}

func checkText(what, text string, least, most int) error {
	if len(strings.TrimSpace(text)) < least || len(text) > most || !utf8.ValidString(text) || strings.ContainsFunc(text, unicode.IsControl) {
		return invalid("%s is one line of %d to %d bytes of UTF-8", what, least, most)
	}
	return nil
}
