package natsdb

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/nats-io/nats.go"
)

const (
	// requestTimeout is short, since a request to a leader that has died is never answered.
	requestTimeout = 3 * time.Second
	// maxPart is half of the payload that NATS takes by default.
	maxPart = 512 << 10
)

var (
	errAway     = errors.New("NATS is away")
	errNoRecord = errors.New("the log has no such message")
	errLogMoved = errors.New("other nodes keep writing first")
)

// log is the stream. It reads only at the stream's leader, since a replica may lag.
type log struct {
	conn            *nats.Conn
	streams         nats.JetStreamContext
	stream, subject string
	replicas        int
	// found says that the stream has been seen. One that then goes missing is not made anew,
	// which would show every player an empty profile.
	found bool
}

func newLog(conn *nats.Conn, options Options) (*log, error) {
	streams, err := conn.JetStream(nats.MaxWait(requestTimeout))
	return &log{
		conn: conn, streams: streams, replicas: options.Replicas,
		stream: options.Prefix + "_profiles", subject: options.Prefix + ".profiles.log",
	}, err
}

func (l *log) partSize() int { return int(max(1, min(maxPart, l.conn.MaxPayload()/2))) }

// request makes one call of NATS.
func (l *log) request(ctx context.Context, call func(within nats.ContextOpt) error) error {
	if !l.conn.IsConnected() {
		return errAway
	}
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	err := call(nats.Context(ctx))
	refusal, refused := errors.AsType[*nats.APIError](err)
	switch {
	case err == nil:
		return nil
	case errors.Is(err, nats.ErrMsgNotFound):
		return errNoRecord
	case refused && slices.Contains(lostRace, refusal.ErrorCode):
		return errLogMoved
	}
	return fmt.Errorf("the NATS stream %s: %w", l.stream, err)
}

// lostRace has the refusals of an append that came second, with one replica and with several.
var lostRace = []nats.ErrorCode{nats.JSErrCodeStreamWrongLastSequence, nats.JSErrCodeStreamWrongLastSequenceConstant}

func (l *log) find(within nats.ContextOpt) error {
	info, err := l.streams.StreamInfo(l.stream, within)
	switch {
	case errors.Is(err, nats.ErrStreamNotFound):
		_, err = l.streams.AddStream(&nats.StreamConfig{
			Name: l.stream, Subjects: []string{l.subject}, Replicas: l.replicas,
			Storage: nats.FileStorage, Discard: nats.DiscardNew, DenyDelete: true,
		}, within)
	// A lone NATS 2.9 would agree to more replicas, and then drop the stream at its next start.
	case err == nil && info.Config.Replicas < l.replicas && info.Cluster != nil && info.Cluster.Name != "":
		info.Config.Replicas = l.replicas
		_, err = l.streams.UpdateStream(&info.Config, within)
	}
	l.found = err == nil
	return err
}

func (l *log) last(ctx context.Context) (record, error) {
	if !l.found {
		if err := l.request(ctx, l.find); err != nil {
			return record{}, err
		}
	}
	return l.get(ctx, func(within nats.ContextOpt) (*nats.RawStreamMsg, error) {
		return l.streams.GetLastMsg(l.stream, l.subject, within)
	})
}

// read may be called from several goroutines.
func (l *log) read(ctx context.Context, at sequence) (record, error) {
	return l.get(ctx, func(within nats.ContextOpt) (*nats.RawStreamMsg, error) {
		return l.streams.GetMsg(l.stream, uint64(at), within)
	})
}

func (l *log) get(ctx context.Context, get func(nats.ContextOpt) (*nats.RawStreamMsg, error)) (record, error) {
	var message *nats.RawStreamMsg
	err := l.request(ctx, func(within nats.ContextOpt) (err error) {
		message, err = get(within)
		return err
	})
	if err != nil {
		return record{}, err
	}
	return parseRecord(sequence(message.Sequence), message.Data)
}

// append fails with errLogMoved unless the record has come next. Otherwise it sets its sequence.
func (l *log) append(ctx context.Context, r *record) error {
	err := l.request(ctx, func(within nats.ContextOpt) error {
		ack, err := l.streams.Publish(l.subject, r.encode(), nats.ExpectLastSequencePerSubject(uint64(r.after)), within)
		if err == nil {
			r.sequence = sequence(ack.Sequence)
		}
		return err
	})
	if err == nil && r.isVoid() {
		return errLogMoved
	}
	return err
}

// purge drops the records before floor.
func (l *log) purge(ctx context.Context, floor sequence) error {
	return l.request(ctx, func(nats.ContextOpt) error {
		return l.streams.PurgeStream(l.stream, &nats.StreamPurgeRequest{Sequence: uint64(floor)}) // it takes no context
	})
}
