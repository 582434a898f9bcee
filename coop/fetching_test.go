package coop_test

import (
	"bytes"
	"errors"
	"fmt"
	"math/rand/v2"
	"testing"
	"testing/fstest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/coopkit/coopkit/content/load"
	"github.com/coopkit/coopkit/coop"
	"github.com/coopkit/coopkit/rules"
	"github.com/coopkit/coopkit/testing/testgame"
)

func folderOf(files ...string) fstest.MapFS {
	folder := fstest.MapFS{}
	for i := 0; i < len(files); i += 2 {
		folder[files[i]] = &fstest.MapFile{Data: []byte(files[i+1])}
	}
	return folder
}

func noise(size int) string {
	data := make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{}).Read(data) // it never fails
	return string(data)
}

func withMaps(maps fstest.MapFS, options coop.Options) coop.Options {
	options.Match = load.New(load.Options{Go: func(work func()) { work() }, Plan: func(settings []byte) (load.Plan, error) {
		bake := load.Stage{Name: "bake", Run: func(job *load.Job) error {
			tiles, err := job.Bytes("tiles.bin")
			if err != nil {
				return err
			}
			return job.Add("baked", fmt.Append(nil, len(tiles)))
		}}
		return load.Plan{Layers: []load.Layer{load.Folder(maps, "common"), load.Folder(maps, string(settings))}, Stages: []load.Stage{bake}}, nil
	}})
	return options
}

func sharingTable(t *testing.T, r testgame.Rules, options coop.Options) (*table, *player) {
	tb := emptyTable(t, r)
	options.ShareContent = true
	return tb, open(tb, tb.Add(r, options), coop.HostOptions{Settings: []byte("cave")})
}

func offerTo(tb *table, p *player) coop.ContentOffered {
	tb.Until("an offer comes", func() bool { return len(eventsOf[coop.ContentOffered](p)) > 0 || p.Phase() == coop.PhaseIdle })
	return latest[coop.ContentOffered](p)
}

func TestAGuestFetchesOnlyWhatDiffersAndKeepsIt(t *testing.T) {
	eachPreset(t, func(t *testing.T, r testgame.Rules) {
		theirs := folderOf("same.json", `{"a": 1}`, "mod.json", `{"hard": true}`, "big.bin", noise(3<<19), "twin.bin", noise(3<<19), "empty.txt", "")
		own := folderOf("same.json", `{ "a":1 }`, "mod.json", `{}`, "mine.json", `[]`)
		tb, host := sharingTable(t, r, coop.Options{Content: coop.ContentFS(theirs)})
		options := coop.Options{Content: coop.ContentFS(own), Fetch: &coop.FetchOptions{Cache: load.DiskCache(t.TempDir(), 0)}}
		guest := join(tb, r, options)

		offer := offerTo(tb, guest)
		require.Len(t, offer.Files, 2)
		assert.Equal(t, []string{"mod.json", "big.bin"}, []string{offer.Files[0].Path(), offer.Files[1].Path()})
		assert.Equal(t, 3<<19+len(`{"hard":true}`), offer.Bytes)
		host.Start()
		tb.Advance(5 * time.Second)
		assert.Empty(t, eventsOf[coop.Fetching](guest), "nothing comes without consent")
		assert.Equal(t, "fetching", latest[coop.Loading](host).Players[1].Stage)

		guest.AcceptContent()
		tb.Until("both play", func() bool { return guest.Stats().Step > 60 })
		progress := eventsOf[coop.Fetching](guest)
		assert.Greater(t, len(progress), 5)
		assert.IsNonDecreasing(t, receivedOf(progress))
		assert.Equal(t, []coop.Fetched{{Files: 2, Bytes: offer.Bytes}}, eventsOf[coop.Fetched](guest))
		assert.Equal(t, `{}`, string(own["mod.json"].Data))

		tb, _ = sharingTable(t, r, coop.Options{Content: coop.ContentFS(theirs)})
		again := join(tb, r, options)
		tb.Advance(time.Second)
		assert.Empty(t, eventsOf[coop.ContentOffered](again))
		assert.Equal(t, []coop.Fetched{{}}, eventsOf[coop.Fetched](again))
	})
}

