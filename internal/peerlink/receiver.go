package peerlink

// worthAcknowledging is what may come before an ack is urgent. A narrow path waits for it.
const worthAcknowledging = SmallPacket / 2

// Receiver takes a [Sender]'s frames, each once and in order.
type Receiver struct {
	next uint32
	// fragments holds what has come of the next frame's body.
	fragments []byte
	// unreported is the cost of what has come since the last ack.
	unreported  int
	urgent, gap bool
}

// Accept takes a frame of [KindMessage], [KindClose] or [KindFragment], and returns
// the next whole frame if this brings it. A lossy path has each acknowledged at once.
func (r *Receiver) Accept(f Frame, lossy bool) (whole Frame, ok bool) {
	r.unreported += HeadSize + len(f.Body) + frameCost
	r.urgent = r.urgent || lossy || f.Kind == KindFragment || r.unreported >= worthAcknowledging
	if f.Number != r.next {
		r.gap = r.gap || f.Number > r.next
		return Frame{}, false
	}
	if f.Kind == KindFragment {
		if !r.join(f.Body) {
			return Frame{}, false
		}
		f.Kind, f.Body = KindMessage, r.fragments
	}
	r.next++
	r.fragments, r.gap = nil, false
	return f, true
}

// join adds a fragment if it is the next, and reports whether the body is whole.
func (r *Receiver) join(fragment []byte) bool {
	offset, total, data := int(le.Uint16(fragment)), int(le.Uint16(fragment[2:])), fragment[4:]
	if offset != len(r.fragments) || offset+len(data) > min(total, MaxFrame-HeadSize) {
		return false
	}
	r.fragments = append(r.fragments, data...)
	return len(r.fragments) == total
}

// Urgent reports whether an ack should go at once.
func (r *Receiver) Urgent() bool { return r.urgent }

// Owes reports whether anything has come since the last ack.
func (r *Receiver) Owes() bool { return r.unreported > 0 }

// Ack returns what the next status says.
func (r *Receiver) Ack() Ack {
	ack := Ack{Next: r.next, Offset: uint16(len(r.fragments)), Gap: r.gap}
	r.unreported = 0
	r.urgent, r.gap = false, false
	return ack
}
