package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/viewrank/viewrank/internal/storage/database"
	"github.com/viewrank/viewrank/ranking"
)

// The site of the editor's rows. Each day, deskDaily posts are read, the popular ones more often.
const deskAuthors, deskTags, deskDays, deskDaily = 1000, 5000, 365, 5000

// deskContent gives half of the posts the tag "half", and three of them the tag "three".
func deskContent(post int, in *postInput) {
	in.Body, in.Author, in.Tags = "", authorName(post%deskAuthors), []string{tagName(post % deskTags), tagName(post / 7 % deskTags)}
	if post%2 == 0 {
		in.Tags = append(in.Tags, "half")
	}
	if post < 3 {
		in.Tags = append(in.Tags, "three")
	}
}

func (b *bench) seedDesk(ctx context.Context, s *side, store ranking.Store) error {
	random, today := rand.New(rand.NewPCG(1, 1)), time.Now().UTC() //nolint:gosec // Seeded.
	for days := range slices.Chunk(lastDays(today, deskDays), 30) {
		var amounts []ranking.Amount
		for _, day := range days {
			for read := map[int]bool{}; len(read) < min(deskDaily, b.posts/2); {
				if rank := zipf(random, b.posts); !read[rank] {
					read[rank] = true
					amounts = append(amounts, ranking.Amount{Post: s.ids[postAt(rank, b.posts)], Day: ranking.DayOf(day), Views: 1 + random.Int64N(seededViews(rank))})
				}
			}
		}
		if err := store.Add(ctx, amounts, today); err != nil {
			return err
		}
	}
	return nil
}

// deskRow is a query, and the plain SQL over the same per-day rows that answers it.
// In both, $n, $from and $to differ from sample to sample; $before is where the span before begins.
type deskRow struct {
	title, query string
	days         int
	plain        []string
}

func deskRows() []deskRow {
	const (
		days    = " FROM view_rollups v JOIN posts p ON p.id = v.post_id %s WHERE p.status = 'PUBLISHED' AND v.board BETWEEN %s %s"
		now     = "$from AND $to"
		tagged  = "JOIN post_tags t ON t.post_id = p.id"
		named   = tagged + " JOIN tags n ON n.id = t.tag_id"
		between = `from:"$from",to:"$to"`
		like    = " FROM posts WHERE status = 'PUBLISHED' AND (LOWER(title) LIKE '%%%[1]s%%' OR LOWER(slug) LIKE '%%%[1]s%%')"
	)
	top := func(of, joins, span, where string, limit int) string {
		return "SELECT " + of + ", SUM(v.views) AS total" + fmt.Sprintf(days, joins, span, where) + fmt.Sprint(" GROUP BY ", of, " ORDER BY total DESC, ", of, " DESC LIMIT ", limit)
	}
	sum := func(joins, where string) []string {
		return []string{"SELECT v.board, SUM(v.views)" + fmt.Sprintf(days, joins, now, where) + " GROUP BY v.board"}
	}
	filtered := func(title, filter, joins, where string) deskRow {
		return deskRow{"30 days, " + title, "{rankingsBetween(" + between + ",filter:{" + filter + "}){rank views post{title}}}", 30, []string{top("p.id", joins, now, where, 10)}}
	}
	search := func(title, words string) deskRow {
		return deskRow{"search, " + title, `{posts(search:"` + words + `"){totalCount nodes{title}}}`, 1, []string{
			"SELECT id, 0" + fmt.Sprintf(like, words) + " ORDER BY published_at DESC, id DESC LIMIT 20", "SELECT COUNT(*), 0" + fmt.Sprintf(like, words),
		}}
	}
	var rows []deskRow
	for _, span := range []int{1, 30, 300} {
		rows = append(rows,
			deskRow{fmt.Sprintf("authors, %d d", span), "{authorRankings(" + between + "){rank views author{name}}}", span, []string{top("p.author_id", "", now, "", 10)}},
			deskRow{fmt.Sprintf("tags, %d d", span), "{tagRankings(" + between + "){rank views tag{name}}}", span, []string{top("t.tag_id", tagged, now, "", 10)}})
	}
	return append(rows,
		filtered("a filter of three posts", `anyTag:["three"]`, named, "AND n.name_key = 'three'"),
		filtered("a filter of half", `anyTag:["half"]`, named, "AND n.name_key = 'half'"),
		filtered("one author", `authorId:$n`, "", "AND p.author_id = $n"),
		deskRow{"30 days with `previousRank`", "{rankingsBetween(" + between + "){rank previousRank post{title}}}", 30,
			[]string{top("p.id", "", now, "", 10), top("p.id", "", "$before AND $from - 1", "", 1000)}},
		deskRow{"an author's `viewCount`", "{user(id:$n){viewCount}}", deskDays, sum("", "AND p.author_id = $n")},
		deskRow{"an author's history, 300 d", "{user(id:$n){history(" + between + "){views}}}", 300, sum("", "AND p.author_id = $n")},
		deskRow{"a tag's history, 300 d", `{tag(name:"topic-$n"){history(` + between + "){views}}}", 300, sum(named, "AND n.name_key = 'topic-$n'")},
		deskRow{"the history of half, 30 d", `{tag(name:"half"){history(` + between + "){views}}}", 30, sum(named, "AND n.name_key = 'half'")},
		search("a few posts", "part 777$n"), search("a third of them", "$n"),
	)
}