func receivedOf(progress []coop.Fetching) (received []int) {
	for _, p := range progress {
		received = append(received, p.Received)
	}
	return received
}

func TestAGuestFetchesAMapThatItLacksAndPassesItOn(t *testing.T) {
	r := testgame.Rules{Netcode: rules.Resilient}
	common := folderOf("common/rules.json", `{}`)
	tb, host := sharingTable(t, r, withMaps(folderOf("common/rules.json", `{}`, "cave/tiles.bin", noise(200<<10)), coop.Options{}))
	fetching := func() coop.Options {
		return withMaps(common, coop.Options{ShareContent: true, Fetch: &coop.FetchOptions{}})
	}
	guest := join(tb, r, fetching())
	host.Start()
	assert.Equal(t, 200<<10, offerTo(tb, guest).Bytes)
	guest.AcceptContent()
	tb.Until("the guest plays", func() bool { return guest.Stats().Step > 60 })

	late := tb.Add(r, fetching())
	late.Join(string(tb.Code), coop.JoinOptions{})
	offerTo(tb, late)
	late.AcceptContent()
	tb.Advance(100 * ms)
	host.Kill()
	tb.Until("the late one plays", func() bool { return late.Phase() == coop.PhaseRunning || late.Phase() == coop.PhaseIdle })
	require.Empty(t, late.Failed().Message)
	stillPlaying(t, tb, guest, late)
}

func TestAMapComesWithThePicturesThatTheGuestLacks(t *testing.T) {
	r := testgame.Rules{Netcode: rules.Resilient}
	seen := func(files fstest.MapFS, pictures *string) coop.Options {
		look := load.Stage{Name: "look", Run: func(job *load.Job) error {
			walls, err := job.Bytes("walls.png")
			floor, other := job.Bytes("floor.png")
			*pictures = string(walls) + " " + string(floor)
			return errors.Join(err, other)
		}}
		return coop.Options{ShareContent: true, Fetch: &coop.FetchOptions{}, Match: load.New(load.Options{
			Go: func(work func()) { work() },
			Plan: func(settings []byte) (load.Plan, error) {
				layers := []load.Layer{load.Kept(load.Folder(files, "common")), load.Folder(files, string(settings))}
				return load.Plan{Layers: layers, Stages: []load.Stage{look}}, nil
			},
		})}
	}
	var hosts, guests, lates string
	tb, host := sharingTable(t, r, seen(folderOf("common/floor.png", "stone", "cave/map.json", `2`, "cave/walls.png", "rock"), &hosts))
	guest := join(tb, r, seen(folderOf("common/floor.png", "moss"), &guests))
	host.Start()
	offer := offerTo(tb, guest)
	require.Len(t, offer.Files, 2)
	assert.Equal(t, "walls.png", offer.Files[1].Path())
	guest.AcceptContent()
	tb.Until("the guest plays", func() bool { return guest.Stats().Step > 60 })
	assert.Equal(t, "rock moss", guests)

	late := tb.Add(r, seen(folderOf("common/floor.png", "sand", "cave/map.json", `1`, "cave/walls.png", "ice"), &lates))
	late.Join(string(tb.Code), coop.JoinOptions{})
	require.Len(t, offerTo(tb, late).Files, 1)
	late.AcceptContent()
	tb.Until("the late one plays", func() bool { return late.Phase() == coop.PhaseRunning })
	assert.Equal(t, "ice sand", lates, "it keeps its own art")
}

func TestContentIsSharedOnlyWhereBothAllowIt(t *testing.T) {
	r := testgame.Rules{}
	for _, shares := range []bool{false, true} {
		tb := emptyTable(t, r)
		host := open(tb, tb.Add(r, coop.Options{Content: coop.ContentFS(folderOf("a.json", `1`)), ShareContent: shares}), coop.HostOptions{})
		options := coop.Options{Content: coop.ContentFS(folderOf("a.json", `2`))}
		if !shares {
			options.Fetch = &coop.FetchOptions{}
		}
		guest := join(tb, r, options)
		host.Start()
		fails(t, tb, guest, coop.ReasonContentMismatch)
	}
}

