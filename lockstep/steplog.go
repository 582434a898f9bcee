package lockstep

import "github.com/coopkit/coopkit/rules"

// stepLog holds the records of recent confirmed steps.
type stepLog struct {
	ring[rules.Step, loggedStep]
	// digest covers every record so far. Two peers with one digest at a step
	// have had the same run up to it, whichever hosts they followed.
	digest uint64
}

type loggedStep struct {
	record []byte
	// digest covers the records before this one.
	digest uint64
	// referring is nil unless this peer merged the step, and it has payloads.
	referring []byte
}

// inPacket returns the record as the host sends it.
func (s *loggedStep) inPacket() []byte {
	if s.referring != nil {
		return s.referring
	}
	return s.record
}

// usualRecord is room enough for nearly every record, so that a log which has
// gone round once allocates no more.
const usualRecord = 64

// add appends a copy of a record.
func (l *stepLog) add(record []byte) {
	step := l.push()
	if step.record == nil || cap(step.record) > 2*maxRecord {
		step.record = make([]byte, 0, usualRecord)
	}
	*step = loggedStep{record: append(step.record[:0], record...), digest: l.digest}
	const fnvPrime = 1099511628211
	for _, b := range record {
		l.digest = (l.digest ^ uint64(b)) * fnvPrime
	}
	l.digest = (l.digest ^ 0x100) * fnvPrime
}

// digestAt returns the digest of the records before a step, if it is still known.
func (l *stepLog) digestAt(step rules.Step) (digest uint64, known bool) {
	switch {
	case step == l.next:
		return l.digest, true
	case step < l.first || step > l.next:
		return 0, false
	}
	return l.at(step).digest, true
}

// exceeds reports whether the records of some steps take more than so many bytes.
func (l *stepLog) exceeds(from, to rules.Step, size int) bool {
	for ; from < to && size >= 0; from++ {
		size -= sized(len(l.at(from).inPacket())) - 1
	}
	return size < 0
}

// trimLog forgets the steps before needed, but for those that another peer may
// yet ask for.
func (s *core) trimLog(needed rules.Step) {
	s.log.dropBefore(min(needed, s.simulated-min(s.simulated, s.timing.history)))
}
