package ranking

import (
	"context"
	"reflect"
	"time"
)

// Optional returns the store as one of the optional interfaces, or an [UnsupportedError] that names the feature.
func Optional[Interface any](store Store, feature string) (Interface, error) {
	able, ok := store.(Interface)
	if !ok {
		return able, &UnsupportedError{feature, reflect.TypeFor[Interface]().String()}
	}
	return able, nil
}

// Historian is a Store that answers history and siteHistory.
type Historian interface {
	// History returns, for each post, one number per day of the span.
	History(ctx context.Context, posts []int64, span Span) ([][]int64, error)
	// SiteHistory returns the views of all posts on each day of the span.
	SiteHistory(ctx context.Context, span Span) ([]int64, error)
}

// Trender is a Store that answers trending.
type Trender interface {
	// Trending returns the published posts with the highest scores at now, and none that scores 0.01 or less.
	Trending(ctx context.Context, now time.Time, filter Filter, limit int) ([]Trend, error)
}

// Trend is a post's score: the sum of its views, each of which weighs 1 at first and half as much after each half-life.
type Trend struct {
	Post  int64
	Score float64
}

// Corrector is a Store that answers mergePosts and setViews. Each method works whole or not at all.
type Corrector interface {
	// Merge gives every view of from to into, and so too those that still arrive for from. It is safe to repeat.
	Merge(ctx context.Context, from, into int64) error
	// Correct makes the amount its post's views of its day, and scales the post's trend by estimate.
	Correct(ctx context.Context, amount Amount, now time.Time) error
}

// Importer is a Store that takes the counts of another program, any number of times over.
type Importer interface {
	// Import stores the posts' amounts together, or with dryRun only says what that would do. It leaves trends alone.
	Import(ctx context.Context, posts []Imported, dryRun bool) (ImportEffect, error)
}

// Imported is all that a file says of one post. Each amount replaces the one
// imported before, beside the views counted here. A corrected day is skipped.
type Imported struct {
	Post      int64    // may be merged, so that its amounts go on replacing its own
	Corrected []Day    // the days that another site had corrected, and that later imports are to skip
	Days      []Amount // each day once
	Total     int64
	HasTotal  bool
	// Own amounts came from this site and include the views counted here, so
	// they only make up what is missing.
	Own bool
}

// ImportEffect is how far an import moves the posts' counts.
type ImportEffect struct {
	Raised, Lowered int64 // views
}

// Auditor is a Store that can check itself.
type Auditor interface {
	// Audit compares each stored board with the per-day views that it sums.
	Audit(ctx context.Context) ([]Difference, error)
}

// Difference is a score that is not what the stored views make it.
type Difference struct {
	Post      int64 // 0 for the whole site
	Board     Board
	Buffered  bool // the wrong score is in the Buffer, not the Store
	Got, Want int64
}

// Sweeper is a Store with things to throw away, such as the visits whose duplicate window has passed.
type Sweeper interface {
	// Sweep is called every ten seconds.
	Sweep(ctx context.Context, now time.Time) error
}

// Folder is a Store that writes views to a cheap place first, and moves them into its boards later.
type Folder interface {
	// Fold moves them. It changes no answer, and makes reads quicker. Without a Buffer it is called
	// every second. With one it is called only while that is away, so Commit must fold too.
	Fold(ctx context.Context) error
}
