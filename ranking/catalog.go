package ranking

import (
	"context"
	"slices"
	"strconv"
	"strings"
	"time"
)

// Catalog knows the posts. Its version is a number that rises with each edit of any of them.
type Catalog interface {
	// Published reports whether the post exists and is public.
	Published(post int64) bool
	// Hidden returns the posts that are not published, and those deleted lately. The slice is shared.
	Hidden() []int64
	// Reconcile makes each of the posts either published or hidden.
	Reconcile(ctx context.Context, posts []int64) error
	// Matching returns the posts that a filter keeps, drafts included, in order of id.
	Matching(ctx context.Context, filter Filter) ([]int64, error)
}

// Filter narrows a board to some posts, and its zero value keeps them all. It is comparable.
// It may gain fields, so a Store should pass it to [Catalog.Matching] rather than read them.
type Filter struct {
	Tag, Author          int64
	AnyTags, WithoutTags IDSet
	Since                time.Time // published then or later; in UTC
}

// IDSet is some ids in a comparable form: in order, with commas between them.
type IDSet string

// SetOf returns the set of the ids.
func SetOf(ids []int64) IDSet {
	var texts []string
	for _, id := range slices.Compact(slices.Sorted(slices.Values(ids))) {
		texts = append(texts, strconv.FormatInt(id, 10))
	}
	return IDSet(strings.Join(texts, ","))
}

// IDs returns the set's ids.
func (s IDSet) IDs() (ids []int64) {
	for text := range strings.SplitSeq(string(s), ",") {
		if id, err := strconv.ParseInt(text, 10, 64); err == nil {
			ids = append(ids, id)
		}
	}
	return ids
}

// IsZero reports whether the filter keeps every post.
func (f Filter) IsZero() bool { return f == Filter{} }

// allPublished is the Catalog of a Service that is given none.
type allPublished struct{}

func (allPublished) Published(int64) bool                              { return true }
func (allPublished) Hidden() []int64                                   { return nil }
func (allPublished) Reconcile(context.Context, []int64) error          { return nil }
func (allPublished) Matching(context.Context, Filter) ([]int64, error) { return nil, nil }
