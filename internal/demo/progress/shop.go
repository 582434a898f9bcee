package progress

import (
	"errors"
	"fmt"

	"github.com/coopkit/coopkit/coop/profile"
	"github.com/coopkit/coopkit/internal/demo"
)

const vigorCounter = "vigor"

// ErrSoldOut is the error of buying past the last level.
var ErrSoldOut = errors.New("vigor is at its highest level")

// Upgrade is how far the lasting upgrade has been bought.
type Upgrade struct {
	Level    int64 `json:"level"`
	MaxLevel int64 `json:"maxLevel"`
	// Health is what each level adds.
	Health int `json:"health"`
	// Price is that of the next level, or zero if there is none.
	Price int64 `json:"price"`
}

func upgradeOf(open *profile.Profile) Upgrade {
	u := Upgrade{MaxLevel: demo.MaxVigor, Health: demo.VigorHealth}
	if open != nil {
		u.Level = min(max(open.Counter(vigorCounter), 0), u.MaxLevel)
	}
	if next := u.Level + 1; next <= u.MaxLevel {
		u.Price = 10 * next * next
	}
	return u
}

// Buy pays for the next level of vigor.
func (p *Progress) Buy() error {
	return p.write(func(open *profile.Profile) (profile.Ticket, error) {
		u := upgradeOf(open)
		if u.Price == 0 {
			return 0, ErrSoldOut
		}
		key := profile.RowKey(fmt.Sprintf("shop/vigor/%d", u.Level+1))
		return open.Post(key, profile.Spend(coins, u.Price), profile.Best(vigorCounter, u.Level+1))
	})
}

// Loadout is the one way from a profile into a run.
func (p *Progress) Loadout() []byte {
	return demo.Loadout{Vigor: uint8(upgradeOf(p.Profile()).Level)}.Encode()
}
