// Package redisstore buffers views in Redis and keeps the current boards there.
//
// Each step is one Lua script, so it happens whole or not at all, and each
// script checks the epoch and the presence of the keys that it relies on. No
// script does work that grows with the number of posts, but for one count after an upgrade. The client must never
// resend a command by itself: set its MaxRetries to -1.
package redisstore

import (
	"context"
	"embed"
	"errors"
	"fmt"
	"strings"
	"sync/atomic"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/viewrank/viewrank/internal/storage/redisconn"
	"github.com/viewrank/viewrank/ranking"
	"github.com/viewrank/viewrank/scheduler/batch"
)

const (
	// boardGrace keeps a board past its period, for servers with slow clocks and for a change of zone.
	boardGrace = 48 * time.Hour
	// upkeepTimeout is for work on which no request waits.
	upkeepTimeout = 2 * time.Second
	// attempts lets a read outlive a dropped connection: SQL's answer would lack the buffered views.
	attempts = 3
)

// Config holds a Buffer's settings.
type Config struct {
	ranking.StoreConfig
	Prefix string // starts every key
	Site   string // identifies the database behind this buffer
}

// Buffer implements ranking.Buffer.
type Buffer struct {
	client redis.UniversalClient
	config Config
	keys   keys
	lua    scripts

	spilling *batch.Group[struct{}, struct{}]
	lastCall atomic.Int64 // its number of views, until a step of spilling has seen it
}

var _ ranking.Buffer = (*Buffer)(nil)

// New returns a Buffer on client.
func New(client redis.UniversalClient, config Config) *Buffer {
	b := &Buffer{client: client, config: config, keys: newKeys(config.Prefix), lua: loadScripts()}
	b.spilling = batch.New(1, func(ctx context.Context, _ []struct{}) (struct{}, error) {
		ctx, cancel := context.WithTimeout(ctx, spillTimeout)
		defer cancel()
		return struct{}{}, b.spill(ctx, 0)
	})
	return b
}

// MetaKey returns the key that ties the prefix to one site.
func (b *Buffer) MetaKey() string { return b.keys.meta() }

//go:embed lua
var luaFiles embed.FS

type scripts struct {
	record, waiting, spill, announce         *redis.Script
	scores, leaders, window, places          *redis.Script
	seal, scan, release                      *redis.Script
	state, reset                             *redis.Script
	beginLoad, loadRows, finishLoad, compare *redis.Script
}

func loadScripts() scripts {
	return scripts{
		record:     script("inbox", "boards", "raise", "visits", "record"),
		waiting:    script("waiting"),
		spill:      script("inbox", "boards", "raise", "spill"),
		leaders:    script("inbox", "readable", "leaders"),
		scores:     script("inbox", "readable", "scores"),
		window:     script("readable", "range"),
		places:     script("readable", "places"),
		announce:   script("announce"),
		seal:       script("seal"),
		scan:       script("scan"),
		release:    script("release"),
		state:      script("boards", "state"),
		reset:      script("reset"),
		beginLoad:  script("inbox", "boards", "recount", "begin_load"),
		loadRows:   script("inbox", "boards", "expected", "load_rows"),
		finishLoad: script("boards", "finish_load"),
		compare:    script("inbox", "boards", "expected", "compare"),
	}
}

// script joins files: the last is the script, and the others define what it calls.
func script(names ...string) *redis.Script {
	var source strings.Builder
	for _, name := range names {
		text, err := luaFiles.ReadFile("lua/" + name + ".lua")
		if err != nil {
			panic(err)
		}
		source.Write(text)
	}
	return redis.NewScript(source.String())
}

// explained turns a script's refusals into the errors of package ranking.
func explained(cmd *redis.Cmd) *redis.Cmd {
	switch err := cmd.Err(); {
	case err == nil:
	case redis.HasErrorPrefix(err, "CLOSED"):
		cmd.SetErr(ranking.ErrClosed)
	case redis.HasErrorPrefix(err, "OVERTAKEN"):
		cmd.SetErr(ranking.ErrOutOfTurn)
	case redisconn.Unsent(err), redis.IsOOMError(err), redis.IsReadOnlyError(err), redis.IsLoadingError(err):
		cmd.SetErr(fmt.Errorf("%w: redis: %w", ranking.ErrNotApplied, err))
	case !errors.Is(err, redis.Nil):
		cmd.SetErr(fmt.Errorf("redis: %w", err))
	}
	return cmd
}

// retry is for scripts that are safe to send twice. A timeout opens the client's breaker, so it is waited for once.
func (b *Buffer) retry(ctx context.Context, script *redis.Script, keys []string, args ...any) (cmd *redis.Cmd) {
	for range attempts {
		cmd = explained(script.Run(ctx, b.client, keys, args...))
		if err := cmd.Err(); err == nil || errors.Is(err, ranking.ErrNotApplied) {
			break
		}
	}
	return cmd
}

// upkeep runs a script with the patience that background work can afford.
func (b *Buffer) upkeep(ctx context.Context, script *redis.Script, keys []string, args ...any) *redis.Cmd {
	return explained(script.Run(redisconn.WithTimeout(ctx, upkeepTimeout), b.client, keys, args...))
}

// boardArgs returns the first nine ARGV of every script that starts with boards.lua.
func (b *Buffer) boardArgs(epoch int64, day ranking.Day, more int) []any {
	args := append(make([]any, 0, 9+more), epoch)
	now, boards := b.config.Clock.Now(), ranking.BoardsOf(day)
	for _, board := range boards[:ranking.Calendar] {
		life := (board.Span().To + 1).Start(b.config.Zone).Add(boardGrace).Sub(now)
		args = append(args, int64(board.Start), max(life.Milliseconds(), 0))
	}
	return args
}
