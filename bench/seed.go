package main

import (
	"context"
	"encoding/json"
	"fmt"
	"time"

	"github.com/viewrank/viewrank/bench/baseline"
	"github.com/viewrank/viewrank/internal/storage/database"
	"github.com/viewrank/viewrank/ranking"
	"github.com/viewrank/viewrank/ranking/sqlstore"
)

const seedBatch = 1000

type postInput struct {
	Slug        string    `json:"slug"`
	Title       string    `json:"title"`
	Body        string    `json:"body"`
	Author      string    `json:"author"`
	Tags        []string  `json:"tags"`
	PublishedAt time.Time `json:"publishedAt"`
}

// seedPosts gives viewrank its posts through the API, and learns their ids.
func (b *bench) seedPosts(ctx context.Context, s *side, adminToken string) error {
	return b.inBatches(func(from, to int) error {
		var inputs []postInput
		for post := from; post < to; post++ {
			p := content(post)
			input := postInput{Slug: p.Slug, Title: p.Title, Body: p.Body, Author: authorName(p.Author), PublishedAt: p.PublishedAt}
			for _, tag := range p.Tags {
				input.Tags = append(input.Tags, tagName(tag))
			}
			if b.desk != "" {
				deskContent(post, &input)
			}
			inputs = append(inputs, input)
		}
		list, err := json.Marshal(inputs)
		if err != nil {
			return err
		}
		body, err := s.ask(ctx, 0, func(r *request) {
			r.token = adminToken
			r.add(`{"query":"mutation($p:[CreatePostInput!]!){upsertPosts(inputs:$p){id}}","variables":{"p":` + string(list) + `}}`)
			r.expect(`"id":`, len(inputs))
		})
		if err != nil {
			return fmt.Errorf("upsertPosts: %w", err)
		}
		var answer struct {
			Data struct {
				UpsertPosts []struct {
					ID int64 `json:"id,string"`
				}
			}
		}
		err = json.Unmarshal(body, &answer)
		for _, post := range answer.Data.UpsertPosts {
			s.ids = append(s.ids, post.ID)
		}
		return err
	})
}

func (b *bench) seedHistory(ctx context.Context, s *side, db *database.DB) error {
	store := sqlstore.New(db, ranking.StoreConfig{Zone: time.UTC, HalfLife: 6 * time.Hour})
	if b.desk != "" {
		return b.seedDesk(ctx, s, store)
	}
	return b.eachHistory(s, func(viewsByID map[int]int64) error {
		var amounts []ranking.Amount
		for id, views := range viewsByID {
			for _, day := range b.days {
				amounts = append(amounts, ranking.Amount{Post: int64(id), Day: ranking.DayOf(day), Views: views})
			}
		}
		return store.Add(ctx, amounts, b.days[0])
	})
}

func (b *bench) seedBaseline(ctx context.Context, s *side, service *baseline.Service) error {
	if err := service.CreateTables(ctx, names(authors, authorName), names(tags, tagName)); err != nil {
		return err
	}
	err := b.inBatches(func(from, to int) error {
		var posts []baseline.Post
		for post := from; post < to; post++ {
			p := content(post)
			p.ID = int(s.ids[post])
			posts = append(posts, p)
		}
		return service.AddPosts(ctx, posts)
	})
	if err != nil {
		return err
	}
	return b.eachHistory(s, func(viewsByID map[int]int64) error { return service.AddViews(ctx, b.days, viewsByID) })
}

// eachHistory hands out each post's views per seeded day, in order of id, which SQL stores fastest.
func (b *bench) eachHistory(s *side, add func(viewsByID map[int]int64) error) error {
	views := make([]int64, b.posts)
	for rank := range views {
		views[postAt(rank, b.posts)] = seededViews(rank)
		s.owed.Add(seededViews(rank) * int64(len(b.days)))
	}
	return b.inBatches(func(from, to int) error {
		viewsByID := make(map[int]int64, to-from)
		for post := from; post < to; post++ {
			viewsByID[int(s.ids[post])] = views[post]
		}
		return add(viewsByID)
	})
}

func (b *bench) inBatches(seed func(from, to int) error) error {
	for from := 0; from < b.posts; from += seedBatch {
		if err := seed(from, min(from+seedBatch, b.posts)); err != nil {
			return err
		}
	}
	return nil
}

func names(n int, name func(int) string) []string {
	all := make([]string, n)
	for i := range all {
		all[i] = name(i)
	}
	return all
}
