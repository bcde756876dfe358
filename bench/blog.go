package main

import (
	"cmp"
	"context"
	"time"

	"golang.org/x/sync/errgroup"
)

const (
	blogRow   = "blog"
	blogPosts = 50
	blogViews = 100 // a second
)

// blogMemory serves pages with the script on a small site, with the default settings.
func (b *bench) blogMemory(ctx context.Context) (peakMemory, error) {
	small := &bench{options: b.options, log: b.log, days: b.days}
	small.posts = blogPosts
	defer small.close()
	s, err := small.startViewrank(ctx, "a blog of 50 posts at 100 pages a second", "")
	if err != nil {
		return peakMemory{}, err
	}
	var readers errgroup.Group
	for range blogViews * readerPace / time.Second {
		for _, w := range []workload{beacon, fillPage} {
			r := newRequest(s, s.seeds.Add(1))
			readers.Go(func() error {
				_, err := s.paced(ctx, 3*b.window, func() []byte { return r.next(w) }, func(status int, body []byte) {
					if !r.answeredBy(status, body) {
						s.wrong.note(status, body)
					}
				})
				return err
			})
		}
	}
	if err := cmp.Or(readers.Wait(), s.wrong.take()); err != nil {
		return peakMemory{}, err
	}
	held, err := s.memory()
	return peakMemory{side: s.name, resident: held, must: 48e6, aim: 32e6}, err
}
