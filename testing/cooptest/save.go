package cooptest

import (
	"bytes"
	"errors"
	"slices"

	"github.com/coopkit/coopkit/coop"
	"github.com/coopkit/coopkit/replay"
)

// Save has a player save its run, for [TableOptions.Resume]. It fails the test if the player cannot.
func (t *Table[G]) Save(p *Player[G]) *replay.Replay {
	t.t.Helper()
	var store lastSave
	p.Save(&store)
	if store == nil {
		t.t.Fatalf("cooptest: player %d cannot save: %v", p.Index, p.saveFault())
	}
	save, err := replay.Read(bytes.NewReader(store))
	if err != nil {
		t.t.Fatalf("cooptest: %v", err)
	}
	return save
}

// lastSave needs no lock, since a client on a test's ticker saves before Save returns.
type lastSave []byte

func (s *lastSave) Put(save []byte) error {
	*s = save
	return nil
}

// saveFault plays the frame that tells why the last save failed.
func (p *Player[G]) saveFault() error {
	p.frame()
	for _, e := range slices.Backward(p.Events) {
		if failed, ok := e.(coop.SaveFailed); ok {
			return failed.Err
		}
	}
	return errors.New("it is in the middle of a call")
}
