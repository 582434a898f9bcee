package main

import (
	"context"
	"errors"
	"fmt"

	"github.com/coopkit/coopkit/coop"
	"github.com/coopkit/coopkit/internal/demo/progress"
)

// crewFlags change a player's crew, in their order here.
type crewFlags struct {
	LeaveCrew string   `placeholder:"NAME|ID" help:"Leave that crew, or decline its invitation."`
	FoundCrew string   `placeholder:"NAME" help:"Make a crew, and lead it."`
	JoinCrew  string   `placeholder:"NAME|ID" help:"Accept that crew's invitation."`
	Invite    []string `placeholder:"KEY" help:"Invite the player with that key to this one's crew."`

	invite []coop.PlayerKey
}

func (f *crewFlags) given() bool {
	return f.LeaveCrew+f.FoundCrew+f.JoinCrew != "" || len(f.Invite) > 0
}

func (f *crewFlags) check(onServer bool) (err error) {
	if f.given() && !onServer {
		return errors.New("a crew joins players of one server, so its flags need --profile-server")
	}
	f.invite, err = parseKeys("--invite", f.Invite)
	return err
}

func (f *crewFlags) change(ctx context.Context, own *progress.Progress) error {
	for _, step := range []struct {
		flag, crew string
		do         func(string) error
	}{{"--leave-crew", f.LeaveCrew, own.LeaveCrew}, {"--found-crew", f.FoundCrew, own.FoundCrew}, {"--join-crew", f.JoinCrew, own.JoinCrew}} {
		if step.crew == "" {
			continue
		}
		if err := judged(ctx, own, step.do(step.crew)); err != nil {
			return fmt.Errorf("%s: %w", step.flag, err)
		}
	}
	for _, key := range f.invite {
		if err := judged(ctx, own, own.Invite(key)); err != nil {
			return fmt.Errorf("inviting %s: %w", key, err)
		}
	}
	return nil
}

// judged waits for the server's word on an operation, and for the roster that results.
func judged(ctx context.Context, own *progress.Progress, err error) error {
	if err == nil {
		err = own.Profile().Flush(ctx)
	}
	if err == nil {
		err = own.Profile().Warm(ctx)
	}
	if refusal := own.Summary().CrewProblem; err == nil && refusal != "" {
		return errors.New(refusal)
	}
	return err
}
