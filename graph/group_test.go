package graph_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/viewrank/viewrank/internal/board/boardtest"
	"github.com/viewrank/viewrank/internal/storage/database"
	"github.com/viewrank/viewrank/viewranktest"
)

func TestBoardsAgreeWithAModel(t *testing.T) {
	t.Parallel()
	for seed := range uint64(4) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			onBothShapes(t, func(t *testing.T, s *viewranktest.Server) { boardtest.Run(t, s, seed) })
		})
	}
}

func TestAnAuthorSeesOnlyTheirOwnHistory(t *testing.T) {
	t.Parallel()
	s := viewranktest.New(t)
	view(s, create(s, vars{"title": "A", "author": "Ann", "authorSubject": "ann", "tags": []string{"tea"}}).ID, "one", "two")
	s.Flush()
	const history = `history(from: "2027-01-15", to: "2027-01-15") { views }`
	assert.JSONEq(t, `{"me": {"name": "Ann", "viewCount": 2, "history": [{"views": 2}]}}`, s.Reader("ann", "Ann").Must(`{ me { name viewCount `+history+` } }`, nil, nil))
	assert.JSONEq(t, `{"me": null, "authorRankings": [{"views": 2}]}`, s.Reader("bob", "Bob").Must(`{ me { name } authorRankings(period: DAY) { views } }`, nil, nil))
	for _, query := range []string{`{ user(id: 1) { ` + history + ` } }`, `{ tags { ` + history + ` } }`, `{ tagRankings(period: DAY, date: "2027-01-14") { rank } }`} {
		assert.Equal(t, "UNAUTHENTICATED", s.Reader("bob", "Bob").Do(query, nil).Code(), query)
		assert.Equal(t, "UNAUTHENTICATED", s.Visitor("x").Do(query, nil).Code(), query)
	}
}

func TestPreviousRankPassesOverHiddenPostsAndEndsAtAThousand(t *testing.T) {
	t.Parallel()
	s := viewranktest.New(t, viewranktest.SQLAlone())
	for part := range 2 {
		inputs, views := make([]vars, 700), make([]vars, 700)
		for i := range inputs {
			slug := fmt.Sprint("post-", 700*part+i+1)
			if inputs[i], views[i] = (vars{"title": slug}), (vars{"slug": slug, "visitor": "ann"}); part == 1 && i >= 301 {
				inputs[i]["status"] = "UNLISTED"
			}
		}
		s.Admin().Must(upsertPosts, vars{"inputs": inputs}, nil)
		s.Admin().Must(`mutation($views: [ViewInput!]!) { recordViews(views: $views) { status } }`, vars{"views": views}, nil)
	}
	s.Advance(24 * time.Hour)
	for _, id := range []string{"1", "2", "1001"} {
		view(s, id, "ann")
	}
	assert.JSONEq(t, `{"rankings": [{"previousRank": 1}, {"previousRank": 1000}, {"previousRank": null}], "post": {"day": {"previousRank": 1000}, "all": {"previousRank": null}}}`,
		ask(s, `{ rankings(period: DAY) { previousRank } post(id: 2) { day: ranking(period: DAY) { previousRank } all: ranking(period: ALL_TIME) { previousRank } } }`))
}

func TestBadBoardsAreRefused(t *testing.T) {
	t.Parallel()
	s := viewranktest.New(t)
	for query, field := range map[string]string{
		`{ authorRankings { rank } }`: "period",
		`{ tagRankings(period: DAY, from: "2027-01-01", to: "2027-01-02") { rank } }`:   "period",
		`{ tagRankings(from: "2027-01-01") { rank } }`:                                  "period",
		`{ tagRankings(from: "2027-01-02", to: "2027-01-01") { rank } }`:                "to",
		`{ authorRankings(period: DAY, offset: -1) { rank } }`:                          "offset",
		`{ trending(filter: {anyTag: [` + strings.Repeat(`"a" `, 21) + `]}) { rank } }`: "anyTag",
		`{ posts(search: "` + strings.Repeat("a", 256) + `") { totalCount } }`:          "search",
	} {
		assertRefused(t, s.Admin().Do(query, nil), "BAD_USER_INPUT", field, "must")
	}
}

func TestSearchFollowsRowsChangedInSQL(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	s := viewranktest.New(t, viewranktest.Flags("--data-dir="+dir))
	s.CreatePost("Tea")
	s.Flush()
	db, err := database.Open(t.Context(), database.Config{DataDir: dir})
	require.NoError(t, err)
	defer db.Close()
	execSQL(t, db, "UPDATE posts SET title = 'Ale'")
	s.Flush()
	assert.JSONEq(t, `{"posts": {"totalCount": 1}}`, ask(s, `{ posts(search: "ale") { totalCount } }`))
}
