package fixed_test

import (
	"fmt"
	"log"

	"github.com/coopkit/coopkit/content"
	"github.com/coopkit/coopkit/rules/fixed"
)

func Example() {
	set, err := content.FromBytes(map[string][]byte{"bat.json": []byte(`{"speed": 0.1}`)})
	if err != nil {
		log.Fatal(err)
	}
	var kind struct{ Speed fixed.Num }
	if err := set.Decode("bat", &kind); err != nil {
		log.Fatal(err)
	}

	bat, hero := fixed.Vec{}, fixed.Vec{X: 3 * fixed.One, Y: 4 * fixed.One}
	for range 10 {
		bat = bat.Add(hero.Sub(bat).Limit(kind.Speed))
	}
	fmt.Println(bat, bat.Len(), fixed.Atan2(bat.Y, bat.X))
	// Output: {0.6 0.8} 1 53.130102354
}

func ExampleRand() {
	dice := fixed.Rand(0) // in a game, a field of the state, seeded from Setup.Seed
	fmt.Println(dice.Between(1, 6), dice.Between(1, 6), dice.Uniform(0, fixed.One))
	// Output: 6 3 0.026433771
}
