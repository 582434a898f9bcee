package kv

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"io"

	"github.com/coopkit/coopkit/coop/profile"
	"github.com/coopkit/coopkit/coop/profile/internal/wire"
)

const (
	backupMagic  = "coopkit profiles backup\n"
	backupFormat = 1
	// backupSlack is for the rows that no quota counts.
	backupSlack = 1 << 20
)

var errNoQuota = errors.New("only a store with a quota has backups: a player's own profile has exports")

// Backup writes every row of a store with a [Quota], as of one instant. It copies them to
// memory first, so that a slow w holds up no other call.
func (s *Store) Backup(ctx context.Context, w io.Writer) error {
	if s.quota == nil {
		return errNoQuota
	}
	var data []byte
	err := s.transact(ctx, false, func(r *rows) error {
		size := r.usage()
		data = make([]byte, 0, size+size/8+backupSlack)
		data = binary.AppendUvarint(append(data, backupMagic...), backupFormat)
		r.scan("", func(key string, value []byte) { data = wire.Bytes(wire.Text(data, key), value) })
		return nil
	})
	if err != nil {
		return err
	}
	sum := sha256.Sum256(data)
	_, err = w.Write(append(data, sum[:]...))
	return err
}

// Restore puts a backup in a store with a [Quota], all or none. It checks all of the backup
// first. If the store has any row the error is [profile.ErrOccupied], unless replace is set.
// Every lease ends, so that open profiles load again.
func (s *Store) Restore(ctx context.Context, backup io.Reader, replace bool) error {
	if s.quota == nil {
		return errNoQuota
	}
	most := 2*s.quota.Total + backupSlack
	data, err := io.ReadAll(io.LimitReader(backup, most+1))
	if err != nil {
		return err
	}
	if int64(len(data)) > most {
		return fmt.Errorf("%w: the backup is far larger than the %d bytes that the store may hold", ErrNoRoom, s.quota.Total)
	}
	restored, err := parseBackup(data)
	if err != nil {
		return err
	}
	// This goes around transact, so that it can replace rows that are damaged.
	return s.db.Transact(ctx, true, func(tx Tx) error {
		r := &rows{tx: tx, written: map[string][]byte{}}
		err := tx.Scan(nil, func(key, _ []byte) error {
			switch {
			case string(key) == secretKey:
				return errPlayersOwn
			case !replace:
				return fmt.Errorf("%w, and only a restore that replaces every profile can go on", profile.ErrOccupied)
			}
			r.put(string(key), nil)
			return nil
		})
		if err != nil {
			return err
		}
		for key, value := range restored {
			r.put(key, value)
		}
		return r.flush()
	})
}

// parseBackup returns the rows of a backup that is whole, with no lease held.
func parseBackup(data []byte) (map[string][]byte, error) {
	end := len(data) - sha256.Size
	switch {
	case !bytes.HasPrefix(data, []byte(backupMagic)):
		return nil, fmt.Errorf("%w: it does not begin as a backup does", profile.ErrDamaged)
	case end < len(backupMagic) || sha256.Sum256(data[:end]) != [sha256.Size]byte(data[end:]):
		return nil, fmt.Errorf("%w: the backup was cut short or changed", profile.ErrDamaged)
	}
	in := wire.Reader{Rest: data[len(backupMagic):end]}
	format := in.Uint()
	if format > backupFormat {
		return nil, fmt.Errorf("%w: the backup has format %d, and this build reads %d", profile.ErrNewer, format, backupFormat)
	}
	r := &rows{written: map[string][]byte{}}
	for len(in.Rest) > 0 {
		key, value := in.Text(), in.Bytes()
		if key == "" || len(value) == 0 {
			in.Fail()
		}
		r.written[key] = value
	}
	complete := r.written[formatKey] != nil && r.written[usageKey] != nil
	if in.Failed || format == 0 || len(r.written) > 0 && !complete {
		return nil, fmt.Errorf("%w: the backup is not laid out as format %d", profile.ErrDamaged, backupFormat)
	}
	if complete {
		r.checkFormat()
		r.usage()
	}
	for key := range r.written {
		if player, _ := payer(key); key == keyOf(player, leaseRow, "") {
			r.putLease(profile.Lease{Player: player, Fence: r.lease(player).Fence})
		}
	}
	return r.written, r.err
}
