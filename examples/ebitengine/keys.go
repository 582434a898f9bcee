package main

import (
	"slices"

	"github.com/hajimehoshi/ebiten/v2"
	"github.com/hajimehoshi/ebiten/v2/inpututil"

	"github.com/coopkit/coopkit/examples/ebitengine/sparks"
)

// keys are the keyboard in one frame.
type keys struct {
	stick                    sparks.Stick
	typed                    []rune
	enter, backspace, escape bool
}

func readKeys() keys {
	return keys{
		stick: sparks.Stick{
			X: held(ebiten.KeyRight, ebiten.KeyD) - held(ebiten.KeyLeft, ebiten.KeyA),
			Y: held(ebiten.KeyDown, ebiten.KeyS) - held(ebiten.KeyUp, ebiten.KeyW),
		},
		typed:     ebiten.AppendInputChars(nil),
		enter:     inpututil.IsKeyJustPressed(ebiten.KeyEnter),
		backspace: inpututil.IsKeyJustPressed(ebiten.KeyBackspace),
		escape:    inpututil.IsKeyJustPressed(ebiten.KeyEscape),
	}
}

func held(keys ...ebiten.Key) int8 {
	if slices.ContainsFunc(keys, ebiten.IsKeyPressed) {
		return 1
	}
	return 0
}
