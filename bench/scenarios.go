package main

import (
	"fmt"
	"slices"
	"strings"
)

// A shape is what viewrank stores its views in.
type shape int

const (
	onMySQL    shape = iota // and Redis
	onSQLite                // alone
	onPostgres              // and Redis. It is set against viewrank on MySQL, and only its throughput is judged.
)

// A scenario is one row of the report.
type scenario struct {
	name, title string
	must, aim   float64 // ratios to the baseline's throughput; 0 is none
	workload    workload
	baseline    workload // what the baseline is sent instead, if it lacks the feature
	on          shape
	claims      bool // its answers depend on who comes first, so the sides' are not compared; only its throughput is judged
}

func scenarios() []scenario {
	return []scenario{
		{name: "view", title: "`recordView`, skewed", must: 2, aim: 3, workload: recordView},
		{name: "view-hot", title: "`recordView`, one hot post", must: 2, aim: 3, workload: among(1, recordView)},
		{name: "beacon", title: "the beacon", must: 3, aim: 5, workload: beacon, baseline: recordView},
		{name: "bare", title: "the beacon against bare net/http", workload: beacon, baseline: bare},
		{name: "post", title: "`post` with `viewCount`", must: 2, aim: 3, workload: readPost},
		{name: "top-day", title: "top ten of the day, with posts", must: 6, aim: 10, workload: topTen("DAY", 1)},
		{name: "top-year", title: "top ten of the year", must: 1000, workload: topTen("YEAR", 1)},
		{name: "page", title: "20 posts with authors, tags and counts", must: 2, aim: 5, workload: page(1)},
		{name: "views", title: "views through `recordViews`, 100 a request", must: 10, aim: 20, workload: recordViews, baseline: recordView},
		{name: "script", title: "the two requests of a page with the script", must: 4, aim: 8, workload: mix(beacon, fillPage), baseline: mix(recordPage, fillPage)},
		{name: "post-writes", title: "`post`, one request in five a view", must: 2, workload: withViews(readPost)},
		{name: "top-writes", title: "top ten, one request in five a view", must: 2, workload: withViews(topTen("DAY", 1))},
		{name: "top-varied", title: "top ten, 500 query texts", must: 2, workload: topTen("DAY", 500)},
		{name: "page-varied", title: "20 posts, 500 query texts", must: 2, workload: page(500)},
		{name: "sqlite", title: "`recordView` on SQLite alone", must: 1.5, aim: 2, workload: recordView, on: onSQLite},
		{name: "sqlite-beacon", title: "the beacon on SQLite", must: 2, aim: 3, workload: beacon, baseline: recordView, on: onSQLite},
		{name: "sqlite-post", title: "`post` on SQLite", must: 2, aim: 3, workload: readPost, on: onSQLite},
		{name: "sqlite-top", title: "top ten of the day on SQLite", must: 6, aim: 10, workload: topTen("DAY", 1), on: onSQLite},
		{name: "sqlite-script", title: "a page with the script on SQLite", must: 4, aim: 8, workload: mix(beacon, fillPage), baseline: mix(recordPage, fillPage), on: onSQLite},
		{name: "postgres", title: "`recordView`, PostgreSQL against MySQL", must: 0.8, workload: recordView, on: onPostgres},
		{name: "postgres-post", title: "`post`, PostgreSQL against MySQL", must: 0.8, workload: readPost, on: onPostgres},
		{name: "postgres-top", title: "top ten, PostgreSQL against MySQL", must: 0.8, workload: topTen("DAY", 1), on: onPostgres},
		{name: "claim", title: "`claim`, whole sales: 10,000 readers for 100 items", must: 2, workload: claim(10_000, 100), claims: true},
		{name: "claim-stock", title: "`claim`, stock for everyone", must: 3, workload: claim(100_000, 100_000), claims: true},
	}
}

func scenarioNames() (names []string) {
	for _, s := range scenarios() {
		names = append(names, s.name)
	}
	return names
}

func findScenarios(names []string) (found []scenario, err error) {
	for _, name := range names {
		i := slices.Index(scenarioNames(), name)
		if i < 0 {
			return nil, fmt.Errorf("no scenario is called %q: choose from %s", name, strings.Join(append(scenarioNames(), blogRow, hostileRow), ", "))
		}
		found = append(found, scenarios()[i])
	}
	return found, nil
}

func (s scenario) baselineWorkload() workload {
	if s.baseline != nil {
		return s.baseline
	}
	return s.workload
}

// isAside reports whether a row is set against something other than the textbook design.
func (s scenario) isAside() bool { return s.on == onPostgres || s.must == 0 }
