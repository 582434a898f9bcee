package admin

import (
	"context"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"time"
)

var errNoProfiles = fmt.Errorf("%w: this server keeps no profiles", ErrNotFound)

// unhurry lets a request take as long as it takes. It still ends with the caller's connection.
func unhurry(w http.ResponseWriter) {
	control := http.NewResponseController(w)
	_, _ = control.SetWriteDeadline(time.Time{}), control.SetReadDeadline(time.Time{}) // a writer with no deadlines has none to lift
}

// watchedWriter tells whether an answer has begun.
type watchedWriter struct {
	io.Writer

	begun bool
}

func (w *watchedWriter) Write(data []byte) (int, error) {
	w.begun = true
	return w.Writer.Write(data)
}

func (o *Operator) backup(w http.ResponseWriter, r *http.Request, write func(context.Context, io.Writer) error) {
	unhurry(w)
	w.Header().Set("Content-Type", "application/octet-stream")
	body, err := &watchedWriter{Writer: w}, errNoProfiles
	if write != nil {
		err = write(r.Context(), body)
	}
	o.log(r.Context(), slog.LevelWarn, "backup", nil, err)
	switch {
	case err == nil:
	case body.begun:
		panic(http.ErrAbortHandler) // or a part would pass for the whole
	default:
		http.Error(w, err.Error(), statusOf(err))
	}
}

func (o *Operator) restore(w http.ResponseWriter, r *http.Request, read func(context.Context, io.Reader, bool) error) {
	unhurry(w)
	query := r.URL.Query()
	replace, err := query.Has("replace"), errNoProfiles
	switch {
	case query.Get("replace") != "":
		err = invalid("replace takes no value") // "replace=false" must lose nothing
	case read != nil:
		err = read(r.Context(), r.Body, replace)
	}
	o.log(r.Context(), slog.LevelWarn, "restore", map[string]bool{"replace": replace}, err)
	if err != nil {
		http.Error(w, err.Error(), statusOf(err))
	}
}
