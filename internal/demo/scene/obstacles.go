package scene

import (
	"github.com/coopkit/coopkit/internal/demo"
)

func (s *stage) addObstacles() {
	m := s.Current.Catalog.Map
	if m == nil {
		return
	}
	const half = demo.TileSize / 2
	for y := half; y < demo.ArenaSize; y += demo.TileSize {
		for x := half; x < demo.ArenaSize; x += demo.TileSize {
			if middle := (demo.Vec{X: x, Y: y}); m.Blocks(middle) {
				s.add(Item{Shape: Obstacle, At: PointOf(middle), Size: half.Float()})
			}
		}
	}
}
