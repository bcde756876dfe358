package auth

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/x509"
	"encoding/base64"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/golang-jwt/jwt/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/viewrank/viewrank/internal/problem"
)

// login publishes one key under the id in kid, fails while that is "down" and never answers while it is "hung".
// A kid that starts with a brace is the whole answer.
type login struct {
	config  Config
	public  ed25519.PublicKey
	private ed25519.PrivateKey
	kid     atomic.Value
	hits    atomic.Int32
}

func startLogin(t *testing.T, kid string) *login {
	t.Helper()
	public, private, err := ed25519.GenerateKey(nil)
	require.NoError(t, err)
	l := &login{public: public, private: private}
	l.kid.Store(kid)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		l.hits.Add(1)
		switch kid := fmt.Sprint(l.kid.Load()); {
		case strings.HasPrefix(kid, "{"):
			_, _ = fmt.Fprint(w, kid)
		case kid == "down":
			w.WriteHeader(http.StatusBadGateway)
		case kid == "hung":
			<-r.Context().Done()
		default:
			_, _ = fmt.Fprintf(w, `{"keys":[{"kty":"OKP","crv":"Ed25519","kid":%q,"x":%q}]}`, kid, base64.RawURLEncoding.EncodeToString(public))
		}
	}))
	t.Cleanup(server.Close)
	l.config = Config{JWKSURL: server.URL, Issuer: "login", Audience: "site"}
	return l
}

func (l *login) signIn(t *testing.T, a *Authenticator, kid string) error {
	t.Helper()
	_, err := a.Authenticate(t.Context(), bearer(t, jwt.SigningMethodEdDSA, l.private, kid, nil))
	return err
}

func (l *login) awaitSignIn(t *testing.T, a *Authenticator, kid string, want error) {
	t.Helper()
	require.EventuallyWithT(t, func(c *assert.CollectT) {
		assert.ErrorIs(c, l.signIn(t, a, kid), want)
	}, 10*time.Second, time.Millisecond)
}

func TestKeysRotate(t *testing.T) {
	t.Parallel()
	l := startLogin(t, "first")
	a, clock := start(t, l.config)
	l.awaitSignIn(t, a, "first", nil)

	l.kid.Store("second")
	clock.Advance(minFetchGap)
	l.awaitSignIn(t, a, "second", nil)
	require.ErrorIs(t, l.signIn(t, a, "first"), errWrongToken, "a token that passed goes with its key")

	l.kid.Store("third")
	clock.Advance(refreshInterval)
	l.awaitSignIn(t, a, "second", errWrongToken)
}

func TestPublicKeyIsNoSecret(t *testing.T) {
	t.Parallel()
	l := startLogin(t, "first")
	a, _ := start(t, l.config)
	_, err := a.Authenticate(t.Context(), bearer(t, jwt.SigningMethodHS256, []byte(l.public), "first", nil))
	require.ErrorIs(t, err, errWrongToken)
}

func TestUnknownKeysShareOneFetch(t *testing.T) {
	t.Parallel()
	for _, state := range []string{"first", "down", "hung", `{"error":"busy"}`} {
		l := startLogin(t, "first")
		a, clock := start(t, l.config)
		l.awaitSignIn(t, a, "first", nil)

		l.kid.Store(state)
		clock.Advance(minFetchGap)
		for i := range 100 {
			require.ErrorIs(t, l.signIn(t, a, strconv.Itoa(i)), errWrongToken)
		}
		require.NoError(t, l.signIn(t, a, "first"), state)
		require.LessOrEqual(t, l.hits.Load(), int32(2), state)
	}
}

func TestLoginServiceDownAtStart(t *testing.T) {
	t.Parallel()
	l := startLogin(t, "down")
	a, clock := start(t, l.config)
	assert.Equal(t, problem.Unavailable, problem.CodeOf(l.signIn(t, a, "first")))

	l.kid.Store("first")
	clock.Advance(minFetchGap)
	l.awaitSignIn(t, a, "first", nil)
}

func TestABadKeySpoilsNoOther(t *testing.T) {
	t.Parallel()
	l := startLogin(t, "down")
	certificate, err := x509.CreateCertificate(rand.Reader, &x509.Certificate{}, &x509.Certificate{}, l.public, l.private)
	require.NoError(t, err)
	key := func(kid, more string) string {
		return fmt.Sprintf(`{"kty":"OKP","crv":"Ed25519","alg":"EdDSA","kid":%q,"x":%q%s}`, kid, base64.RawURLEncoding.EncodeToString(l.public), more)
	}
	unusable := strings.Join([]string{
		`{"kty":"RSA","kid":"short"}`, `{"kty":"AKP","kid":"unknown"}`, `{"kty":"oct","kid":"secret","k":"AAAA"}`,
		`{"kid":7}`, `null`, key("encrypts", `,"use":"enc"`),
	}, ",")
	l.kid.Store(`{"keys":[` + strings.Join([]string{
		key("thumbprint", fmt.Sprintf(`,"x5t":"A1:B2","x5c":[%q]`, base64.StdEncoding.EncodeToString(certificate))),
		key("chain", `,"x5c":"not a list","x5t#S256":7,"x5u":"nowhere"`), unusable, key("plain", ""),
	}, ",") + `]}`)
	a, clock := start(t, l.config)
	for _, kid := range []string{"plain", "thumbprint", "chain"} {
		l.awaitSignIn(t, a, kid, nil)
	}
	for _, kid := range []string{"short", "unknown", "secret", "encrypts"} {
		require.ErrorIs(t, l.signIn(t, a, kid), errWrongToken, kid)
	}

	l.kid.Store(`{"keys":[` + unusable + `]}`)
	clock.Advance(refreshInterval)
	l.awaitSignIn(t, a, "plain", errWrongToken)
}
