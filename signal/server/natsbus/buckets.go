package natsbus

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/coopkit/coopkit/internal/server/cluster"
)

var (
	errAway  = errors.New("NATS is away")
	errAlone = errors.New("a NATS server that is in no cluster keeps only 1 replica")
)

// checkBuckets fails only for what waiting will not mend.
func (w *wire) checkBuckets(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, 5*time.Second)
	defer cancel()
	_, err := w.bucket(ctx, cluster.Leases)
	if errors.Is(err, jetstream.ErrJetStreamNotEnabled) || errors.Is(err, nats.ErrNoResponders) {
		return fmt.Errorf("NATS has no JetStream, so start nats-server with -js: %w", err)
	}
	if errors.Is(err, errAlone) {
		return err
	}
	// A cluster of NATS servers that is starting has no leader yet, or too few peers.
	const noLeader, noPeers jetstream.ErrorCode = 10008, 10005
	if refusal, ok := errors.AsType[*jetstream.APIError](err); ok && refusal.ErrorCode != noLeader && refusal.ErrorCode != noPeers {
		return err
	}
	return nil
}

func (w *wire) bucket(ctx context.Context, name cluster.Bucket) (jetstream.KeyValue, error) {
	if name == cluster.Orders { // seldom written, and never by a cluster that has no operator
		return w.open(ctx, w.configOf(name))
	}
	if known := w.buckets.Load(); known != nil {
		return (*known)[name], nil
	}
	select {
	case w.opening <- struct{}{}:
		defer func() { <-w.opening }()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	if known := w.buckets.Load(); known != nil {
		return (*known)[name], nil
	}
	buckets := map[cluster.Bucket]jetstream.KeyValue{}
	for _, b := range []cluster.Bucket{cluster.Claims, cluster.Leases} {
		config := w.configOf(b)
		var err error
		if buckets[b], err = w.open(ctx, config); err != nil {
			return nil, fmt.Errorf("opening the NATS bucket %s: %w", config.Bucket, err)
		}
	}
	w.buckets.Store(&buckets)
	return buckets[name], nil
}

func (w *wire) configOf(b cluster.Bucket) jetstream.KeyValueConfig {
	return jetstream.KeyValueConfig{Bucket: w.options.Prefix + "_" + string(b), TTL: b.Life(), Replicas: w.options.Replicas}
}

func (w *wire) open(ctx context.Context, config jetstream.KeyValueConfig) (jetstream.KeyValue, error) {
	stream, err := w.streams.Stream(ctx, "KV_"+config.Bucket)
	switch {
	case errors.Is(err, jetstream.ErrStreamNotFound):
		if kv, err := w.streams.CreateKeyValue(ctx, config); !errors.Is(err, jetstream.ErrBucketExists) {
			return kv, err
		}
	case err != nil:
		return nil, err
	case stream.CachedInfo().Config.Replicas < config.Replicas:
		// NATS 2.9 would agree to it, and then drop the bucket at its next start.
		if group := stream.CachedInfo().Cluster; group == nil || group.Name == "" {
			return nil, errAlone
		}
		return w.streams.UpdateKeyValue(ctx, config)
	}
	return w.streams.KeyValue(ctx, config.Bucket)
}

func (w *wire) Do(ctx context.Context, r *cluster.Request) (e cluster.Entry, err error) {
	if !w.conn.IsConnected() {
		return e, errAway
	}
	if r.Bucket == cluster.Orders && r.Value == nil {
		return w.readOrders(ctx, r.Key)
	}
	kv, err := w.bucket(ctx, r.Bucket)
	if err != nil {
		return e, err
	}
	var revision uint64
	switch {
	case r.Value == nil:
		e.Value, revision, err = w.readAtLeader(ctx, kv.Bucket(), r.Key)
	case r.Revision == cluster.AnyRevision:
		revision, err = kv.Put(ctx, r.Key, r.Value)
	case r.Revision == 0:
		revision, err = kv.Create(ctx, r.Key, r.Value)
	default:
		revision, err = kv.Update(ctx, r.Key, r.Value, uint64(r.Revision))
	}
	e.Revision = cluster.Revision(revision)
	switch {
	case err == nil:
		return e, nil
	case errors.Is(err, jetstream.ErrKeyExists) || errors.Is(err, jetstream.ErrKeyRevisionMismatch):
		return e, cluster.ErrConflict
	}
	w.buckets.Store(nil)
	return e, fmt.Errorf("the NATS bucket %s: %w", kv.Bucket(), err)
}

// readOrders finds no entry where there is no bucket yet.
func (w *wire) readOrders(ctx context.Context, key string) (cluster.Entry, error) {
	value, revision, err := w.readAtLeader(ctx, w.configOf(cluster.Orders).Bucket, key)
	if errors.Is(err, nats.ErrStreamNotFound) {
		err = nil
	}
	return cluster.Entry{Value: value, Revision: cluster.Revision(revision)}, err
}

// readAtLeader returns revision zero for a missing key. A bucket's own Get lets any replica
// answer, also one that lags.
func (w *wire) readAtLeader(ctx context.Context, bucket, key string) (value []byte, revision uint64, err error) {
	last, err := w.leaders.GetLastMsg("KV_"+bucket, "$KV."+bucket+"."+key, nats.Context(ctx))
	switch {
	case errors.Is(err, nats.ErrMsgNotFound):
		return nil, 0, nil
	case err != nil:
		return nil, 0, err
	case len(last.Data) == 0: // the marker of a key that was deleted by hand
		return nil, 0, nil
	}
	return last.Data, last.Sequence, nil
}
