package demo

import (
	"context"
	_ "embed"
	"encoding/csv"
	"strconv"
	"strings"
	"time"

	"github.com/viewrank/viewrank/internal/access/auth"
	"github.com/viewrank/viewrank/internal/comment"
	"github.com/viewrank/viewrank/internal/post"
)

// postsTSV has one post a line, oldest first: byline, tags, appeal, title and body.
//
//go:embed posts.tsv
var postsTSV string

// sample is one line of posts.tsv.
type sample struct {
	externalID, byline, title, body string
	tags                            []string
	appeal                          float64 // from 1 to 9
}

// home is the home page, which is counted but unlisted.
var home = sample{externalID: "demo-home", title: "Home", appeal: 10}

func readSamples() ([]sample, error) {
	reader := csv.NewReader(strings.NewReader(postsTSV))
	reader.Comma = '\t'
	rows, err := reader.ReadAll()
	if err != nil {
		return nil, err
	}
	samples := make([]sample, len(rows))
	for i, row := range rows {
		samples[i] = sample{externalID: "demo-" + strconv.Itoa(i+1), byline: row[0], tags: strings.Split(row[1], ","), title: row[3], body: row[4]}
		if samples[i].appeal, err = strconv.ParseFloat(row[2], 64); err != nil {
			return nil, err
		}
	}
	return samples, nil
}

// publish stores the samples, the newest as of yesterday and the others ever further apart before it.
func (s *Site) publish(ctx context.Context, samples []sample) error {
	inputs := make([]post.Input, len(samples), len(samples)+1)
	for i, p := range samples {
		newer := len(samples) - 1 - i
		age := time.Duration(1+4*newer+newer*newer/2) * 24 * time.Hour
		inputs[i] = post.Input{
			ExternalID: post.Some(p.externalID), Title: post.Some(p.title), Body: post.Some(p.body),
			Author: post.Some(p.byline), Tags: post.Some(p.tags), PublishedAt: post.Some(s.Clock.Now().Add(-age).Truncate(time.Hour)),
		}
	}
	posts, err := s.Posts.Upsert(ctx, append(inputs, post.Input{
		ExternalID: post.Some(home.externalID), Title: post.Some(home.title), Slug: post.Some("/"),
		Status: post.Some(post.Unlisted), PublishedAt: inputs[0].PublishedAt,
	}))
	if err != nil {
		return err
	}
	comments := comment.NewService(s.DB, s.Clock)
	for _, c := range []struct {
		post         int64
		reader, body string
	}{
		{posts[0].ID, "A weekend baker", "Does this work with wholemeal flour?"},
		{posts[0].ID, "A regular reader", "It does, with a little more water. Mine took an extra hour to rise."},
		{posts[1].ID, "A database admin", "One more cause: statistics that were never refreshed after a bulk load."},
		{posts[2].ID, "A regular reader", "Ask for a berth in the middle of the carriage, away from the wheels."},
		{posts[len(samples)-1].ID, "A database admin", "Turn on the write-ahead log first, and set a busy timeout."},
	} {
		reader := auth.Caller{Role: auth.Reader, Subject: "demo:" + c.reader, Name: c.reader}
		if _, err := comments.Add(ctx, reader, c.post, c.body); err != nil {
			return err
		}
	}
	return nil
}
