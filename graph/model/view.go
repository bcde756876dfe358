package model

import (
	"strings"

	"github.com/viewrank/viewrank/internal/access/clientip"
	"github.com/viewrank/viewrank/internal/post"
	"github.com/viewrank/viewrank/internal/problem"
	"github.com/viewrank/viewrank/internal/view"
	"github.com/viewrank/viewrank/server/config"
)

// ViewInput is one view of recordViews.
type ViewInput struct {
	PostID     *int64
	Slug       *string
	ExternalID *string
	Visitor    string
	UserAgent  *string
	Address    *string
}

// Request returns the input as the service takes it.
func (in *ViewInput) Request() (view.Request, error) {
	request := view.Request{Name: post.Name{ID: in.PostID, Slug: in.Slug, ExternalID: in.ExternalID}, Visitor: in.Visitor}
	if in.UserAgent != nil {
		request.UserAgent = *in.UserAgent
	}
	if in.Address != nil {
		if request.Address = clientip.Read(strings.TrimSpace(*in.Address)); !request.Address.IsValid() {
			return request, problem.Invalid("address", "must be one IP address, such as 203.0.113.7")
		}
	}
	return request, nil
}

// ViewResult is what became of a view. Its post is loaded only if it is asked for.
type ViewResult struct {
	view.Result
	Of     Sibling
	hidden bool
}

// ViewCount returns the post's count, or nil for an unknown post and where counts are hidden.
func (r *ViewResult) ViewCount() (*int64, error) {
	if r.PostID == 0 || r.hidden {
		return nil, nil //nolint:nilnil // Null is the answer.
	}
	return &r.Count, r.CountErr
}

// ViewResults makes siblings of the posts that views were recorded for.
func ViewResults(sees config.Figures, results ...view.Result) []*ViewResult {
	pointers, values := make([]*ViewResult, len(results)), make([]ViewResult, len(results))
	family := &Family{ids: make([]int64, 0, len(results))}
	for i, result := range results {
		if values[i].Result, values[i].hidden = result, sees < config.SeeCounts; result.PostID != 0 {
			values[i].Of = family.Add(result.PostID)
		}
		pointers[i] = &values[i]
	}
	return pointers
}
