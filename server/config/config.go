// Package config declares viewrank's settings. To the viewrank program each is a flag and a
// VIEWRANK_ variable; a Go program starts from [Default], or from [Parse].
package config

import (
	"errors"
	"fmt"
	"log/slog"
	"net"
	"path/filepath"
	"regexp"
	"time"
	_ "time/tzdata" // so that zones work on machines that have none

	"github.com/alecthomas/kong"
)

// Settings configures a server, and every command that works on its stores.
type Settings struct {
	Listen        string `default:"127.0.0.1:8080" group:"Server" help:"Address to serve on."`
	MetricsListen string `group:"Server" placeholder:"ADDRESS" help:"Address for /metrics and /debug/pprof/. Keep it private. Off by default."`
	Demo          bool   `group:"Server" help:"Use sample posts and views, in a store of their own under data-dir."`

	LogLevel  slog.Level `default:"info" group:"Server" help:"debug, info, warn or error."`
	LogFormat string     `default:"text" enum:"text,json" group:"Server" help:"text or json."`

	DataDir       string        `default:"./data" group:"Storage" help:"Folder for the SQLite file and the generated admin token."`
	DatabaseURL   string        `group:"Storage" placeholder:"URL" help:"mysql:// or postgres://user:password@host:port/database. SQLite by default."`
	RedisURL      string        `group:"Storage" placeholder:"URL" help:"redis://, rediss://, redis+sentinel:// or redis+cluster://. None by default."`
	RedisPrefix   string        `default:"viewrank" group:"Storage" help:"Starts every Redis key."`
	FlushInterval time.Duration `default:"10s" group:"Storage" help:"How often views move from Redis to SQL."`
	WatchBinlog   bool          `group:"Storage" help:"Follow MySQL's binary log, so that rows changed straight in SQL show within a second, not a minute."`

	Timezone             Zone          `default:"UTC" group:"Counting" help:"IANA zone in which days, weeks, months and years are cut."`
	AcceptTimezoneChange bool          `group:"Counting" help:"Start even though stored views were dated in another zone."`
	DedupeWindow         time.Duration `default:"30m" group:"Counting" help:"A visitor counts once per post in this time. 0 counts every view."`
	AddressCap           AddressCap    `default:"50" group:"Counting" help:"Views that one public address adds to one post in a day, or a twentieth of its day if that is more. off counts them all."`
	IgnoreAddresses      []string      `group:"Counting" placeholder:"RANGE" help:"Addresses or ranges whose views are not counted, such as the office."`
	TrendingHalfLife     time.Duration `default:"6h" group:"Counting" help:"Time in which a view's weight in trending halves."`

	SiteURL       []string `group:"Discovery" name:"site-url" placeholder:"URL" help:"Where the site is. viewrank then finds its posts by itself. Further URLs are other names of the same site."`
	ListedPaths   []string `group:"Discovery" placeholder:"PATTERN" help:"Pages to put on the boards whatever discovery thinks, such as /notes/*."`
	UnlistedPaths []string `group:"Discovery" placeholder:"PATTERN" help:"Pages to keep off the boards, such as /legal/*."`

	Public         Figures       `default:"counts" group:"Access" help:"What needs no token: ranks (no numbers), counts (and current boards), or all (also histories and the dashboard)."`
	RateLimit      RateLimit     `default:"600/1m" group:"Access" help:"Operations per client address, or off."`
	RateAlgorithm  RateAlgorithm `default:"token-bucket" group:"Access" help:"token-bucket, sliding-window or fixed-window."`
	TrustedProxies []string      `default:"private,cloudflare" group:"Access" help:"Who may set X-Forwarded-For: private, cloudflare, ranges, or none."`
	CORSOrigins    []string      `default:"*" group:"Access" name:"cors-origins" help:"Origins whose pages may call the API."`
	AdminToken     string        `group:"Access" placeholder:"TOKEN" help:"Bearer token for edits. Generated into data-dir by default."`
	ServerToken    string        `group:"Access" placeholder:"TOKEN" help:"Bearer token for a web tier that calls recordViews."`
	StatsToken     string        `group:"Access" placeholder:"TOKEN" help:"Bearer token that reads every figure and edits nothing."`
	JWTSecret      string        `group:"Access" placeholder:"SECRET" help:"Verifies readers' HS256 tokens."`
	JWKSURL        string        `group:"Access" name:"jwks-url" placeholder:"URL" help:"Publishes the keys that verify readers' tokens."`
	JWTIssuer      string        `group:"Access" placeholder:"ISS" help:"Required iss of readers' tokens. Needed with jwks-url."`
	JWTAudience    string        `group:"Access" placeholder:"AUD" help:"Required aud of readers' tokens, or else azp or client_id; several with commas. Needed with jwks-url."`
}

