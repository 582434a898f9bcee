package lockstep

import (
	"encoding/binary"

	"github.com/coopkit/coopkit/rules"
)

const (
	transferDone = 1 << iota
	transferSnapshot
)

func appendFlag(dst []byte, flag bool) []byte {
	if flag {
		return append(dst, 1)
	}
	return append(dst, 0)
}

// AppendBinary appends the transfer's wire form. It never fails.
func (t Transfer) AppendBinary(dst []byte) ([]byte, error) {
	var flags byte
	if t.Done {
		flags |= transferDone
	}
	if t.Snapshot != nil {
		flags |= transferSnapshot
	}
	dst = appendNumber(appendNumber(appendNumber(appendNumber(append(dst, flags), t.Run), t.Term), t.TermStart), t.From)
	dst = binary.LittleEndian.AppendUint64(dst, t.Digest)
	if s := t.Snapshot; s != nil {
		dst = binary.LittleEndian.AppendUint64(appendBytes(dst, s.State), uint64(s.StateHash))
		dst = binary.LittleEndian.AppendUint64(appendNumber(dst, s.chain.Step), uint64(s.chain.Hash))
		dst = append(appendBytes(dst, s.seat), byte(len(s.occupants)))
		for i := range s.occupants {
			o := &s.occupants[i]
			dst = append(appendFlag(appendSeat(dst, o.Seat), o.Bot), byte(o.Standing), byte(o.sample.presence))
			dst = appendNumber(appendNumber(appendNumber(appendNumber(dst, o.LeftAt), o.Presses), o.Commands), uint32(o.Replaced))
			dst = appendSample(dst, &o.sample, &sample{})
		}
	}
	for _, record := range t.Records {
		dst = appendBytes(dst, record)
	}
	return dst, nil
}

// maxRecords is more steps than any peer keeps.
const maxRecords = 1 << 18

// UnmarshalBinary reads a transfer from an untrusted peer. The state and the
// records stay parts of data.
func (t *Transfer) UnmarshalBinary(data []byte) error {
	r := reader{data: data}
	flags := r.byte()
	*t = Transfer{
		Run: RunID(r.number()), Term: Term(r.number()), TermStart: r.step(), From: r.step(),
		Digest: uint64(r.hash()), Done: flags&transferDone != 0,
	}
	if flags&transferSnapshot != 0 {
		t.Snapshot = r.snapshot()
	}
	for r.more() {
		record := r.bytes()
		if t.Records = append(t.Records, record); len(record) > maxRecord || len(t.Records) > maxRecords {
			r.fail()
		}
	}
	if r.bad {
		return errMalformed
	}
	return nil
}

func (r *reader) snapshot() *Snapshot {
	s := &Snapshot{State: r.bytes(), StateHash: r.hash(), chain: r.checkpoint(), seat: owned(r.bytes())}
	count := r.byte()
	if count > rules.MaxSlots || len(s.seat) > maxSeat {
		r.fail()
		return s
	}
	s.occupants = make([]occupant, count)
	for i := range s.occupants {
		o := &s.occupants[i]
		o.Seat = r.seat()
		o.Bot, o.Standing, o.sample.presence = r.byte() != 0, Standing(r.byte()), presence(r.byte())
		o.LeftAt, o.Presses, o.Commands, o.Replaced = r.step(), actionID(r.number()), actionID(r.number()), int(r.number()&(1<<31-1))
		r.sample(&o.sample, false)
		o.sample.held, o.sample.answer = owned(o.sample.held), owned(o.sample.answer)
		if o.Standing > Gone || o.sample.presence > missing || len(o.Name)+len(o.Pick)+len(o.Loadout) > maxSeat {
			r.fail()
		}
	}
	return s
}
