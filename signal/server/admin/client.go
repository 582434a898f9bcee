package admin

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"

	"github.com/coopkit/coopkit/internal/servername"
	"github.com/coopkit/coopkit/signal/server"
)

// maxReportBytes is above a list of the most rooms.
const maxReportBytes = 1 << 30

// Client calls an [Operator.Handler]. Its methods are the operator's.
type Client struct {
	url   *url.URL
	token string
	http  *http.Client
}

// NewClient takes an http or https URL, or a bare "host:port", which means http. It sends no
// token across the internet in the clear.
func NewClient(address, token string) (*Client, error) {
	if !strings.Contains(address, "://") {
		address = "http://" + address
	}
	u, err := url.Parse(address)
	if err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https" {
		return nil, errors.New("the operator's API is at HOST:PORT, or at an http or https URL")
	}
	if u.Scheme == "http" && !servername.New(cmp.Or(u.Hostname(), "localhost"), "").IsLocal() {
		return nil, fmt.Errorf("the token would go to %s in the clear: use an SSH tunnel, or https", u.Host)
	}
	// A transport of its own goes through no proxy, which would see the token.
	return &Client{url: u, token: token, http: &http.Client{Transport: &http.Transport{DisableKeepAlives: true}}}, nil
}

// Rooms is [Operator.Rooms].
func (c *Client) Rooms(ctx context.Context, q server.Query) (Report, error) {
	return call(ctx, c, "rooms", q)
}

// Orders is [Operator.Orders].
func (c *Client) Orders(ctx context.Context) (Report, error) {
	return call(ctx, c, "orders", struct{}{})
}

// Give is [Operator.Give].
func (c *Client) Give(ctx context.Context, o server.Order) (Report, error) {
	return call(ctx, c, "give", o)
}

// Lift is [Operator.Lift].
func (c *Client) Lift(ctx context.Context, o server.Order) (Report, error) {
	return call(ctx, c, "lift", o)
}

// Notify is [Operator.Notify].
func (c *Client) Notify(ctx context.Context, n Notice) (Report, error) {
	return call(ctx, c, "notify", n)
}

// Drain is [Operator.Drain].
func (c *Client) Drain(ctx context.Context, d Drain) (Report, error) { return call(ctx, c, "drain", d) }

// Backup copies what [HandlerOptions.Backup] writes. After an error, what w has got is no backup.
func (c *Client) Backup(ctx context.Context, w io.Writer) error {
	return c.post(ctx, c.url.JoinPath("backup"), nil, func(body io.Reader) error {
		_, err := io.Copy(w, body)
		return err
	})
}

// Restore sends a backup to [HandlerOptions.Restore].
func (c *Client) Restore(ctx context.Context, backup io.Reader, replace bool) error {
	to := c.url.JoinPath("restore")
	if replace {
		to.RawQuery = "replace"
	}
	return c.post(ctx, to, backup, func(io.Reader) error { return nil })
}

func call[A any](ctx context.Context, c *Client, action string, argument A) (report Report, err error) {
	data, err := json.Marshal(argument)
	if err != nil {
		return report, err
	}
	err = c.post(ctx, c.url.JoinPath(action), bytes.NewReader(data), func(body io.Reader) error {
		return json.NewDecoder(io.LimitReader(body, maxReportBytes)).Decode(&report)
	})
	return report, err
}

func (c *Client) post(ctx context.Context, to *url.URL, body io.Reader, read func(io.Reader) error) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, to.String(), body)
	if err != nil {
		return err
	}
	request.Header.Set("Authorization", "Bearer "+c.token)
	response, err := c.http.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close() //nolint:errcheck // it was only read
	if response.StatusCode == http.StatusOK {
		return read(response.Body)
	}
	text, _ := io.ReadAll(io.LimitReader(response.Body, maxRequestBytes))
	return refusal{response.StatusCode, strings.TrimSpace(string(text))}
}

// refusal is the server's error, in its words.
type refusal struct {
	status int
	text   string
}

func (r refusal) Error() string { return cmp.Or(r.text, http.StatusText(r.status)) }

func (r refusal) Is(target error) bool {
	return r.status != http.StatusServiceUnavailable && r.status == statusOf(target)
}