// Zone is a time zone setting.
type Zone struct{ *time.Location }

// UnmarshalText reads an IANA name. "Local" is refused, since servers could differ on it.
func (z *Zone) UnmarshalText(text []byte) (err error) {
	if z.Location, err = time.LoadLocation(string(text)); err != nil || string(text) == "Local" {
		return fmt.Errorf("%q is not an IANA time zone, such as Europe/Berlin", text)
	}
	return nil
}

// Default returns the settings that the viewrank program has when it is given none.
func Default() Settings {
	settings, err := Parse(nil)
	if err != nil {
		panic(err) // a default is misspelled
	}
	return settings
}

// Parse reads flags such as "--timezone=Asia/Shanghai" over the defaults. It reads no environment variable.
func Parse(flags []string) (Settings, error) {
	var settings Settings
	parser, err := kong.New(&settings, kong.NoDefaultHelp())
	if err == nil {
		_, err = parser.Parse(flags)
	}
	return settings, err
}

var prefixPattern = regexp.MustCompile(`^[\w.:-]{1,64}$`)

// Validate names the first setting that is out of range.
func (s *Settings) Validate() error {
	if err := s.RateLimit.check(); err != nil {
		return fmt.Errorf("rate-limit: %w", err)
	}
	switch {
	case s.Timezone.Location == nil:
		return errors.New("timezone: is not set; start from config.Default()")
	case new(Zone).UnmarshalText([]byte(s.Timezone.String())) != nil:
		return fmt.Errorf("timezone: %q is not an IANA time zone, such as Europe/Berlin", s.Timezone)
	case s.Public < SeeRanks || s.Public > SeeAll:
		return errors.New("public: must be SeeRanks, SeeCounts or SeeAll")
	case s.RateAlgorithm < TokenBucket || s.RateAlgorithm > FixedWindow:
		return errors.New("rate-algorithm: must be TokenBucket, SlidingWindow or FixedWindow")
	case !isAddress(s.Listen):
		return fmt.Errorf("listen: %q is not host:port, such as 127.0.0.1:8080 or :8080", s.Listen)
	case s.MetricsListen != "" && !isAddress(s.MetricsListen):
		return fmt.Errorf("metrics-listen: %q is not host:port, such as 127.0.0.1:9090", s.MetricsListen)
	case s.DataDir == "":
		return errors.New("data-dir: must not be empty")
	case !prefixPattern.MatchString(s.RedisPrefix):
		return errors.New("redis-prefix: must be 1 to 64 letters, digits and the signs _ . : -")
	case s.FlushInterval < 10*time.Millisecond || s.FlushInterval > time.Hour:
		return errors.New("flush-interval: must be 10ms to 1h")
	case s.DedupeWindow != 0 && (s.DedupeWindow < time.Second || s.DedupeWindow > 366*24*time.Hour):
		return errors.New("dedupe-window: must be 0, or 1s to a year")
	case s.TrendingHalfLife < time.Minute || s.TrendingHalfLife > 90*24*time.Hour:
		return errors.New("trending-half-life: must be 1m to 90 days")
	}
	return nil
}

func isAddress(address string) bool {
	_, _, err := net.SplitHostPort(address)
	return err == nil
}

// Effective returns the settings to run with. The demo never touches the user's stores.
func (s *Settings) Effective() Settings {
	effective := *s
	if s.Demo {
		effective.DataDir, effective.DatabaseURL, effective.RedisURL = filepath.Join(s.DataDir, "demo"), "", ""
		effective.AcceptTimezoneChange, effective.WatchBinlog, effective.Public = true, false, SeeAll
		effective.SiteURL = nil
	}
	return effective
}
