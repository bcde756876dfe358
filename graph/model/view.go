package model

import "github.com/viewrank/viewrank/internal/view"

// ViewInput is one view of recordViews.
type ViewInput struct {
	PostID    *int64
	Slug      *string
	Visitor   string
	UserAgent *string
}

// ViewResult is what became of a view. Its post is loaded only if it is asked for.
type ViewResult struct {
	view.Result
	Of Sibling
}

// ViewCount returns the post's count, or nil for an unknown post.
func (r *ViewResult) ViewCount() (*int64, error) {
	if r.PostID == 0 {
		return nil, nil //nolint:nilnil // Null is the answer.
	}
	return &r.Count, r.CountErr
}

// ViewResults makes siblings of the posts that views were recorded for.
func ViewResults(results ...view.Result) []*ViewResult {
	pointers, values := make([]*ViewResult, len(results)), make([]ViewResult, len(results))
	family := &Family{ids: make([]int64, 0, len(results))}
	for i, result := range results {
		if values[i].Result = result; result.PostID != 0 {
			values[i].Of = family.Add(result.PostID)
		}
		pointers[i] = &values[i]
	}
	return pointers
}
