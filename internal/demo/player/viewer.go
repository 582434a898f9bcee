package player

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/coopkit/coopkit/coop"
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

	// beginningNotice is how long a replay says that it lacks the start of its run.
	beginningNotice = 10 * demo.StepRate
)

// Viewer plays a replay on the page's frames. Use it from one goroutine.
type Viewer struct {
	file   *replay.Replay
	game   rules.CoopRules[demo.Game]
	player *replay.Player[demo.Game]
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

	// The picture is alpha of the way from previous to the player's state.
	previous  demo.Game
	alpha     float64
	updatedAt time.Duration
	started   bool
	// cut says that the picture has jumped since the last news.
	cut  bool
	cues scene.Cues
	list scene.List
	// company and hud are the last that were told, and reports those yet to be.
	company Company
	hud     scene.HUD
	reports []string
}

// View opens a replay, which needs no seat. [scene.ExplainReplay] words the error.
func (p *Player) View(r io.Reader) (*Viewer, error) {
	file, err := replay.Read(r)
	if err != nil {
		return nil, err
	}
	// The page has the looks of fetched content only while it is seated.
	set := p.played.Load()
	if p.wardrobe.catalog == p.wardrobe.own || set.Hash() != file.Header.Content {
		if set, err = p.source.Recorded(context.Background(), file.Header.Settings); err != nil {
			return nil, err
		}
	}
	player, err := replay.NewPlayer(file, p.game, set)
	if err != nil {
		return nil, err
	}
	v := &Viewer{file: file, game: p.game, player: player, clock: time.Now, speed: 1, followed: file.Header.Slot}
	for i := range file.Reports {
		v.reports = append(v.reports, file.Reports[i].String())
	}
	v.cutPicture()
	return v, nil
}

