package player

import (
	"github.com/coopkit/coopkit/content"
	"github.com/coopkit/coopkit/internal/demo"
)

// CrowdedContent returns content for measuring frames: four heroes meet 300
// enemies at once, and neither side falls for many minutes.
func CrowdedContent() (*content.Set, error) {
	set, err := demo.Content()
	if err != nil {
		return nil, err
	}
	c, err := demo.ReadCatalog(set)
	if err != nil {
		return nil, err
	}
	const lasting = 100_000
	for i := range c.Heroes {
		c.Heroes[i].Health = lasting
	}
	for i := range c.Enemies {
		c.Enemies[i].Health = lasting
	}
	// Four heroes meet two and a half times these numbers.
	crowd := demo.Wave{Name: "A crowd to measure", Seconds: 3600, Spawns: []demo.Spawn{
		{Enemy: "slime", Ambush: 60}, {Enemy: "bat", Ambush: 40}, {Enemy: "boar", Ambush: 8},
		{Enemy: "imp", Ambush: 8}, {Enemy: "ogre", Ambush: 4},
	}}
	return content.FromValues(map[string]any{
		"heroes.json": c.Heroes, "enemies.json": c.Enemies, "weapons.json": c.Weapons, "upgrades.json": c.Upgrades,
		"waves.json": []demo.Wave{crowd, c.Waves[len(c.Waves)-1]},
	})
}
