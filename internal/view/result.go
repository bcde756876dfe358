package view

import "slices"

// Status says what became of a view.
type Status string

// The statuses of the API.
const (
	Counted     Status = "COUNTED"
	Queued      Status = "QUEUED"
	Duplicate   Status = "DUPLICATE"
	Bot         Status = "BOT"
	Capped      Status = "CAPPED"
	UnknownPost Status = "UNKNOWN_POST"
)

// Result is what became of a Request.
type Result struct {
	Status Status
	PostID int64 // 0 for UnknownPost
	// Count is the post's count. CountErr is set if the view was dealt with, but no store could give that.
	Count    int64
	CountErr error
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
