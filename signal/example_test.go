package signal_test

import (
	"fmt"

	"github.com/coopkit/coopkit/signal"
)

func Example() {
	code, err := signal.ParseCode("https://example.com/play?join=abc-234")
	if err != nil {
		fmt.Println(err)
		return
	}
	frame := signal.Encode(signal.Join{Version: signal.Version, Game: "demo", Code: code, Name: " Ann\n"})

	m, err := signal.Decode(frame)
	if err != nil {
		fmt.Println(err)
		return
	}
	join := m.(signal.Join)
	fmt.Printf("%q joins %s\n", join.Name, join.Code)
	// Output: "Ann" joins ABC234
}
