package auth

import (
	"cmp"
	"log/slog"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/golang-jwt/jwt/v5"
	"github.com/jonboulle/clockwork"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/viewrank/viewrank/internal/problem"
)

const (
	adminToken  = "admin-0123456789abcdef"
	serverToken = "server-0123456789abcdef"
	secret      = "0123456789abcdef0123456789abcdef"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func start(tb testing.TB, config Config) (*Authenticator, *clockwork.FakeClock) {
	tb.Helper()
	clock := clockwork.NewFakeClockAt(time.Unix(1000, 0))
	a, err := New(tb.Context(), config, clock, slog.New(slog.DiscardHandler))
	require.NoError(tb, err)
	return a, clock
}

func withSecret() Config {
	return Config{AdminToken: adminToken, ServerToken: serverToken, JWTSecret: secret, Issuer: "login", Audience: "site"}
}

// bearer signs good claims with the given changes; nil removes a claim.
func bearer(tb testing.TB, method jwt.SigningMethod, key any, kid string, changes jwt.MapClaims) string {
	tb.Helper()
	claims := jwt.MapClaims{"sub": "7", "name": "读者", "iss": "login", "aud": "site", "exp": 1000 + 3600}
	maps.Copy(claims, changes)
	maps.DeleteFunc(claims, func(_ string, value any) bool { return value == nil })
	token := jwt.NewWithClaims(method, claims)
	token.Header["kid"] = kid
	signed, err := token.SignedString(key)
	require.NoError(tb, err)
	return "Bearer " + signed
}

func hs256(tb testing.TB, changes jwt.MapClaims) string {
	tb.Helper()
	return bearer(tb, jwt.SigningMethodHS256, []byte(secret), "", changes)
}

func TestRoles(t *testing.T) {
	t.Parallel()
	a, _ := start(t, withSecret())
	long := strings.Repeat("读", 255)
	for header, want := range map[string]Caller{
		"":                       {},
		"Bearer " + adminToken:   {Role: Admin},
		"bearer  " + serverToken: {Role: Server},
		hs256(t, nil):            {Reader, "7", "读者"},
		hs256(t, jwt.MapClaims{"name": nil, "nbf": 1010}):  {Reader, "7", ""},
		hs256(t, jwt.MapClaims{"sub": long, "name": long}): {Reader, long, long},
	} {
		got, err := a.Authenticate(t.Context(), header)
		require.NoError(t, err, header)
		assert.Equal(t, want, got)
	}
}

func TestWrongTokens(t *testing.T) {
	t.Parallel()
	a, _ := start(t, withSecret())
	long := strings.Repeat("x", 256)
	for header, cause := range map[string]string{
		adminToken:                                                                  "Bearer",
		"Basic " + adminToken:                                                       "Bearer",
		"Bearer " + adminToken + "0":                                                "not valid",
		"Bearer " + adminToken[:20]:                                                 "not valid",
		"Bearer " + strings.Repeat(long, 33):                                        "longer",
		hs256(t, jwt.MapClaims{"exp": nil}):                                         "exp",
		hs256(t, jwt.MapClaims{"exp": 1}):                                           "expired",
		hs256(t, jwt.MapClaims{"exp": 1000}):                                        "expired",
		hs256(t, jwt.MapClaims{"nbf": 2000}):                                        "not valid yet",
		hs256(t, jwt.MapClaims{"sub": nil}):                                         "sub",
		hs256(t, jwt.MapClaims{"sub": long}):                                        "sub",
		hs256(t, jwt.MapClaims{"name": long}):                                       "name",
		hs256(t, jwt.MapClaims{"iss": "x"}):                                         "issuer",
		hs256(t, jwt.MapClaims{"aud": "x"}):                                         "audience",
		bearer(t, jwt.SigningMethodHS256, []byte(secret+"x"), "", nil):              "not valid",
		bearer(t, jwt.SigningMethodHS512, []byte(secret), "", nil):                  "not valid",
		bearer(t, jwt.SigningMethodNone, jwt.UnsafeAllowNoneSignatureType, "", nil): "not valid",
	} {
		got, err := a.Authenticate(t.Context(), header)
		require.ErrorContains(t, err, cause, header)
		assert.Equal(t, problem.Unauthenticated, problem.CodeOf(err))
		assert.Zero(t, got)
	}
}

func TestUnsetSettingsLetNobodyIn(t *testing.T) {
	t.Parallel()
	a, _ := start(t, Config{})
	for _, header := range []string{"Bearer", "Bearer ", "Bearer \t", hs256(t, nil)} {
		_, err := a.Authenticate(t.Context(), header)
		assert.Equal(t, problem.Unauthenticated, problem.CodeOf(err), header)
	}
}

func TestATokenThatPassedExpires(t *testing.T) {
	t.Parallel()
	a, clock := start(t, Config{JWTSecret: secret})
	_, err := a.Authenticate(t.Context(), hs256(t, nil))
	require.NoError(t, err)
	clock.Advance(time.Hour)
	_, err = a.Authenticate(t.Context(), hs256(t, nil))
	require.ErrorIs(t, err, errExpired)
}

func TestUnsafeSettings(t *testing.T) {
	t.Parallel()
	const url = "https://login.example/keys"
	for config, want := range map[Config]string{
		{AdminToken: "hunter2"}:                           "admin-token",
		{ServerToken: serverToken + "\n"}:                 "server-token",
		{AdminToken: adminToken, ServerToken: adminToken}: "server-token must differ",
		{JWTSecret: "hunter2"}:                            "jwt-secret",
		{JWTSecret: secret, ServerToken: secret}:          "jwt-secret must differ",
		{JWTSecret: secret, JWKSURL: url}:                 "not both",
		{JWKSURL: url, Audience: "site"}:                  "jwt-issuer",
		{JWKSURL: url, Issuer: "login"}:                   "jwt-audience",
		{JWKSURL: "http://login.example/keys"}:            "https",
		{JWKSURL: "login.example"}:                        "jwks-url",
		{Issuer: "login"}:                                 "jwt-secret or jwks-url",
	} {
		err := config.validate()
		require.ErrorContains(t, err, want)
		assert.NotContains(t, err.Error(), cmp.Or(config.AdminToken, config.ServerToken, config.JWTSecret, "hunter2"))
	}
}

func TestAdminTokenIsGeneratedOnce(t *testing.T) {
	t.Parallel()
	dir := filepath.Join(t.TempDir(), "data")
	var (
		wg     sync.WaitGroup
		tokens [16]string
	)
	for i := range tokens {
		wg.Go(func() {
			token, _, err := AdminToken(dir)
			assert.NoError(t, err)
			tokens[i] = token
		})
	}
	wg.Wait()
	token, path, err := AdminToken(dir)
	require.NoError(t, err)
	require.NoError(t, Config{AdminToken: token}.validate())
	for _, other := range tokens {
		assert.Equal(t, token, other)
	}
	info, err := os.Stat(path)
	require.NoError(t, err)
	assert.Equal(t, os.FileMode(0o600), info.Mode())

	require.NoError(t, os.WriteFile(path, nil, 0o600))
	_, _, err = AdminToken(dir)
	require.ErrorContains(t, err, "is empty")
}

func FuzzAuthenticate(f *testing.F) {
	a, _ := start(f, withSecret())
	f.Add(hs256(f, nil))
	f.Add("Bearer " + adminToken)
	f.Fuzz(func(t *testing.T, header string) {
		caller, err := a.Authenticate(t.Context(), header)
		switch {
		case err != nil:
			require.Equal(t, problem.Unauthenticated, problem.CodeOf(err))
		case caller.Role == Admin:
			require.Contains(t, header, adminToken)
		case caller.Role == Anonymous:
			require.Empty(t, header)
		}
	})
}

func BenchmarkAuthenticate(b *testing.B) {
	a, _ := start(b, withSecret())
	for name, header := range map[string]string{"anonymous": "", "server": "Bearer " + serverToken, "reader": hs256(b, nil)} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				_, _ = a.Authenticate(b.Context(), header)
			}
		})
	}
}
