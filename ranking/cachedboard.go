package ranking

import (
	"cmp"
	"context"
	"slices"
)

// boards returns one selection as Boards, whatever board it is asked for.
func (a *archive) boards(selection Selection) Boards {
	key := boardKey{Selection: selection, generation: a.generation.Load()}
	if selection.Tag != 0 {
		key.listing = a.catalog.Listing()
	}
	return &cachedBoard{archive: a, key: key}
}

// cachedBoard serves one request, from the board's head where that is enough.
type cachedBoard struct {
	archive *archive
	key     boardKey
	whole   *wholeBoard
}

func (c *cachedBoard) load(ctx context.Context) (err error) {
	if c.whole == nil {
		c.whole, err = c.archive.wholes.Get(ctx, c.key)
	}
	return err
}

func (c *cachedBoard) Range(ctx context.Context, _ Board, offset, limit int) (Window, error) {
	if offset+limit <= headSize {
		head, err := c.archive.heads.Get(ctx, c.key)
		if offset > 0 {
			// Only hidden posts above the window are asked for next, and the head holds those.
			c.whole = newWholeBoard(head)
		}
		return window(head, offset, limit), err
	}
	c.whole = nil
	if err := c.load(ctx); err != nil {
		return Window{}, err
	}
	return window(c.whole.entries, offset, limit), nil
}

func window(entries []Entry, offset, limit int) Window {
	return Window{Entries: entries[min(offset, len(entries)):min(offset+limit, len(entries))]}
}

func (c *cachedBoard) Places(ctx context.Context, _ Board, posts []int64) ([]Entry, error) {
	if err := c.load(ctx); err != nil {
		return nil, err
	}
	places := make([]Entry, len(posts))
	for i, post := range posts {
		places[i] = c.whole.place(post)
	}
	return places, nil
}

func (c *cachedBoard) Scores(ctx context.Context, board Board, posts []int64) (Scores, error) {
	places, err := c.Places(ctx, board, posts)
	views := make([]int64, len(places))
	for i, place := range places {
		views[i] = place.Views
	}
	return Scores{Views: views}, err
}

// wholeBoard is a board in memory that can be searched by post.
type wholeBoard struct {
	entries []Entry
	byPost  []int32 // indexes of entries, in order of post
}

func newWholeBoard(entries []Entry) *wholeBoard {
	byPost := make([]int32, len(entries))
	for i := range byPost {
		byPost[i] = int32(i)
	}
	slices.SortFunc(byPost, func(a, b int32) int { return cmp.Compare(entries[a].Post, entries[b].Post) })
	return &wholeBoard{entries, byPost}
}

func (w *wholeBoard) place(post int64) Entry {
	i, found := slices.BinarySearchFunc(w.byPost, post, func(i int32, post int64) int {
		return cmp.Compare(w.entries[i].Post, post)
	})
	if !found {
		return Entry{Post: post}
	}
	return w.entries[w.byPost[i]]
}
