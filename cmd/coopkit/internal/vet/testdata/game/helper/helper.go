package helper

import "time"

func Far() { _ = time.Now() } // want by game.Rules.Step > game.near > helper.Far$

func Unused() { _ = time.Now() }

func Logged() { _ = time.Now() }

func Each[T interface{ Act() }](list ...T) {
	for _, item := range list {
		item.Act()
	}
}

type Base struct{}

func (*Base) Promoted() { _ = time.Now() } // want by game.Rules.Step > helper.Base.Promoted$
