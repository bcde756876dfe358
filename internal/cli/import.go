package cli

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/viewrank/viewrank/internal/discovery"

	"github.com/dustin/go-humanize"

	"github.com/viewrank/viewrank/internal/site"
	"github.com/viewrank/viewrank/internal/transfer/importer"
	"github.com/viewrank/viewrank/ranking"
)

type importCommand struct {
	File string `arg:"" env:"-" help:"A CSV, TSV, JSON or .xlsx file, or a .zip or .gz that holds one. - is standard input."`

	Create      bool   `env:"-" help:"Make the posts that are unknown, in place of skipping them."`
	DryRun      bool   `env:"-" help:"Report what would change, and write nothing."`
	Before      string `env:"-" placeholder:"YYYY-MM-DD" help:"Leave out dated rows from this day on, such as those that viewrank has counted too."`
	StripPrefix string `env:"-" placeholder:"PATH" help:"A folder, such as /blog, that the file's paths have and the slugs lack."`
	DateOrder   string `env:"-" enum:",dmy,mdy,ymd" default:"" placeholder:"ORDER" help:"How to read 03/04/2025: dmy, mdy or ymd."`
	DecimalMark string `env:"-" enum:",point,comma" default:"" placeholder:"MARK" help:"point or comma. With comma, 1.234 is a thousand and more."`
	Part        string `env:"-" placeholder:"NAME" help:"The file in an archive, or the sheet in a workbook. A pattern adds several up."`
	Sum         bool   `env:"-" help:"Add up a post's undated rows, even if they differ in a column that is not understood."`
	AllHosts    bool   `env:"-" help:"Add up the rows of all hosts, in place of reading only those of site-url."`
	List        uint   `env:"-" default:"30" help:"How many skipped or merged names to list."`

	PostColumn       string `env:"-" group:"Columns" placeholder:"NAME" help:"Slugs, paths or URLs."`
	ExternalIDColumn string `env:"-" group:"Columns" placeholder:"NAME" help:"The posts' ids in the site's own CMS."`
	ViewsColumn      string `env:"-" group:"Columns" placeholder:"NAME" help:"Numbers of views."`
	DateColumn       string `env:"-" group:"Columns" placeholder:"NAME" help:"The day of the views. none reads every row as a total."`
	TitleColumn      string `env:"-" group:"Columns" placeholder:"NAME" help:"Titles, for --create."`
	AuthorColumn     string `env:"-" group:"Columns" placeholder:"NAME" help:"Authors, for --create."`
	TagsColumn       string `env:"-" group:"Columns" placeholder:"NAME" help:"Tags, for --create."`
	PublishedColumn  string `env:"-" group:"Columns" placeholder:"NAME" help:"Publication dates, for --create."`
}

func (c importCommand) Run(ctx context.Context, in *invocation) error {
	options, err := c.options()
	if err != nil {
		return err
	}
	file := os.Stdin
	if c.File != "-" {
		if file, err = os.Open(c.File); err != nil {
			return err
		}
		defer file.Close()
	}
	return c.withSite(ctx, in, func(s *site.Site) error {
		store, err := ranking.Optional[ranking.Importer](s.Store, "import")
		if err != nil {
			return err
		}
		if !c.DryRun {
			if err := s.Posts.Purge(ctx); err != nil {
				s.Log.Warn("a merge or a deletion is not finished", "error", err)
			}
		}
		line := in.newProgress()
		options.Progress = func(step string, done, total int64) {
			if total < done { // a pipe has no size
				line.show(step, humanize.Bytes(uint64(done)))
			} else {
				line.show(step, fmt.Sprint(100*done/max(total, 1), "%"))
			}
		}
		target := importer.Site{DB: s.DB, Store: store, Posts: s.Posts, Zone: s.Counter.Zone(), Clock: s.Clock, Scope: s.Scope}
		report, err := importer.Run(ctx, target, file, options)
		line.clear()
		if err != nil {
			return fmt.Errorf("%s: %w", c.File, err)
		}
		c.sayRead(in, report)
		c.sayMerged(in, report)
		c.saySkipped(in, report)
		c.sayEffect(in, report)
		return c.suggest(ctx, in, s, report)
	})
}

// suggest has discovery look at the paths that matched no post, since an old path may lead to a new one.
func (c importCommand) suggest(ctx context.Context, in *invocation, s *site.Site, report *importer.Report) error {
	if c.DryRun || len(s.Scope) == 0 {
		return nil
	}
	var paths []string
	for _, skipped := range report.Skipped {
		if skipped.Why == importer.Unknown && strings.Contains(skipped.Name, "/") {
			paths = append(paths, skipped.Name)
		}
	}
	finder, err := s.Discovery(ctx, discovery.NewLobby(s.Scope, s.Posts.Catalog(), s.Clock), nil)
	if err != nil {
		return err
	}
	queued, err := finder.Suggest(ctx, paths)
	if queued > 0 {
		in.say("The server will now ask the site about %s, one a second. Import the file again after that, to match those that lead to a post.",
			counted(int64(queued), "unknown path"))
	}
	return err
}

