package importer_test

import (
	"fmt"
	"log/slog"
	"os"
	"strings"
	"testing"

	"github.com/jonboulle/clockwork"
	"github.com/stretchr/testify/require"

	"github.com/viewrank/viewrank/internal/discovery/scope"
	opened "github.com/viewrank/viewrank/internal/site"
	"github.com/viewrank/viewrank/internal/storage/database"
	"github.com/viewrank/viewrank/internal/telemetry"
	"github.com/viewrank/viewrank/internal/transfer/exporter"
	"github.com/viewrank/viewrank/internal/transfer/importer"
	"github.com/viewrank/viewrank/ranking"
	"github.com/viewrank/viewrank/ranking/sqlstore"
	"github.com/viewrank/viewrank/server/config"
	"github.com/viewrank/viewrank/viewranktest"
)

var create = importer.Options{Create: true}

// site is a server, on 2027-01-15, and the stores that a command would open beside it.
type site struct {
	*viewranktest.Server
	t      *testing.T
	stores *opened.Site
	scope  scope.Scope
}

func newSite(t *testing.T, options ...viewranktest.Option) *site {
	t.Helper()
	flags := []string{"--data-dir=" + t.TempDir()}
	server := viewranktest.New(t, append(options, viewranktest.Flags(flags...))...)
	if server.Redis != nil {
		flags = append(flags, "--redis-url=redis://"+server.Redis.Addr())
	}
	settings, err := config.Parse(flags)
	require.NoError(t, err)
	opening := opened.Config{Settings: settings, Clock: clockwork.NewFakeClockAt(server.Now()), Log: slog.New(slog.DiscardHandler), Tracing: &telemetry.Tracing{}}
	stores, err := opened.Open(t.Context(), opening)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, stores.Close()) })
	return &site{Server: server, t: t, stores: stores}
}

func (s *site) target() importer.Site {
	return importer.Site{DB: s.stores.DB, Store: s.stores.Store.(ranking.Importer), Posts: s.stores.Posts, Zone: s.stores.Counter.Zone(), Clock: s.stores.Clock, Scope: s.scope}
}

func (s *site) try(text string, options importer.Options) (*importer.Report, error) {
	if options.Progress == nil {
		options.Progress = func(string, int64, int64) {}
	}
	return importer.Run(s.t.Context(), s.target(), strings.NewReader(text), options)
}

// load imports a file that must be good, after which all counts must agree.
func (s *site) load(text string, options importer.Options) *importer.Report {
	s.t.Helper()
	report, err := s.try(text, options)
	require.NoError(s.t, err)
	s.audit()
	return report
}

func (s *site) audit() {
	s.t.Helper()
	s.Flush()
	differences, err := s.stores.Counter.Audit(s.t.Context())
	require.NoError(s.t, err)
	require.Empty(s.t, differences)
}

func (s *site) export() string {
	s.t.Helper()
	s.Flush()
	var text strings.Builder
	_, err := exporter.Write(s.t.Context(), s.stores.DB, &text, exporter.Options{Progress: func(int64) {}})
	require.NoError(s.t, err)
	return text.String()
}

// views gives what SQL holds for each slug, as "total day:views ...".
func (s *site) views() map[string]string {
	s.t.Helper()
	ctx, db := s.t.Context(), s.stores.DB.Read
	views, slugs := map[string]string{}, map[int64]string{}
	var id int64
	var slug, total string
	require.NoError(s.t, database.Each(ctx, db, "SELECT p.id, slug, COALESCE(views, 0) FROM posts p LEFT JOIN view_counts c ON c.id = p.id",
		func() { views[slug], slugs[id] = total, slug }, &id, &slug, &total))
	days, err := sqlstore.DaysAfter(ctx, db, ranking.Amount{}, 100_000)
	require.NoError(s.t, err)
	for _, day := range days {
		views[slugs[day.Post]] += fmt.Sprintf(" %s:%d", day.Day, day.Views)
	}
	return views
}

func (s *site) upsert(inputs ...viewranktest.Vars) {
	s.t.Helper()
	s.Admin().Must(`mutation($inputs: [CreatePostInput!]!) { upsertPosts(inputs: $inputs) { id } }`, viewranktest.Vars{"inputs": inputs}, nil)
}

func (s *site) ask(query string) string {
	s.t.Helper()
	return s.Admin().Must(query, nil, nil)
}

func sample(t *testing.T, name string) string {
	t.Helper()
	text, err := os.ReadFile("testdata/" + name)
	require.NoError(t, err)
	return string(text)
}
