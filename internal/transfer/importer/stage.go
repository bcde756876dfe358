package importer

import (
	"context"
	"database/sql"
	"fmt"
	"strconv"

	_ "modernc.org/sqlite" // the stage's driver

	"github.com/viewrank/viewrank/ranking"
)

const (
	rowsPerInsert = 2000
	dayBits       = 20 // of a staged row's key, below the post's id
)

// stage holds a file's amounts on disk, and gives them back summed and in order.
type stage struct {
	db      *sql.DB
	pending []byte // the VALUES of the rows not yet inserted
	rows    int64
}

// openStage uses a nameless SQLite database, which lives in the temporary folder
// and vanishes with its one connection, even if the process is killed.
func openStage(ctx context.Context) (*stage, error) {
	db, err := sql.Open("sqlite", "")
	if err != nil {
		return nil, err
	}
	db.SetMaxOpenConns(1)
	s := &stage{db: db}
	if _, err := db.ExecContext(ctx, "PRAGMA journal_mode = OFF; PRAGMA cache_size = -8000; CREATE TABLE amounts (key INTEGER, views INTEGER)"); err != nil {
		s.close()
		return nil, stageError(err)
	}
	return s, nil
}

func (s *stage) close() { _ = s.db.Close() }

func (s *stage) add(post int64, day ranking.Day, views int64) {
	s.pending = strconv.AppendInt(append(s.pending, ",("...), post<<dayBits|int64(day), 10)
	s.pending = append(strconv.AppendInt(append(s.pending, ','), views, 10), ')')
	s.rows++
}

func (s *stage) flush(ctx context.Context) error {
	if len(s.pending) == 0 {
		return nil
	}
	_, err := s.db.ExecContext(ctx, "INSERT INTO amounts VALUES "+string(s.pending[1:]))
	s.pending = s.pending[:0]
	return stageError(err)
}

// eachPost passes on each post's sums, with the number of staged rows that they stand for.
func (s *stage) eachPost(ctx context.Context, visit func(post ranking.Imported, rows int64) error) error {
	if err := s.flush(ctx); err != nil {
		return err
	}
	rows, err := s.db.QueryContext(ctx, "SELECT key, SUM(views), COUNT(*) FROM amounts GROUP BY key ORDER BY key")
	if err != nil {
		return stageError(err)
	}
	defer rows.Close()
	var post ranking.Imported
	var staged int64
	for rows.Next() {
		var key, views, count int64
		if err := rows.Scan(&key, &views, &count); err != nil {
			return stageError(err)
		}
		if staged > 0 && key>>dayBits != post.Post {
			if err := visit(post, staged); err != nil {
				return err
			}
			post, staged = ranking.Imported{}, 0
		}
		post.Post, staged = key>>dayBits, staged+count
		if day := ranking.Day(key & (1<<dayBits - 1)); day == undated {
			post.Total, post.HasTotal = views, true
		} else {
			post.Days = append(post.Days, ranking.Amount{Post: post.Post, Day: day, Views: views})
		}
	}
	if err := rows.Err(); err != nil || staged == 0 {
		return stageError(err)
	}
	return visit(post, staged)
}

func stageError(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("sorting rows in the temporary folder: %w", err)
}
