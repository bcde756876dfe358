package main

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strconv"
	"strings"
	"time"

	"github.com/viewrank/viewrank/bench/baseline"
)

const (
	authors  = 500
	tags     = 60
	hotPosts = 50
)

func authorName(i int) string { return "Author " + strconv.Itoa(i) }
func tagName(i int) string    { return "topic-" + strconv.Itoa(i) }

func appendSlug(b []byte, post int) []byte {
	return strconv.AppendInt(append(b, "notes-from-the-field-"...), int64(post), 10)
}

// content returns a post, less its id. Its body is about 1 KB.
func content(post int) baseline.Post {
	return baseline.Post{
		Slug:        string(appendSlug(nil, post)),
		Title:       fmt.Sprintf("Notes from the field, part %d", post),
		Body:        strings.Repeat(fmt.Sprintf("This is a sentence of part %d, about as long as most. ", post), 18),
		Author:      post % authors,
		Tags:        []int{post % tags, (post + 7) % tags, (post + 23) % tags},
		PublishedAt: time.Date(2020, 1, 1, 0, post, 0, 0, time.UTC),
	}
}

// zipf draws a rank below n, each about as often as 1/(rank+1).
func zipf(random *rand.Rand, n int) int {
	return min(int(math.Pow(float64(n+1), random.Float64())), n) - 1
}

// postAt scatters the ranks over the posts, so that popular rows are not neighbours in SQL.
func postAt(rank, posts int) int {
	const prime = 2_654_435_761
	return int(int64(rank) * prime % int64(posts))
}

// seededViews is what the post of a rank has on each seeded day. The top ranks do not tie.
func seededViews(rank int) int64 { return int64(1 + 100_000/(rank+1)) }

// seededDays returns today and a day in each of months-1 other months of this
// year. Months still to come are used too, so that the year is full on any date.
func seededDays(today time.Time, months int) []time.Time {
	days := []time.Time{today}
	for back := 1; back < months; back++ {
		month := (int(today.Month())-1-back+12)%12 + 1
		days = append(days, time.Date(today.Year(), time.Month(month), 15, 0, 0, 0, 0, time.UTC))
	}
	return days
}
