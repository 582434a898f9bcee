package bot

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"time"

	"github.com/coopkit/coopkit/coop"
	"github.com/coopkit/coopkit/coop/dedicated"
	"github.com/coopkit/coopkit/coop/saves"
	"github.com/coopkit/coopkit/replay"
)

const saveInterval = 5 * time.Second

// autosave refuses a file that holds anything but a save that this program can read, since it would be written over.
func (c *Config) autosave() (coop.SaveStore, error) {
	if c.Save == "" {
		return nil, nil
	}
	if err := checkWritable(c.Save); err != nil {
		return nil, err
	}
	switch info, err := os.Stat(c.Save); {
	case err != nil: // there is none yet
	case !info.Mode().IsRegular():
		return nil, fmt.Errorf("%s is not a plain file", c.Save)
	case info.Size() > 0:
		if _, err := saves.File(c.Save).Read(); err != nil {
			return nil, fmt.Errorf("%w; name another file to save to", err)
		}
	}
	return saves.File(c.Save), nil
}

// lasting adds the save and the secret to a host's options.
func (c *Config) lasting(room *coop.HostOptions) (err error) {
	if c.Resume != "" {
		if room.Resume, err = c.readSave(); err != nil {
			return err
		}
	}
	room.ResumeAt, room.Dedicated = c.ResumeAt, c.Dedicated
	if beside := cmp.Or(c.Save, c.Resume); c.Dedicated && beside != "" {
		room.Secret, err = dedicated.SecretIn(beside + ".secret")
	}
	return err
}

func (c *Config) readSave() (*replay.Replay, error) {
	save, err := saves.File(c.Resume).Read()
	over := err == nil && save.Ended && c.Settings.Steps <= save.Last
	if c.Dedicated && c.Resume == c.Save && (over || errors.Is(err, fs.ErrNotExist)) {
		return nil, nil // a server has one command line for all its starts
	}
	if err != nil {
		return nil, err
	}
	from := *cmp.Or(c.ResumeAt, &save.Last)
	if end := c.Settings.Steps; end != 0 && end <= from && from <= save.Last {
		return nil, fmt.Errorf("%s would be resumed on step %d, so the run cannot end on step %d", c.Resume, from, end)
	}
	return save, nil
}
