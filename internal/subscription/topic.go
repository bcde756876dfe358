package subscription

import (
	"context"
	"encoding/json"
	"reflect"
	"slices"

	"github.com/viewrank/viewrank/internal/board"
	"github.com/viewrank/viewrank/internal/post"
	"github.com/viewrank/viewrank/ranking"
)

// topic is what one read answers: all posts, or one board. Within it, a
// subscriber's key is the id of its post or the length of its board.
type topic struct {
	posts  bool
	period ranking.Period
	filter string // a board.Filter as JSON, which is comparable
}

// value is what one key of a topic held at one time.
type value struct {
	post  post.Counted
	board []board.Entry
}

// read returns an event for each key.
func (h *Hub) read(ctx context.Context, t topic, keys []int64) ([]*event, error) {
	events := make([]*event, 0, len(keys))
	if t.posts {
		posts, err := h.posts.Read(ctx, post.Want{}, func() ([]int64, error) { return keys, nil })
		if err != nil {
			return nil, err
		}
		for _, counted := range posts {
			events = append(events, &event{value: &value{post: counted}})
		}
		return events, nil
	}
	request := board.Request{Limit: int(slices.Max(keys))}
	if err := json.Unmarshal([]byte(t.filter), &request.Filter); err != nil {
		return nil, err
	}
	entries, err := h.boards.Top(ctx, board.When{Period: &t.period}, request)
	if err != nil {
		return nil, err
	}
	for _, limit := range keys {
		events = append(events, &event{value: &value{board: entries[:min(int(limit), len(entries))]}})
	}
	return events, nil
}

// equal leaves out the total counts of a board's posts: they move before a board that waits for a flush does.
func (v *value) equal(other *value) bool {
	return v.post.Views == other.post.Views && reflect.DeepEqual(v.post.Post, other.post.Post) &&
		slices.EqualFunc(v.board, other.board, func(a, b board.Entry) bool {
			return a.Views == b.Views && reflect.DeepEqual(a.Post.Post, b.Post.Post)
		})
}
