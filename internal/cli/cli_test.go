package cli_test

import (
	"context"
	"net/http"
	"regexp"
	"strings"
	"sync"
	"testing"

	"github.com/alecthomas/kong"
	"github.com/alicebob/miniredis/v2"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/viewrank/viewrank/internal/cli"
	"github.com/viewrank/viewrank/server/config"
)

const secret = "hush-0123456789-0123456789-0123456789"

// run runs the command line on a new data-dir, unless args name one.
func run(t *testing.T, args ...string) (code int, output string) {
	t.Helper()
	var out strings.Builder
	code = cli.Run(t.Context(), "v1.2.3", append([]string{"--data-dir", t.TempDir()}, args...), &out, &out)
	return code, out.String()
}

func variableOf(setting string) string {
	return "VIEWRANK_" + strings.ToUpper(strings.ReplaceAll(setting, "-", "_"))
}

func TestVersion(t *testing.T) {
	t.Parallel()
	code, output := run(t, "--version")
	assert.Zero(t, code)
	assert.Equal(t, "viewrank v1.2.3\n", output)
}

func TestHelpListsEverySettingAsFlagAndVariable(t *testing.T) {
	t.Parallel()
	code, help := run(t, "--help")
	require.Zero(t, code)
	settings := kong.Must(&config.Settings{}, kong.NoDefaultHelp()).Model.Flags
	require.NotEmpty(t, settings)
	for _, setting := range settings {
		assert.Contains(t, help, "--"+setting.Name)
		assert.Contains(t, help, "($"+variableOf(setting.Name)+")")
	}
	for _, command := range []string{"serve", "flush", "rebuild", "check"} {
		assert.Regexp(t, `(?m)^  `+command+` `, help)
	}
}

func TestABadValueNamesItsSettingAndNoSecret(t *testing.T) {
	for _, bad := range [][2]string{
		{"listen", "8080"},
		{"metrics-listen", "9090"},
		{"log-level", "loud"},
		{"log-format", "xml"},
		{"demo", "perhaps"},
		{"database-url", "postgres://user:" + secret + "@127.0.0.1/db"},
		{"database-url", "mysql://user:" + secret + "%@127.0.0.1/db"},
		{"database-url", "mysql://user:" + secret + "@127.0.0.1"},
		{"database-url", "user:" + secret + "@127.0.0.1"},
		{"redis-url", "http://:" + secret + "@127.0.0.1"},
		{"redis-url", "redis://:" + secret + "/@127.0.0.1"},
		{"redis-url", "redis://127.0.0.1?password=" + secret},
		{"redis-prefix", "{a}"},
		{"flush-interval", "10"},
		{"flush-interval", "0s"},
		{"timezone", "Mars/Olympus"},
		{"dedupe-window", "1ms"},
		{"trending-half-life", "1s"},
		{"rate-limit", "many"},
		{"rate-algorithm", "leaky"},
		{"trusted-proxies", "everyone"},
		{"admin-token", secret + " and a space"},
		{"server-token", secret[:8]},
		{"jwt-secret", secret[:20]},
		{"jwks-url", "ftp://user:" + secret + "@127.0.0.1"},
	} {
		setting, value := bad[0], bad[1]
		t.Run(setting, func(t *testing.T) {
			refused := func(args ...string) {
				code, output := run(t, args...)
				assert.NotZero(t, code, value)
				assert.Contains(t, output, setting)
				assert.NotContains(t, output, secret[:8])
			}
			t.Setenv("VIEWRANK_LISTEN", "127.0.0.1:0")
			refused("--" + setting + "=" + value)
			t.Setenv(variableOf(setting), value)
			refused()
		})
	}
}

func TestAFlagOverridesItsVariable(t *testing.T) {
	t.Setenv("VIEWRANK_REDIS_URL", "nonsense")
	code, output := run(t, "import", "--create", sampleFile(t), "--redis-url=")
	assert.Zero(t, code, output)
}

func TestFlushAndRebuildNeedRedis(t *testing.T) {
	t.Parallel()
	for _, command := range []string{"flush", "rebuild"} {
		code, output := run(t, command)
		assert.Equal(t, 1, code)
		assert.Contains(t, output, "redis-url is not set")
	}
}

func TestAWrongRedisPasswordStopsTheStart(t *testing.T) {
	t.Parallel()
	redis := miniredis.RunT(t)
	redis.RequireAuth("another")
	code, output := run(t, "--listen=127.0.0.1:0", "--redis-url=redis://:"+secret+"@"+redis.Addr())
	assert.Equal(t, 1, code)
	assert.Regexp(t, "^viewrank: redis-url: .*WRONGPASS", output)
	assert.NotContains(t, output, secret)
}

// serverLog is a log that tells when the server is up.
type serverLog struct {
	mu   sync.Mutex
	text strings.Builder
	api  chan string
}

var apiPattern = regexp.MustCompile(`msg=serving .* api=(\S+)`)

func (l *serverLog) Write(line []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if match := apiPattern.FindSubmatch(line); match != nil {
		l.api <- string(match[1])
	}
	return l.text.Write(line)
}

func TestTheLogHoldsNoSecret(t *testing.T) {
	t.Parallel()
	redis := miniredis.RunT(t)
	redis.RequireAuth(secret)
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	log, exited := &serverLog{api: make(chan string, 1)}, make(chan int, 1)
	args := []string{
		"--listen=127.0.0.1:0", "--log-level=debug", "--data-dir", t.TempDir(), "--redis-url=redis://:" + secret + "@" + redis.Addr(),
		"--admin-token", secret + "a", "--server-token", secret + "b", "--jwt-secret", secret + "c",
	}
	go func() { exited <- cli.Run(ctx, "", args, log, log) }()
	var api string
	select {
	case api = <-log.api:
	case <-exited:
		t.Fatal(log.text.String())
	}

	redis.Close()
	for _, token := range []string{secret + "a", secret + "wrong"} {
		request, err := http.NewRequestWithContext(ctx, http.MethodGet, api+"?query={tags{name}}", nil)
		require.NoError(t, err)
		request.Header.Set("Authorization", "Bearer "+token)
		response, err := http.DefaultClient.Do(request)
		require.NoError(t, err)
		require.NoError(t, response.Body.Close())
	}
	stop()
	require.Zero(t, <-exited)
	assert.Contains(t, log.text.String(), "level=WARN", "the outage is logged")
	assert.NotContains(t, log.text.String(), secret)
}