// sample returns the row's request and statements for one sample.
func (r deskRow) sample(n int) (workload, []string) {
	to := ranking.DayOf(time.Now().UTC()) - ranking.Day(n) //nolint:gosec // A few days.
	from := to - ranking.Day(r.days-1)                     //nolint:gosec // As above.
	body, _ := json.Marshal(strings.NewReplacer("$n", strconv.Itoa(n), "$from", from.String(), "$to", to.String()).Replace(r.query))
	numbers := strings.NewReplacer("$n", strconv.Itoa(n), "$from", fmt.Sprint(int(from)), "$to", fmt.Sprint(int(to)), "$before", fmt.Sprint(int(from)-r.days))
	statements := make([]string, len(r.plain))
	for i, statement := range r.plain {
		statements[i] = numbers.Replace(statement)
	}
	return func(request *request) {
		request.add(`{"query":` + string(body) + "}")
		request.expect(`{"data":{`, 1)
	}, statements
}

// deskTest times each of the editor's queries, uncached and under load, beside its plain SQL.
func (b *bench) deskTest(ctx context.Context, out io.Writer) error {
	const samples, plainConnections = 3, 2
	s, ms := b.viewrank, func(d time.Duration) string { return fmt.Sprintf("%.1f", d.Seconds()*1000) }
	runPlain := func(statements []string) (err error) {
		var a, b int64
		for _, statement := range statements {
			err = cmp.Or(err, database.Each(ctx, s.db.Read, statement, func() {}, &a, &b))
		}
		return err
	}
	time.Sleep(2 * time.Second) // the server reads its posts' authors and tags as it starts
	fmt.Fprint(out, "| Query | Uncached, ms: first / median | Plain SQL, ms | A second | Plain SQL | Ratio |\n| --- | ---: | ---: | ---: | ---: | ---: |\n")
	for row, r := range deskRows() {
		var ours, plain []time.Duration
		var w workload
		var statements []string
		for i := range samples {
			// The boards of authors and of tags are summed together, so neighbouring rows take other days.
			w, statements = r.sample(1 + i + row%2*samples)
			began := time.Now()
			_, err := s.ask(ctx, 0, w)
			ours, began = append(ours, time.Since(began)), time.Now()
			if err := cmp.Or(err, runPlain(statements)); err != nil {
				return fmt.Errorf("%s: %w", r.title, err)
			}
			plain = append(plain, time.Since(began))
		}
		warm, err := s.load(ctx, w, b.connections, b.readWindow)
		var answered atomic.Int64
		var group errgroup.Group
		began := time.Now()
		for range plainConnections { // one for each core
			group.Go(func() (err error) {
				for ; err == nil && time.Since(began) < b.loneWindow; answered.Add(1) {
					err = runPlain(statements)
				}
				return err
			})
		}
		if err := cmp.Or(err, group.Wait()); err != nil {
			return err
		}
		rate, first := float64(answered.Load())/time.Since(began).Seconds(), ms(ours[0])
		fmt.Fprint(out, cells(r.title, first+" / "+ms(quantile(ours, 0.5)), ms(quantile(plain, 0.5)), number(warm.rate()), fmt.Sprintf("%.1f", rate), number(warm.rate()/rate)+"x"))
	}
	held, err := s.memory()
	fmt.Fprintf(out, "\nPeak RSS: %d MB.\n", held.peak>>20)
	return errors.Join(err, s.wrong.take())
}
