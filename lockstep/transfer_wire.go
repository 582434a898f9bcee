package lockstep

import (
	"encoding/binary"
	"math"
	"time"
)

const (
	transferDone = 1 << iota
	transferSnapshot
	transferAbsences
)

// AppendBinary appends the transfer's wire form. It never fails.
func (t Transfer) AppendBinary(dst []byte) ([]byte, error) {
	var flags byte
	if t.Done {
		flags |= transferDone
	}
	if t.Snapshot != nil {
		flags |= transferSnapshot
	}
	if t.absences != nil {
		flags |= transferAbsences
	}
	dst = appendNumber(appendNumber(appendNumber(appendNumber(append(dst, flags), t.Run), t.Term), t.TermStart), t.From)
	dst = binary.LittleEndian.AppendUint64(dst, t.Digest)
	if t.Snapshot != nil {
		dst = t.Snapshot.appendBody(dst)
	}
	for _, away := range t.absences {
		dst = appendNumber(dst, uint32(min(away.Milliseconds(), math.MaxUint32)))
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
		Run: Serial(r.number()), Term: Term(r.number()), TermStart: r.step(), From: r.step(),
		Digest: uint64(r.hash()), Done: flags&transferDone != 0,
	}
	if flags&transferSnapshot != 0 {
		t.Snapshot = r.snapshot(t.From)
	}
	if flags&transferAbsences != 0 && t.Snapshot != nil {
		for range t.Snapshot.occupants {
			t.absences = append(t.absences, time.Duration(r.number())*time.Millisecond)
		}
	}
	for r.more() {
		record := r.bytes()
		t.Records = append(t.Records, record)
		if len(record) > maxLogged || len(t.Records) > maxRecords {
			r.fail()
		}
	}
	if r.bad {
		return errMalformed
	}
	return nil
}
