package replay_test

import (
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/coopkit/coopkit/content"
	"github.com/coopkit/coopkit/replay"
)

func Example() {
	file, err := os.Open("testdata/format1/host.replay")
	if err != nil {
		panic(err)
	}
	defer func() { _ = file.Close() }()
	recorded, err := replay.Read(file)
	if err != nil {
		panic(err)
	}
	for _, report := range recorded.Reports {
		fmt.Println("at step", report.Latest, report.Comparison.Fields[0].Path, "differed")
	}

	set, _ := content.FromValues(map[string]any{"rules": 1})
	player, err := replay.NewPlayer(recorded, game, set)
	for err == nil {
		err = player.Next() // and draw player.State()
	}
	if errors.Is(err, io.EOF) {
		fmt.Println("every hash of", player.Step(), "steps is right")
	}
	// Output:
	// at step 100 Sums[1] differed
	// every hash of 1500 steps is right
}
