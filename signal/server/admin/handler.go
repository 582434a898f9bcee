package admin

import (
	"context"
	"crypto/sha256"
	"crypto/subtle"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"

	"golang.org/x/time/rate"
)

const (
	// MinToken is the size in bytes of the shortest token.
	MinToken = 16
	// maxRequestBytes is far above the largest order.
	maxRequestBytes = 8 << 10
)

// HandlerOptions are those of [Operator.Handler].
type HandlerOptions struct {
	// Token is what each request must have as "Authorization: Bearer TOKEN".
	Token string
	// Backup and Restore, if set, are those of the server's profiles. The first writes the answer to
	// /backup. The second reads the body of /restore, and is told whether that has "?replace".
	Backup  func(context.Context, io.Writer) error
	Restore func(ctx context.Context, backup io.Reader, replace bool) error
}

// Handler serves the API. Each action is a POST of its argument as JSON, to /rooms, /orders, /give,
// /lift, /notify or /drain, and is answered with a [Report]. Keep it off the internet, or behind TLS.
func (o *Operator) Handler(options HandlerOptions) (http.Handler, error) {
	if len(options.Token) < MinToken {
		return nil, fmt.Errorf("the operator's token needs at least %d bytes", MinToken)
	}
	routes := http.NewServeMux()
	route(routes, "rooms", o.Rooms)
	route(routes, "orders", func(ctx context.Context, _ struct{}) (Report, error) { return o.Orders(ctx) })
	route(routes, "give", o.Give)
	route(routes, "lift", o.Lift)
	route(routes, "notify", o.Notify)
	route(routes, "drain", o.Drain)
	routes.HandleFunc("POST /backup", func(w http.ResponseWriter, r *http.Request) { o.backup(w, r, options.Backup) })
	routes.HandleFunc("POST /restore", func(w http.ResponseWriter, r *http.Request) { o.restore(w, r, options.Restore) })

	want, warnings := sha256.Sum256([]byte(options.Token)), &rate.Sometimes{Interval: 10 * time.Second}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		token, _ := strings.CutPrefix(r.Header.Get("Authorization"), "Bearer ")
		if got := sha256.Sum256([]byte(token)); subtle.ConstantTimeCompare(got[:], want[:]) != 1 {
			warnings.Do(func() { o.logger.Warn("a wrong token at the operator's API", "from", r.RemoteAddr) })
			w.Header().Set("WWW-Authenticate", "Bearer")
			http.Error(w, "the operator's token is missing or wrong", http.StatusUnauthorized)
			return
		}
		routes.ServeHTTP(w, r.WithContext(context.WithValue(r.Context(), callerKey{}, r.RemoteAddr)))
	}), nil
}

func route[A any](routes *http.ServeMux, action string, do func(context.Context, A) (Report, error)) {
	routes.HandleFunc("POST /"+action, func(w http.ResponseWriter, r *http.Request) {
		var report Report
		argument, err := decodeArgument[A](http.MaxBytesReader(w, r.Body, maxRequestBytes))
		if err == nil {
			report, err = do(r.Context(), argument)
		}
		if err != nil {
			http.Error(w, err.Error(), statusOf(err))
			return
		}
		w.Header().Set("Content-Type", "application/json")
		_ = json.NewEncoder(w).Encode(report) // the caller has gone
	})
}

// decodeArgument refuses a field that it does not know: a mistyped "until" would make a ban last for ever.
func decodeArgument[A any](body io.Reader) (argument A, err error) {
	decoder := json.NewDecoder(body)
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&argument); err != nil && !errors.Is(err, io.EOF) {
		return argument, invalid("%v", err)
	}
	return argument, nil
}

func statusOf(err error) int {
	switch {
	case errors.Is(err, ErrInvalid):
		return http.StatusBadRequest
	case errors.Is(err, ErrNotFound):
		return http.StatusNotFound
	}
	return http.StatusServiceUnavailable
}
