package view

import (
	"slices"

	"github.com/viewrank/viewrank/internal/tally"
)

// Status says what became of a view.
type Status string

// The statuses of the API.
const (
	Counted     Status = "COUNTED"
	Queued      Status = "QUEUED"
	Duplicate   Status = "DUPLICATE"
	Bot         Status = "BOT"
	Capped      Status = "CAPPED"
	Ignored     Status = "IGNORED"
	UnknownPost Status = "UNKNOWN_POST"
)

// Result is what became of a Request.
type Result struct {
	Status Status
	PostID int64 // 0 where there is no such post
	BySlug bool  // the caller may see the post even if it is unlisted
	// Count is the post's count, and Site the whole site's. CountErr is set if the view was dealt with, but no store could give those.
	Count, Site int64
	CountErr    error
}

// leftOut counts the results that added nothing.
func leftOut(results []Result) (views tally.Figures) {
	for _, result := range results {
		switch result.Status {
		case Duplicate:
			views.Duplicates++
		case Bot:
			views.Bots++
		case Capped:
			views.Capped++
		case Ignored:
			views.Ignored++
		case UnknownPost:
			views.Unknown++
		}
	}
	return views
}

// withStatus returns the places of the results that have one of the statuses.
func withStatus(results []Result, statuses ...Status) (places []int) {
	for i, result := range results {
		if slices.Contains(statuses, result.Status) {
			places = append(places, i)
		}
	}
	return places
}

func setStatus(results []Result, places []int, status Status) {
	for _, i := range places {
		results[i].Status = status
	}
}

func postsAt(results []Result, places []int) []int64 {
	posts := make([]int64, len(places))
	for n, i := range places {
		posts[n] = results[i].PostID
	}
	return posts
}

// keepRising makes each post's counts rise from row to row. They were read at different moments.
func keepRising(results []Result) {
	if len(results) < 2 {
		return
	}
	highest := make(map[int64]int64, len(results))
	for i, result := range results {
		results[i].Count = max(result.Count, highest[result.PostID])
		highest[result.PostID] = results[i].Count
	}
}