// SetPaused stops or plays. Playing at the end starts again, and at a fault goes
// on from the file's next snapshot.
func (v *Viewer) SetPaused(paused bool) {
	v.paused = paused
	if !paused && v.ended {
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
	if v.player.State().Hero(v.followed) != nil {
		return v.followed
	}
	return v.heroFrom(0)
}

func (v *Viewer) heroFrom(first int) rules.Slot {
	g := v.player.State()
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
	err := v.player.Approach(v.target)
	for inTime := true; inTime && err == nil && v.player.Step() < v.target; inTime = v.clock().Before(deadline) {
		err = v.player.Next()
	}
	if err == nil && v.player.Step() == v.file.Last {
		err = io.EOF
	}
	v.seeking = err == nil && v.player.Step() < v.target
	if err != nil {
		v.stopAt(err)
	}
	v.cutPicture()
}

func (v *Viewer) play(elapsed time.Duration, deadline time.Time) (notices []scene.Notice) {
	v.alpha += elapsed.Seconds() * v.speed * demo.StepRate * float64(v.player.Pace()) / float64(rules.NormalPace)
	for v.alpha > 1 {
		from := v.player.Step()
		v.copyState()
		if err := v.player.Next(); err != nil {
			v.stopAt(err)
			break
		}
		if v.player.Step() != from+1 || v.fault != nil {
			v.fault = nil
			v.cutPicture() // that was a snapshot
			break
		}
		notices = v.appendNotices(notices)
		v.alpha--
		if !v.clock().Before(deadline) {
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
	v.alpha, v.cues = 1, scene.Cues{}
	v.cut = true
}

func (v *Viewer) copyState() { demo.Rules{}.State().Copy(&v.previous, v.player.State()) }

// ViewerNews is a frame of a replay. Company and HUD come only when they change.
type ViewerNews struct {
	Playback Playback `json:"playback"`
	// Cut says that the picture has jumped, so that what lingers of the last must go.
	Cut     bool           `json:"cut,omitempty"`
	Company *Company       `json:"company,omitempty"`
	HUD     *scene.HUD     `json:"hud,omitempty"`
	Notices []scene.Notice `json:"notices,omitempty"`
	// Reports are the file's desyncs. They come with the first frame.
	Reports []string `json:"reports,omitempty"`
	// Failure ends the viewing, and comes alone.
	Failure *scene.Failure `json:"failure,omitempty"`
}

// Playback is what the controls of a replay show.
type Playback struct {
	First rules.Step `json:"first"`
	Last  rules.Step `json:"last"`
	// Step is where the replay is, or where it is seeking.
	Step     rules.Step `json:"step"`
	StepRate int        `json:"stepRate"`
	// Hash is the last that was checked.
	Hash    string  `json:"hash"`
	Speed   float64 `json:"speed"`
	Paused  bool    `json:"paused"`
	Seeking bool    `json:"seeking"`
	Ended   bool    `json:"ended"`
	// Remark says why the picture stands still, and Faulty that it is an error.
	Remark string `json:"remark"`
	Faulty bool   `json:"faulty"`
}

// Update plays up to a time on the screen's clock. It returns the news, and the
// frame's things and cues, which are valid until the next call.
func (v *Viewer) Update(now time.Duration) (news ViewerNews, list scene.List) {
	// A file's snapshot may hold a state that no run could reach.
	defer func() {
		if value := recover(); value != nil {
			err := fmt.Errorf("%w: its state cannot be drawn: %v", replay.ErrDamaged, value)
			news, list = ViewerNews{Failure: new(scene.ExplainReplay(err))}, nil
		}
	}()
	news.Notices = v.advance(now)
	news.Playback = v.playback()
	news.Cut, v.cut = v.cut, false
	news.Reports, v.reports = v.reports, nil

	g, local := v.player.State(), v.local()
	news.Company = changed(&v.company, Company{Slot: local.Slot, Names: local.Names})
	if news.Cut {
		v.hud = scene.HUD{} // the page resets its own
	}
	news.HUD = changed(&v.hud, scene.HUDOf(g, local.Slot))

	frame := coop.Frame[demo.Game]{Previous: &v.previous, Current: g, Confirmed: g, Alpha: v.alpha, Step: v.player.Step(), Local: local}
	v.list = v.cues.Append(scene.AppendThings(v.list[:0], frame), g, local.Slot)
	v.list = v.cues.AppendHeard(v.list, g, local.Slot)
	return news, v.list
}

func (v *Viewer) local() rules.Local { return rules.Local{Slot: v.slot(), Names: v.player.Names()} }

func (v *Viewer) playback() Playback {
	p := Playback{
		First: v.file.First, Last: v.file.Last, Step: v.player.Step(), StepRate: demo.StepRate, Hash: v.player.Hash().String(),
		Speed: v.speed, Paused: v.paused, Seeking: v.seeking, Ended: v.ended, Faulty: v.fault != nil,
	}
	switch g := v.player.State(); {
	case p.Seeking:
		p.Step, p.Remark = v.target, "Seeking…"
	case p.Faulty:
		failure := scene.ExplainReplay(v.fault)
		p.Remark = failure.Title + ": " + failure.Detail
	case p.Ended:
		p.Remark = scene.EndOfReplay(v.file, g)
	case g.Paused:
		p.Remark = "The players paused here."
	}
	if p.First > 0 && p.Step < p.First+beginningNotice && !p.Seeking && !p.Faulty {
		p.Remark = strings.TrimSpace("This recording begins at " + scene.Clock(p.First) + " of the run. " + p.Remark)
	}
	return p
}

// appendNotices words the last step's events as the followed hero's player saw them.
func (v *Viewer) appendNotices(notices []scene.Notice) []scene.Notice {
	for _, e := range v.player.Events() {
		v.cues.Hear(e)
		local := v.local()
		if e, seen := v.game.LocalEvent(e, local); seen {
			if notice, ok := scene.NoticeOf(e, local.Slot); ok {
				notices = append(notices, notice)
			}
		}
	}
	return notices
}
