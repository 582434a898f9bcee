package cooptest

import (
	"context"
	"fmt"
	"slices"

	"github.com/coopkit/coopkit/content"
	"github.com/coopkit/coopkit/coop"
	"github.com/coopkit/coopkit/coop/flow"
	"github.com/coopkit/coopkit/rules"
)

// mostSaid keeps a program's messages within what it repeats on a new link.
const mostSaid = 30

// sociable reports whether a seed has what a room has beside the steps: couches, content to
// fetch, messages, changes of pace, and guests who sit out.
func (w *world[G]) sociable() bool { return w.seed%16 == 2 || w.seed%16 == 15 }

// talk is what one program has said, and what it has heard from each member.
type talk struct {
	said  []string
	heard map[coop.MemberID][]string
}

// couchFor returns the further players of a seat, where the game has so many slots to spare.
func (w *world[G]) couchFor(p *program[G], spare int) []coop.LocalPlayer {
	if w.sociable() && spare > 0 && w.social.IntN(2) == 0 {
		p.couch = 1 + w.social.IntN(min(spare, 2))
	}
	return make([]coop.LocalPlayer, p.couch)
}

// people counts those of all programs.
func (w *world[G]) people() (n int) {
	for _, p := range w.programs {
		n += 1 + p.first().couch
	}
	return n
}

// withContent gives some of a sociable seed's first lives a document that the others lack.
func (w *world[G]) withContent(p *program[G], options coop.Options) coop.Options {
	if !w.sociable() {
		return options
	}
	options.ShareContent, options.Fetch = true, &coop.FetchOptions{}
	if p.earlier == nil && len(w.programs) > 0 && w.social.IntN(3) == 0 {
		options.Content = w.modded(len(w.programs))
	}
	return options
}

func (w *world[G]) modded(n int) coop.ContentLoader {
	return func(ctx context.Context) (set *content.Set, err error) {
		if w.Content != nil {
			if set, err = w.Content(ctx); err != nil {
				return nil, err
			}
		}
		mod, err := content.FromValues(map[string]any{"simulated/mod": n})
		return set.With(mod), err
	}
}

// socialEvent follows each fault.
func (w *world[G]) socialEvent() {
	alive := w.alive()
	if !w.sociable() || len(alive) == 0 {
		return
	}
	switch p := alive[w.social.IntN(len(alive))]; w.social.IntN(6) {
	case 0, 1:
		pace := []rules.Pace{25, 50, 100, 150, 200, 400}[w.social.IntN(6)]
		w.log("the host sets the pace to %d%%", pace)
		for _, p := range alive {
			_ = p.SetPace(pace) // it is in range
		}
	case 2:
		if !p.Frozen && !p.watching && !p.flow.Snapshot().Hosting && p.flow.State() == flow.StateLive && p.Phase() == coop.PhaseRunning {
			w.log("%v abandons the run", p)
			p.history.abandoned = append(p.history.abandoned, p.history.latest().Run)
			p.flow.Request(flow.EventAbandon)
		}
	}
}

// say sends a move's message, now and then.
func (w *world[G]) say(p *program[G], value any) {
	if value == nil || !w.sociable() || len(p.talk.said) == mostSaid || p.Send(coop.ToAll(), value) != nil {
		return
	}
	data, _ := w.spec.Message.Append(nil, value) // the client has just done so
	p.talk.said = append(p.talk.said, string(data))
}

func (w *world[G]) observeSocial(p *program[G], e coop.Event) {
	switch e := e.(type) {
	case coop.ContentOffered:
		p.AcceptContent()
	case coop.Message:
		if p.talk.heard == nil {
			p.talk.heard = map[coop.MemberID][]string{}
		}
		p.talk.heard[e.From] = append(p.talk.heard[e.From], string(e.Data))
	case coop.Paced:
		w.log("  %v: %T%+v", p, e, e)
	}
}

// checkTalk demands that each program has heard what a seat's lives have said in their order, and none
// twice. If both were there from the start and no outage has been long, it must have heard all.
func (w *world[G]) checkTalk() {
	for _, p := range w.programs {
		for _, speaker := range w.programs {
			if speaker.earlier != nil || speaker.member == 0 {
				continue
			}
			var said []string
			for _, life := range w.programs {
				if life.first() == speaker {
					said = append(said, life.talk.said...)
				}
			}
			heard := p.talk.heard[speaker.member]
			whole := w.stayedClose(p) && w.stayedClose(speaker)
			if !isSubsequence(heard, said) || whole && !slices.Equal(heard, said) {
				w.Fatalf("%v said\n%s\nbut %v heard\n%s", speaker, fmt.Sprintf("%q", said), p, fmt.Sprintf("%q", heard))
			}
		}
	}
}

func (w *world[G]) stayedClose(p *program[G]) bool {
	inRoom := p.alive() && !p.replaced && !p.kicked && !p.roomless && p.history.fork() == 0
	return p.founder && inRoom && w.hostTrouble()+w.serverAway < w.spec.Grace/2
}

func isSubsequence(part, whole []string) bool {
	for _, item := range whole {
		if len(part) > 0 && part[0] == item {
			part = part[1:]
		}
	}
	return len(part) == 0
}
