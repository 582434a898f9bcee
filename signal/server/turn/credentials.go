package turn

import (
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha1"
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"fmt"
	"net/netip"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/pion/stun/v4"
	pion "github.com/pion/turn/v5"

	"github.com/coopkit/coopkit/internal/server/frames"
	"github.com/coopkit/coopkit/signal"
	"github.com/coopkit/coopkit/signal/server"
)

const (
	// credentialLife is how long credentials can make new allocations.
	credentialLife = 24 * time.Hour
	// overtime is how much longer they keep an allocation going. WebRTC cannot hand
	// a live one new credentials, and a link must not die of its age.
	overtime  = 6 * 24 * time.Hour
	minSecret = 16
)

// issuer makes credentials by the TURN REST scheme (draft-uberti-behave-turn-rest):
// the username is "EXPIRY:USER", and the credential its HMAC. Here USER is a mark
// of the member's address, a dot and random text, and then a dot and a mark of any subject.
type issuer struct {
	urls   []string
	secret []byte
}

// Outside stands for a TURN server elsewhere that shares a secret of at least 16
// bytes, such as coturn with use-auth-secret. Its URLs are such as
// "turn:example.com:3478?transport=udp". Quotas, and where it relays to, are that
// server's own business.
func Outside(urls []string, secret []byte) (server.TURN, error) {
	if len(secret) < minSecret {
		return nil, fmt.Errorf("a TURN secret must be at least %d bytes", minSecret)
	}
	if err := checkURLs(urls); err != nil {
		return nil, err
	}
	return issuer{slices.Clone(urls), slices.Clone(secret)}, nil
}

func checkURLs(urls []string) error {
	for _, url := range urls {
		if _, err := stun.ParseURI(url); err != nil {
			return fmt.Errorf("%q is no URL such as turn:example.com:3478: %w", url, err)
		}
	}
	if !frames.Sound(signal.ICE{URLs: urls}) {
		return errors.New("a TURN server has 1 to 8 URLs, of at most 256 bytes")
	}
	return nil
}

func (i issuer) Credentials(address netip.Prefix) signal.ICE {
	return i.lend(server.Caller{Address: address})
}

func (i issuer) lend(to server.Caller) signal.ICE {
	username := fmt.Sprintf("%d:%x.%s", time.Now().Add(credentialLife).Unix(), i.mark(to.Address.String()), rand.Text()[:12])
	if to.Subject != "" {
		username += fmt.Sprintf(".%x", i.mark("subject "+string(to.Subject)))
	}
	return signal.ICE{URLs: i.urls, Username: username, Credential: i.credential(username)}
}

// mark stands for a text in a username, which travels in the clear.
func (i issuer) mark(text string) []byte {
	mac := hmac.New(sha256.New, i.secret)
	mac.Write([]byte(text))
	return mac.Sum(nil)[:8]
}

func (issuer) Stats() server.TURNStats { return server.TURNStats{} }

func (i issuer) credential(username string) string {
	mac := hmac.New(sha1.New, i.secret)
	mac.Write([]byte(username))
	return base64.StdEncoding.EncodeToString(mac.Sum(nil))
}

// key returns what pion checks a request against. It serves any method but
// Allocate only for a live allocation of the same user.
func (i issuer) key(request *pion.RequestAttributes) (user string, key []byte, ok bool) {
	expiry, user, _ := strings.Cut(request.Username, ":")
	seconds, err := strconv.ParseInt(expiry, 10, 64)
	late := time.Since(time.Unix(seconds, 0))
	expired := late >= overtime || late >= 0 && request.Method == stun.MethodAllocate
	if err != nil || user == "" || expired {
		return "", nil, false
	}
	return user, pion.GenerateAuthKey(request.Username, request.Realm, i.credential(request.Username)), true
}

func addressMark(user string) string {
	mark, _, _ := strings.Cut(user, ".")
	return mark
}

// subjectMark returns "" for a user that has not signed in.
func subjectMark(user string) string {
	_, rest, _ := strings.Cut(user, ".")
	_, mark, _ := strings.Cut(rest, ".")
	return mark
}
