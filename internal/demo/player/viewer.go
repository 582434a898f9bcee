package player

import (
	"context"
	"errors"
	"io"
	"time"

	"github.com/coopkit/coopkit/internal/demo"
	"github.com/coopkit/coopkit/internal/demo/scene"
	"github.com/coopkit/coopkit/replay"
	"github.com/coopkit/coopkit/rules"
)

const (
	// frameBudget is the time that a frame may spend on steps. A speed that needs
	// more is not reached, and a seek goes on in the next frame.
	frameBudget = 10 * time.Millisecond
	// longestFrame keeps the time in a hidden tab from being played.
	longestFrame = 250 * time.Millisecond

	minSpeed, maxSpeed = 0.25, 8
)

// Viewer plays a replay on the page's frames. Use it from one goroutine.
type Viewer struct {
	file *replay.Replay
	game rules.CoopRules[demo.Game]
	reel *replay.Player[demo.Game]
	// clock measures the work of a frame.
	clock func() time.Time

	paused bool
	speed  float64
	// followed is the slot that the person asked for, which may have no hero.
	followed rules.Slot
	// target is the last step that was sought, and seeking says that it is yet to be reached.
	target  rules.Step
	seeking bool
	// ended says that no step is left, and fault what stopped the last one.
	ended bool
	fault error

	// The picture is alpha of the way from previous to the reel's state.
	previous  demo.Game
	alpha     float64
	updatedAt time.Duration
	started   bool
	// cut says that the picture has jumped since the last news.
	cut  bool
	cues scene.Cues
	list scene.List
	told told
}

// View opens a replay, which needs no seat. [scene.ExplainReplay] words the error.
func (p *Player) View(r io.Reader) (*Viewer, error) {
	file, err := replay.Read(r)
	if err != nil {
		return nil, err
	}
	set, err := p.source.Recorded(context.Background(), file.Header.Settings)
	if err != nil {
		return nil, err
	}
	reel, err := replay.NewPlayer(file, p.game, set)
	if err != nil {
		return nil, err
	}
	v := &Viewer{file: file, game: p.game, reel: reel, clock: time.Now, speed: 1, followed: file.Header.Slot}
	v.cutPicture()
	return v, nil
}

// SetPaused stops or plays. Playing at the end starts again, and at a fault goes
// on from the file's next snapshot.
func (v *Viewer) SetPaused(paused bool) {
	if v.paused = paused; !paused && v.ended {
		v.Seek(v.file.First)
	}
}

// SetSpeed sets the rate of play, from 0.25 to 8.
func (v *Viewer) SetSpeed(speed float64) { v.speed = min(max(speed, minSpeed), maxSpeed) }

// Seek goes to a step, over as many frames as that takes.
func (v *Viewer) Seek(step rules.Step) {
	v.target, v.seeking = min(max(step, v.file.First), v.file.Last), true
	v.ended, v.fault = false, nil
}

// FollowNext follows the next hero who is in the run.
func (v *Viewer) FollowNext() {
	v.followed, v.cut = v.heroFrom(int(v.slot())+1), true
}

// slot returns the hero who is followed now.
func (v *Viewer) slot() rules.Slot {
	if v.reel.State().Hero(v.followed) != nil {
		return v.followed
	}
	return v.heroFrom(0)
}

func (v *Viewer) heroFrom(first int) rules.Slot {
	g := v.reel.State()
	for i := range g.Heroes {
		if slot := rules.Slot((first + i) % len(g.Heroes)); g.Hero(slot) != nil {
			return slot
		}
	}
	return rules.NoSlot
}

// advance does the work of the frame at a time on the screen's clock.
func (v *Viewer) advance(now time.Duration) []scene.Notice {
	elapsed := min(max(now-v.updatedAt, 0), longestFrame)
	if !v.started {
		elapsed = 0
	}
	v.updatedAt, v.started = now, true
	deadline := v.clock().Add(frameBudget)
	switch {
	case v.seeking:
		v.seek(deadline)
	case !v.paused:
		return v.play(elapsed, deadline)
	}
	return nil
}

func (v *Viewer) seek(deadline time.Time) {
	err := v.reel.Approach(v.target)
	for inTime := true; inTime && err == nil && v.reel.Step() < v.target; inTime = v.clock().Before(deadline) {
		err = v.reel.Next()
	}
	if err == nil && v.reel.Step() == v.file.Last {
		err = io.EOF
	}
	if v.seeking = err == nil && v.reel.Step() < v.target; err != nil {
		v.stopAt(err)
	}
	v.cutPicture()
}

func (v *Viewer) play(elapsed time.Duration, deadline time.Time) (notices []scene.Notice) {
	v.alpha += elapsed.Seconds() * v.speed * demo.StepRate
	for v.alpha > 1 {
		from := v.reel.Step()
		v.copyState()
		if err := v.reel.Next(); err != nil {
			v.stopAt(err)
			break
		}
		if v.reel.Step() != from+1 || v.fault != nil {
			v.fault = nil
			v.cutPicture() // that was a snapshot
			break
		}
		notices = v.appendNotices(notices)
		if v.alpha--; !v.clock().Before(deadline) {
			break
		}
	}
	v.alpha = min(v.alpha, 1)
	return notices
}

func (v *Viewer) stopAt(err error) {
	v.paused = true
	if errors.Is(err, io.EOF) || errors.Is(err, replay.ErrCutOff) {
		v.ended = true
	} else {
		v.fault = err
	}
}

func (v *Viewer) cutPicture() {
	v.copyState()
	v.alpha, v.cues, v.cut = 1, scene.Cues{}, true
}

func (v *Viewer) copyState() { demo.Rules{}.State().Copy(&v.previous, v.reel.State()) }
