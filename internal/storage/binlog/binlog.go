// Package binlog follows MySQL's binary log, so that rows changed straight in
// SQL show within a second.
//
// Invariants:
//
//   - A transaction of viewrank's own raises post_catalog before anything else,
//     and is ignored from there on. So a touch never causes another.
//   - The place to resume from moves past a change only once its posts are
//     touched. Touching twice is harmless, so servers need not agree on a leader.
//   - Where the log cannot say which posts changed, all of them are touched.
package binlog

import (
	"context"
	"errors"
	"log/slog"
	"time"

	"github.com/go-mysql-org/go-mysql/mysql"
	"github.com/go-mysql-org/go-mysql/replication"
	"github.com/jonboulle/clockwork"
	"github.com/redis/go-redis/v9"

	"github.com/viewrank/viewrank/internal/post"
	"github.com/viewrank/viewrank/internal/storage/database"
)

// gather is how long a change waits for others, so that a script of many statements costs few touches.
const gather = 100 * time.Millisecond

// Config is what a Watcher needs.
type Config struct {
	URL    string // the database-url that DB was opened with
	DB     *database.DB
	Posts  *post.Service
	Redis  redis.UniversalClient // nil on SQL alone
	Prefix string
	Clock  clockwork.Clock
	Log    *slog.Logger
}

// Watcher touches the posts whose rows another program has changed.
type Watcher struct {
	config   Config
	source   *source
	bookmark bookmark

	resume place // every change before it is shown
	lost   bool  // the server no longer has resume
}

// Open checks that the log can be followed, and notes where Follow will begin.
// Its error names the privilege or the server setting that is missing.
func Open(ctx context.Context, config Config) (*Watcher, error) {
	if config.URL == "" {
		return nil, errors.New("needs a database-url: SQLite has no binary log")
	}
	address, err := database.ParseMySQL(config.URL)
	if err != nil {
		return nil, err
	}
	w := &Watcher{
		config: config, source: &source{db: config.DB, address: address},
		bookmark: bookmark{redis: config.Redis, key: bookmarkKey(config.Prefix), clock: config.Clock, log: config.Log},
	}
	server, err := w.source.inspect(ctx)
	if err != nil {
		return nil, err
	}
	_, hangUp, err := w.source.stream(ctx, server, server.end)
	if err != nil {
		return nil, err
	}
	hangUp()
	w.resume = w.bookmark.load(ctx, server.end)
	w.bookmark.save(ctx, w.resume)
	// The catalog was read before the log's end was.
	return w, config.Posts.Catalog().Rescan(ctx)
}

// Follow shows changes until ctx ends or the connection fails. The next call goes on from there.
func (w *Watcher) Follow(ctx context.Context) error {
	server, err := w.source.inspect(ctx)
	if err != nil {
		return err
	}
	if w.lost || server.end.Server != w.resume.Server {
		w.config.Log.Warn("the binary log does not go on from where it was left; reading every post again")
		if err := w.show(ctx, &changes{everything: true}); err != nil {
			return err
		}
		w.resume, w.lost = server.end, false
	}
	events, hangUp, err := w.source.stream(ctx, server, w.resume)
	if err != nil {
		return err
	}
	defer hangUp()
	reader := &reader{at: w.resume}
	for {
		if err := collect(ctx, events, reader); err != nil {
			w.lost = refusedWith(err, mysql.ER_MASTER_FATAL_ERROR_READING_BINLOG)
			return err
		}
		if err := w.show(ctx, &reader.changes); err != nil {
			return err
		}
		w.resume, reader.changes = reader.at, changes{}
		w.bookmark.save(ctx, w.resume)
	}
}

// collect reads one event and, if that changed anything, those that follow soon after.
func collect(ctx context.Context, events *replication.BinlogStreamer, reader *reader) error {
	event, err := events.GetEvent(ctx)
	if err != nil {
		return err
	}
	if reader.read(event); reader.changes.none() {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, gather)
	defer cancel()
	for ctx.Err() == nil {
		if event, err = events.GetEvent(ctx); err == nil {
			reader.read(event)
		} else if !errors.Is(err, ctx.Err()) {
			return err
		}
	}
	return nil
}

func (w *Watcher) show(ctx context.Context, c *changes) error {
	if c.none() {
		return nil
	}
	if c.everything {
		// Only a rescan finds the posts that are gone.
		if err := w.config.Posts.Catalog().Rescan(ctx); err != nil {
			return err
		}
	}
	posts, err := c.concerned(ctx, w.config.DB)
	if err != nil || len(posts) == 0 {
		return err
	}
	w.config.Log.Debug("posts were changed straight in SQL", "posts", len(posts))
	return w.config.Posts.Touch(ctx, posts)
}
