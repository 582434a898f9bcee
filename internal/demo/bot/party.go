package bot

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/coopkit/coopkit/coop"
)

// Party has a host and the guests that it waits for play one run, and returns
// their last lines in slot order. It says the host's lines, and of the guests'
// only the last, one at a time. The first bot to fail stops the rest, unless by a
// desync, which each reports itself.
func Party(ctx context.Context, host Config, guests coop.Rooms) ([]Ended, error) {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	host.awaitPicks = true
	p := &party{ctx: ctx, stop: stop, host: host, guests: guests}
	p.play(host, p.hearHost)
	p.bots.Wait()
	if err := cmp.Or(context.Cause(ctx), p.desynced); err != nil {
		return nil, err
	}
	slices.SortFunc(p.ends, func(a, b Ended) int { return a.Slot - b.Slot })
	for _, end := range p.ends {
		if end.Hash != p.ends[0].Hash {
			return nil, fmt.Errorf("slot %d ended on hash %s, and the host on %s", end.Slot, end.Hash, p.ends[0].Hash)
		}
	}
	return p.ends, nil
}

type party struct {
	ctx    context.Context
	stop   context.CancelCauseFunc
	host   Config
	guests coop.Rooms
	bots   sync.WaitGroup

	mu       sync.Mutex
	invited  bool
	ends     []Ended
	desynced error
}

func (p *party) play(config Config, hear func(Line)) {
	desynced := false
	config.Say = func(l Line) {
		p.mu.Lock()
		defer p.mu.Unlock()
		if end, ok := l.About.(Ended); ok {
			p.ends = append(p.ends, end)
		}
		if f, ok := l.About.(coop.Failed); ok && f.Desync != nil {
			desynced, p.desynced = true, ErrFailed
		}
		hear(l)
	}
	p.bots.Go(func() {
		err := Play(p.ctx, config)
		sparesOthers := errors.Is(err, context.Canceled) || desynced && errors.Is(err, ErrFailed)
		if err != nil && !sparesOthers {
			p.stop(err)
		}
	})
}

func (p *party) hearHost(l Line) {
	p.host.Say(l)
	if room, ok := l.About.(coop.Lobby); ok && !p.invited {
		p.invited = true
		for range p.host.Players - 1 {
			p.play(Config{Rooms: p.guests, Source: p.host.Source, Game: p.host.Game, Code: string(room.Code)}, p.hearGuest)
		}
	}
}

func (p *party) hearGuest(l Line) {
	switch l.About.(type) {
	case Ended, coop.Failed:
		p.host.Say(l)
	}
}
