// Package importer brings view counts in from CSV, TSV and JSON files, archives of them, and workbooks.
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
	"cmp"
	"context"
	"errors"
	"io"
	"time"

	"github.com/jonboulle/clockwork"

	"github.com/viewrank/viewrank/internal/discovery/scope"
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
	Scope scope.Scope // chooses among a file's hosts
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
	Part        string      // the name or pattern of what to read in an archive or a workbook; empty leaves it to the file
	Sum         bool        // add up a post's totals, whatever they differ in
	AllHosts    bool        // add up the rows of all hosts

	// Progress is told often how far a step has come.
	Progress func(step string, done, total int64)
}

// Run imports a file. A fault in the file is a *BadRowsError or a problem error,
// and then nothing has been written.
func Run(ctx context.Context, site Site, file io.Reader, options Options) (*Report, error) {
	in, err := openInput(ctx, file, options.Progress)
	if err != nil {
		return nil, err
	}
	defer in.close()
	packed := &meter{ctx: ctx, file: in}
	content, err := openContainer(packed, in.Size())
	if err != nil {
		return nil, err
	}
	defer content.close()
	var parts []string
	if content.hasParts {
		if parts, err = chooseParts(content, options); err != nil {
			return nil, err
		}
	} else if options.Part != "" {
		return nil, badFile("--part is for an archive of several files, or a workbook")
	}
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
		packed.count = 0
		err = p.read(ctx, content, parts, func() { options.Progress("Reading", min(packed.count, in.Size()), in.Size()) })
		// The file is read again if later rows have shown how to read earlier ones.
		switch decided := p.dates.decided(); {
		case p.repeats.daily:
			options.Columns.Date = p.repeats.madeOnColumn
		case err == nil && p.hosts.moved():
			options.AllHosts = true
		case err == nil && decided != 0 && decided != orders:
			orders = decided
		default:
			return p.finish(ctx, err)
		}
		p.stage.close()
	}
}

// finish stores what was read, if all of it was good.
func (p *pass) finish(ctx context.Context, readErr error) (*Report, error) {
	defer p.stage.close()
	if err := cmp.Or(readErr, p.hosts.check(), p.bad.orNil(), p.repeats.checkMadeOn()); err != nil {
		return nil, err
	}
	if err := p.apply(ctx); err != nil {
		return nil, err
	}
	return p.finishReport(), nil
}

// ErrUnfinished wraps a failure after writing began.
var ErrUnfinished = errors.New("the import stopped part way; run it again to finish, which counts nothing twice")
