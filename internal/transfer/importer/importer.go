// Package importer brings view counts in from CSV, TSV and JSON files.
//
// Invariants:
//
//   - The whole file is read and checked before anything is written.
//   - Rows are summed on disk, so memory grows with the site's posts and not with the rows.
//   - Each post's amounts are stored in one short transaction, and replace what
//     was imported before. An import may thus stop anywhere and be run again.
//   - Existing posts are never edited, and Redis is never written: the ledger's
//     version rises once, at the end, and the servers load their boards again.
package importer

import (
	"context"
	"errors"
	"io"
	"time"

	"github.com/jonboulle/clockwork"

	"github.com/viewrank/viewrank/internal/post"
	"github.com/viewrank/viewrank/internal/storage/database"
	"github.com/viewrank/viewrank/ranking"
)

// Site is where views are imported to.
type Site struct {
	DB    *database.DB
	Store ranking.Importer
	Posts *post.Service
	Zone  *time.Location
	Clock clockwork.Clock
}

// Options says how to read a file and what to do with it.
type Options struct {
	Create bool // make the posts that are unknown
	DryRun bool

	Columns     ColumnNames
	DateOrder   string      // dmy, mdy or ymd; empty leaves it to the file
	DecimalMark string      // point or comma; empty leaves it to the file
	StripPrefix string      // a folder that the file's paths have and the slugs lack
	Before      ranking.Day // dated rows from this day on are left out; 0 keeps all

	// Progress is told often how far a step has come.
	Progress func(step string, done, total int64)
}

// File is what Run reads. It is read again if later dates show how to read earlier ones.
type File struct {
	io.ReadSeeker
	Size int64 // 0 if unknown
}

// Run imports a file. A fault in the file is a *BadRowsError or a problem error,
// and then nothing has been written.
func Run(ctx context.Context, site Site, file File, options Options) (*Report, error) {
	known, err := loadKnownPosts(ctx, site)
	if err != nil {
		return nil, err
	}
	orders := parseOrders(options.DateOrder)
	for {
		p, err := newPass(ctx, site, options, known, orders)
		if err != nil {
			return nil, err
		}
		err = p.read(ctx, file)
		if decided := p.dates.decided(); err == nil && decided != 0 && decided != orders && rewind(file) {
			orders = decided
			p.stage.close()
			continue
		}
		if err == nil {
			err = p.bad.orNil()
		}
		if err == nil {
			err = p.apply(ctx)
		}
		p.stage.close()
		if err != nil {
			return nil, err
		}
		return p.finishReport(), nil
	}
}

// rewind fails on a pipe.
func rewind(file File) bool {
	_, err := file.Seek(0, io.SeekStart)
	return err == nil
}

// ErrUnfinished wraps a failure after writing began.
var ErrUnfinished = errors.New("the import stopped part way; run it again to finish, which counts nothing twice")
