package admin

import (
	"context"
	"errors"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/coopkit/coopkit/signal/server"
)

const token = "sixteen or more bytes"

func handlerOf(t testing.TB, log io.Writer, backup func(context.Context, io.Writer) error) http.Handler {
	s, err := server.New(server.Options{})
	require.NoError(t, err)
	o, err := New(s, Options{Logger: slog.New(slog.NewTextHandler(log, nil))})
	require.NoError(t, err)
	t.Cleanup(o.Close)
	_, err = o.Handler(HandlerOptions{Token: "short"})
	require.Error(t, err)
	handler, err := o.Handler(HandlerOptions{Token: token, Backup: backup})
	require.NoError(t, err)
	return handler
}

func post(handler http.Handler, token, path, body string) *httptest.ResponseRecorder {
	request, answer := httptest.NewRequest(http.MethodPost, path, strings.NewReader(body)), httptest.NewRecorder()
	request.Header.Set("Authorization", "Bearer "+token)
	handler.ServeHTTP(answer, request)
	return answer
}

func TestEachActionNeedsTheTokenAndIsLogged(t *testing.T) {
	var log strings.Builder
	handler := handlerOf(t, &log, nil)
	for action, body := range map[string]string{
		"rooms": "", "orders": "", "give": `{"kind": "ban", "subject": "bob"}`, "notify": `{"text": "hello"}`, "drain": "{}",
	} {
		for _, wrong := range []string{"", token + "x"} {
			assert.Equal(t, http.StatusUnauthorized, post(handler, wrong, "/"+action, body).Code)
		}
		assert.NotContains(t, log.String(), "action="+action)
		assert.Equal(t, http.StatusOK, post(handler, token, "/"+action, body).Code)
		assert.Contains(t, log.String(), "action="+action)
	}
	assert.Contains(t, log.String(), "bob")
	assert.NotContains(t, log.String(), token)
	assert.Equal(t, 1, strings.Count(log.String(), "a wrong token"))

	mistyped := post(handler, token, "/give", `{"kind": "ban", "subject": "cy", "till": "2030-01-01T00:00:00Z"}`)
	assert.Equal(t, http.StatusBadRequest, mistyped.Code)
	assert.Contains(t, mistyped.Body.String(), "till")
}

func TestAClientGetsTheServersErrors(t *testing.T) {
	web := httptest.NewServer(handlerOf(t, io.Discard, func(_ context.Context, w io.Writer) error {
		_, _ = w.Write(make([]byte, 1<<20))
		return errors.New("the disk has failed")
	}))
	defer web.Close()
	client, err := NewClient(web.URL, token)
	require.NoError(t, err)
	_, err = client.Lift(t.Context(), banOf("bob"))
	assert.ErrorIs(t, err, ErrNotFound)
	_, err = client.Notify(t.Context(), Notice{})
	assert.ErrorIs(t, err, ErrInvalid)
	assert.ErrorIs(t, client.Backup(t.Context(), io.Discard), io.ErrUnexpectedEOF, "half a backup is none")

	_, err = NewClient("game.example:9000", token)
	assert.ErrorContains(t, err, "in the clear")
}

func FuzzHandler(f *testing.F) {
	f.Add(`{"kind": "ban", "address": "::ffff:0:0/95"}`)
	handler := handlerOf(f, io.Discard, nil)
	f.Fuzz(func(t *testing.T, body string) {
		for _, path := range []string{"/rooms", "/give", "/lift", "/notify", "/drain"} {
			require.Less(t, post(handler, token, path, body).Code, http.StatusInternalServerError)
		}
	})
}
