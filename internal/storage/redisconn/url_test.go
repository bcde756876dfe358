package redisconn

import (
	"testing"

	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/require"
)

func TestParse(t *testing.T) {
	t.Parallel()
	for url, want := range map[string]target{
		"redis://cache":                    {"", defaultTimeout, redis.UniversalOptions{Addrs: []string{"cache:6379"}}},
		"redis://ann:p%2F@ss@[::1]:7/3":    {"", defaultTimeout, redis.UniversalOptions{Addrs: []string{"[::1]:7"}, Username: "ann", Password: "p/@ss", DB: 3}},
		"redis+cluster://:pw@a:1,[::1],c/": {cluster, defaultTimeout, redis.UniversalOptions{Addrs: []string{"a:1", "[::1]:6379", "c:6379"}, Password: "pw"}},
		"redis+sentinel://:pw@a,b:2/main/1?sentinel-username=s&sentinel-password=t": {sentinel, defaultTimeout, redis.UniversalOptions{
			Addrs: []string{"a:26379", "b:2"}, Password: "pw", MasterName: "main", DB: 1, SentinelUsername: "s", SentinelPassword: "t",
		}},
	} {
		got, err := parse(url)
		require.NoError(t, err, url)
		require.Equal(t, want, *got, url)
	}
}

func TestBadURLsAreExplainedWithoutThePassword(t *testing.T) {
	t.Parallel()
	for url, want := range map[string]string{
		"":                                       "starts with redis://",
		"http://:hunter2@a":                      "starts with redis://",
		"redis://:hunter2@":                      "not host or host:port",
		"redis://ann:hunter2":                    "not host or host:port",
		"redis://ann:hunter2?x@a":                "not host or host:port",
		"redis://ann:1/hunter2@a":                "percent-encode",
		"redis://ann:1#hunter2@a":                "percent-encode",
		"redis://ann:1?hunter2@a":                "unknown parameter",
		"redis://:hunter2%zz@a":                  "percent-encode",
		"redis://:hunter2@a?timeout=5":           "not a duration",
		"redis://:hunter2@a:70000":               "65535",
		"redis://:hunter2@a,b":                   "several",
		"redis://:hunter2@a/-1":                  "not a number",
		"redis+cluster://:hunter2@a/1":           "only database 0",
		"redis+sentinel://:hunter2@a":            "names its master",
		"redis://:hunter2@a?tls-ca=ca.pem":       "rediss takes tls-ca",
		"rediss://:hunter2@a?skip_verify=true":   "unknown parameter",
		"rediss://:hunter2@a?tls-ca=missing.pem": "read the file that tls-ca names",
		"rediss://:hunter2@a?tls-ca=url.go":      "no PEM certificate",
	} {
		_, err := parse(url)
		require.ErrorContains(t, err, want, url)
		require.NotContains(t, err.Error(), "hunter2", url)
	}
}
