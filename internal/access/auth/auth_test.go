package auth

import (
	"cmp"
	"encoding/json"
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
		"Token " + adminToken:                                                       "Bearer",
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

func TestAProxysLoginIsAnonymous(t *testing.T) {
	t.Parallel()
	a, _ := start(t, withSecret())
	for _, header := range []string{"Basic dXNlcjpwYXNz", "basic " + adminToken, `Digest username="user"`, "Negotiate YII=", "NTLM TlRM"} {
		got, err := a.Authenticate(t.Context(), header)
		require.NoError(t, err, header)
		assert.Zero(t, got, header)
	}
}

func TestATokenMustNameThisSite(t *testing.T) {
	t.Parallel()
	config := withSecret()
	config.Audience = "site, https://example.com"
	a, _ := start(t, config)
	for name, c := range map[string]struct {
		claims   jwt.MapClaims
		accepted bool
	}{
		"one of several aud":            {jwt.MapClaims{"aud": []string{"other", "site"}}, true},
		"Clerk's session token":         {jwt.MapClaims{"aud": nil, "azp": "https://example.com"}, true},
		"Cognito's access token":        {jwt.MapClaims{"aud": nil, "client_id": "site", "token_use": "access"}, true},
		"aud beside a client":           {jwt.MapClaims{"azp": "app", "client_id": []int{3}}, true},
		"nobody":                        {jwt.MapClaims{"aud": nil}, false},
		"empty claims":                  {jwt.MapClaims{"aud": []string{}, "azp": "", "client_id": ""}, false},
		"another origin":                {jwt.MapClaims{"aud": nil, "azp": "https://example.com.example.org"}, false},
		"another client":                {jwt.MapClaims{"aud": nil, "client_id": "other"}, false},
		"this client, for another API":  {jwt.MapClaims{"aud": "other", "azp": "site", "client_id": "site"}, false},
		"this client, for another azp":  {jwt.MapClaims{"aud": nil, "azp": "other", "client_id": "site"}, false},
		"this client of another issuer": {jwt.MapClaims{"aud": nil, "client_id": "site", "iss": "other"}, false},
	} {
		got, err := a.Authenticate(t.Context(), hs256(t, c.claims))
		assert.Equal(t, c.accepted, err == nil, "%s: %v", name, err)
		assert.Equal(t, c.accepted, got.Role == Reader, name)
	}
}

func TestANumericSubjectKeepsEveryDigit(t *testing.T) {
	t.Parallel()
	a, _ := start(t, withSecret())
	for _, sub := range []json.Number{"7", "9007199254740993", "123456789012345678901234567890"} {
		got, err := a.Authenticate(t.Context(), hs256(t, jwt.MapClaims{"sub": sub}))
		require.NoError(t, err)
		assert.Equal(t, sub.String(), got.Subject)
	}
	for _, sub := range []any{7.5, json.Number("1e21"), true, []string{"7"}, json.RawMessage("null")} {
		_, err := a.Authenticate(t.Context(), hs256(t, jwt.MapClaims{"sub": sub}))
		assert.ErrorContains(t, err, "sub claim", sub)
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
		{JWTSecret: secret, Audience: "site,"}:            "jwt-audience",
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