// withSite lets --create begin a new site. A dry run gets one that is thrown away.
func (c importCommand) withSite(ctx context.Context, in *invocation, run func(*site.Site) error) error {
	err := in.withSite(ctx, run)
	if !errors.Is(err, site.ErrNoSite) {
		return err
	}
	if !c.Create && !c.DryRun {
		return fmt.Errorf("%w, or pass --create to begin one", err)
	}
	in.User = site.FirstCommand
	settings := &in.Settings
	if c.DryRun {
		in.say("There is no site here yet, so every post is unknown.")
		settings.DatabaseURL, settings.RedisURL = "", ""
		if settings.DataDir, err = os.MkdirTemp("", "viewrank-dry-run-"); err != nil {
			return err
		}
		defer func() { _ = os.RemoveAll(settings.DataDir) }()
	}
	return in.withSite(ctx, run)
}

func (c importCommand) options() (options importer.Options, err error) {
	options = importer.Options{
		Create: c.Create, DryRun: c.DryRun, StripPrefix: c.StripPrefix, DateOrder: c.DateOrder, DecimalMark: c.DecimalMark,
		Part: c.Part, Sum: c.Sum, AllHosts: c.AllHosts,
		Columns: importer.ColumnNames{
			Post: c.PostColumn, ExternalID: c.ExternalIDColumn, Views: c.ViewsColumn, Date: c.DateColumn,
			Title: c.TitleColumn, Author: c.AuthorColumn, Tags: c.TagsColumn, Published: c.PublishedColumn,
		},
	}
	if c.Before != "" {
		if options.Before, err = ranking.ParseDay(c.Before); err != nil {
			return options, fmt.Errorf("--before: %w", err)
		}
	}
	return options, nil
}

func (c importCommand) sayRead(in *invocation, r *importer.Report) {
	if r.Rows == 0 {
		in.say("The file has no rows.")
		return
	}
	read := counted(r.Rows, "row")
	if r.Source != "" {
		read += " from " + r.Source
	}
	if len(r.Parts) > 0 {
		read += " in " + quoted(r.Parts)
	}
	in.say("Read %s: %s.", read, strings.Join(r.Columns, ", "))
	for _, what := range slices.Sorted(maps.Keys(r.LeftOut)) {
		in.say("Left out %s: %s.", counted(r.LeftOut[what], "row"), what)
	}
	if r.TotalsRows > 0 {
		in.say("Left out %s.", counted(r.TotalsRows, "totals row"))
	}
	if r.LateRows > 0 {
		in.say("Left out %s from %s on.", counted(r.LateRows, "row"), c.Before)
	}
	if r.DatelessRows > 0 {
		in.say("Took %s with an empty date for totals.", counted(r.DatelessRows, "row"))
	}
}

func (c importCommand) sayMerged(in *invocation, r *importer.Report) {
	if len(r.Spellings) == 0 {
		return
	}
	in.say("Merged paths that differ only in letter case:")
	listed := r.Spellings[:min(c.List, uint(len(r.Spellings)))]
	for _, paths := range listed {
		in.say("  %s", quoted(paths))
	}
	if more := len(r.Spellings) - len(listed); more > 0 {
		in.say("  and %s; --list=%d shows them", counted(int64(more), "more post"), len(r.Spellings))
	}
}

func (c importCommand) saySkipped(in *invocation, r *importer.Report) {
	if r.SkippedRows == 0 {
		return
	}
	in.say("Skipped %s with %s:", counted(r.SkippedRows, "row"), counted(r.SkippedViews, "view"))
	listed := r.Skipped[:min(c.List, uint(len(r.Skipped)))]
	for _, s := range listed {
		in.say("  %q: %s (%s; %s)", s.Name, s.Why, counted(s.Views, "view"), s.Place)
	}
	if more := len(r.Skipped) - len(listed); more > 0 {
		in.say("  and %s; --list=%d shows them", counted(int64(more), "more name"), len(r.Skipped))
	}
	if r.Unlisted > 0 {
		in.say("  and %s under too many names to keep", counted(r.Unlisted, "row"))
	}
	if slices.ContainsFunc(r.Skipped, func(s importer.Skipped) bool { return s.Why == importer.Unknown }) {
		in.say("Pass --create to make the posts that are unknown.")
	}
}

func (c importCommand) sayEffect(in *invocation, r *importer.Report) {
	made, imported, change := "Made", "Imported", "Counts rose by %s"
	if c.DryRun {
		made, imported, change = "Would make", "Would import", "Counts would rise by %s"
	}
	if r.Created > 0 {
		in.say("%s %s.", made, counted(r.Created, "post"))
	}
	if r.Days > 0 {
		in.say("%s %s from %s to %s, in %s.", imported, counted(r.DatedViews, "view"), r.Span.From, r.Span.To, counted(r.Days, "daily amount"))
	}
	if r.Totals > 0 {
		in.say("%s %s in %s.", imported, counted(r.TotalViews, "view"), counted(r.Totals, "undated total"))
	}
	if r.Own {
		in.say("This site exported the file, so it only makes up views that are missing.")
	}
	change = fmt.Sprintf(change, counted(r.Raised, "view"))
	if r.Lowered > 0 {
		change += fmt.Sprintf(", less %s where an earlier import had more", humanize.Comma(r.Lowered))
	}
	in.say("%s, over %s.", change, counted(r.Posts, "post"))
	if c.DryRun {
		in.say("This was a dry run: nothing was written.")
	}
}

func quoted(names []string) string {
	list := make([]string, len(names))
	for i, name := range names {
		list[i] = strconv.Quote(name)
	}
	return strings.Join(list, ", ")
}

// counted writes "1 row" or "1,234 rows".
func counted(n int64, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return humanize.Comma(n) + " " + noun
}