func TestBadContentIsRefusedByName(t *testing.T) {
	r := testgame.Rules{}
	for want, c := range map[string]struct {
		from, to string
		limit    int
	}{
		`maps/a.txt: its hash is`:                   {from: "the cave", to: "the trap"},
		`../../a.txt: the name is not a clean`:      {from: "./maps/aa.txt", to: "./../../a.txt"},
		`maps/a.txt: its 8 bytes pass the limit`:    {limit: 10},
		`its files have the hash`:                   {from: "./maps/aa.txt", to: "./maps/ab.txt"},
		`maps\a.txt: the name holds a backslash`:    {from: "./maps/a.txt", to: `./maps\a.txt`},
		`/aps/a.txt: the name is not a clean relat`: {from: "./maps/a.txt", to: `.//aps/a.txt`},
	} {
		tb := emptyTable(t, r)
		tap := &tapped{Rooms: tb.Network.NewEndpoint(), send: func(_ coop.Channel, data []byte) []byte {
			return bytes.ReplaceAll(data, []byte(c.from), []byte(c.to))
		}}
		files := folderOf("maps/a.txt", "the cave", "maps/aa.txt", "more", "a.json", "[1,2]")
		open(tb, tb.Add(r, coop.Options{Rooms: tap, Content: coop.ContentFS(files), ShareContent: true}), coop.HostOptions{})
		guest := tb.Add(r, coop.Options{Fetch: &coop.FetchOptions{Limit: c.limit}})
		guest.Join(string(tb.Code), coop.JoinOptions{})
		offerTo(tb, guest)
		guest.AcceptContent()
		tb.Until("the seat fails", func() bool { return guest.Failed().Reason != "" })
		assert.Equal(t, coop.ReasonContent, guest.Failed().Reason)
		assert.Contains(t, guest.Failed().Message, want)
	}
}

func TestAnOfferEndsWithItsHost(t *testing.T) {
	r := testgame.Rules{Netcode: rules.Resilient}
	tb, host := sharingTable(t, r, coop.Options{Content: coop.ContentFS(folderOf("a.json", `1`))})
	plain := coop.Options{Content: coop.ContentFS(folderOf("a.json", `2`)), Fetch: &coop.FetchOptions{}}
	next, guest := join(tb, r, plain), join(tb, r, plain)
	offerTo(tb, guest)
	host.Leave()
	tb.Advance(3 * time.Second)
	next.Start()
	tb.Advance(time.Second)
	stillPlaying(t, tb, next, guest)
}

func TestGuestsWhoLackALostHostsMapGoBackToTheLobby(t *testing.T) {
	r := testgame.Rules{Netcode: rules.Resilient}
	for _, shares := range []bool{false, true} {
		tb, host := sharingTable(t, r, withMaps(folderOf("common/rules.json", `{}`, "cave/tiles.bin", "tiles"), coop.Options{}))
		for range 2 {
			join(tb, r, withMaps(folderOf("common/rules.json", `{}`), coop.Options{ShareContent: shares, Fetch: &coop.FetchOptions{}}))
		}
		guests := tb.Players[len(tb.Players)-2:]
		host.Start()
		offerTo(tb, guests[1])
		host.Kill()
		tb.Advance(10 * time.Second)
		for _, p := range guests {
			assert.Equal(t, coop.PhaseLobby, p.Phase(), p.Failed().Message)
		}
	}
}

func TestAFetchThatWasBrokenOffCanBeMadeAgain(t *testing.T) {
	r := testgame.Rules{Netcode: rules.Resilient}
	tb, host := sharingTable(t, r, withMaps(folderOf("common/rules.json", `{}`, "cave/tiles.bin", noise(400<<10)), coop.Options{}))
	guest := join(tb, r, withMaps(folderOf("common/rules.json", `{}`), coop.Options{Fetch: &coop.FetchOptions{}}))
	host.Start()
	offerTo(tb, guest)
	guest.AcceptContent()
	tb.Until("a part has come", func() bool { return latest[coop.Fetching](guest).Received > 0 })
	guest.SitOut()
	tb.Advance(time.Second)
	guest.Events = nil
	guest.JoinRun()
	offerTo(tb, guest)
	guest.AcceptContent()
	tb.Until("the guest plays", func() bool { return guest.Phase() == coop.PhaseRunning })
	stillPlaying(t, tb, host, guest)
}
