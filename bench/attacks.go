package main

import (
	"context"
	"fmt"
	"math/rand/v2"
	"strings"
	"time"
)

// An attack is one kind of costly request, which one address sends over many connections.
type attack struct {
	title       string
	connections int
	workload    workload
	// unread connections send one request, and never read its answer. A stream's are read for as long as it lasts.
	unread, stream bool
}

func attacks(s *side, days []time.Time) []attack {
	// date is one on which a rolling board holds a seeded day, and so every post.
	date := func(r *rand.Rand) string {
		return `\"` + days[r.IntN(len(days))].AddDate(0, 0, r.IntN(30)).Format(time.DateOnly) + `\"`
	}
	post := func(r *rand.Rand) int64 { return s.ids[r.IntN(len(s.ids))] }
	root := func(n int, field func(*rand.Rand) string) workload { return aliased("{", n, field, "}") }
	long := s.ids[0]
	return []attack{
		{title: "nine deep pages", connections: 60, workload: root(9, func(r *rand.Rand) string {
			return fmt.Sprintf("rankings(period:ALL_TIME,offset:%d){rank}", len(s.ids)*98/100+r.IntN(len(s.ids)/100))
		})},
		{title: "19 `rankingsBetween`, some deep", connections: 20, workload: root(19, func(r *rand.Rand) string {
			return fmt.Sprintf(`rankingsBetween(from:\"2020-01-01\",to:%s,offset:%d){rank}`, date(r), r.IntN(2)*1000)
		})},
		{title: "100 ranks on past rolling boards", connections: 60, workload: root(100, func(r *rand.Rand) string {
			return fmt.Sprintf("post(id:%d){ranking(period:LAST_30_DAYS,date:%s){rank}}", post(r), date(r))
		})},
		{title: "200 live ranks of rarely read posts", connections: 60, workload: root(200, func(r *rand.Rand) string {
			return fmt.Sprintf("post(id:%d){ranking(period:YEAR){rank}}", post(r))
		})},
		{title: "ten years of history, 13 times", connections: 60, workload: root(13, func(r *rand.Rand) string {
			return fmt.Sprintf(`post(id:%d){history(from:\"%s\",to:%s){views}}`, post(r), days[0].AddDate(-8, 0, 0).Format(time.DateOnly), date(r))
		})},
		{title: "100 lists by author and tag, with bodies", connections: 60, workload: root(100, func(r *rand.Rand) string {
			return fmt.Sprintf(`posts(first:100,authorId:%d,tag:\"%s\"){totalCount nodes{body}}`, 1+r.IntN(authors), tagName(r.IntN(tags)))
		})},
		{title: "200 pages of long comments", connections: 60, workload: root(200, func(r *rand.Rand) string {
			return fmt.Sprintf("post(id:%d){comments(first:100){%s}}", long, []string{"pageInfo{hasNextPage}", "nodes{body}"}[r.IntN(2)])
		})},
		{title: "10 MB answers that are never read", connections: 60, unread: true,
			workload: aliased(fmt.Sprintf("{post(id:%d){", long), 100, func(*rand.Rand) string { return "body" }, "}}")},
		{title: "new documents with 1 MB of variables", connections: 60, workload: func(r *request) {
			r.add(fmt.Sprintf(`{"query":"query Q%d{%s}","variables":{"v":[`, r.visitor, strings.Repeat("site{today} ", 40)))
			r.add(strings.Repeat(`{"a":"`+strings.Repeat("x", 130)+`"},`, 7000) + "0]}}")
		}},
		{title: "300 costly subscriptions", connections: 300, stream: true,
			workload: aliased("subscription{rankingsChanged(period:DAY,limit:100){post{body ", 20, func(r *rand.Rand) string {
				return fmt.Sprintf("ranking(period:LAST_30_DAYS,date:%s){rank}", date(r))
			}, "}}}")},
	}
}

// aliased sends a document of n fields between two texts.
func aliased(before string, n int, field func(*rand.Rand) string, after string) workload {
	return func(r *request) {
		r.add(`{"query":"` + before)
		for i := range n {
			r.add(fmt.Sprintf("a%d:%s ", i, field(r.random)))
		}
		r.add(after + `"}`)
	}
}

// seedLongTexts gives the first post a body of 100 KB and 300 comments of 5,000 characters.
func (s *side) seedLongTexts(ctx context.Context) error {
	mutate := func(token, field string, bytes int) error {
		_, err := s.ask(ctx, 0, func(r *request) {
			r.token = token
			r.add(fmt.Sprintf(`{"query":"mutation($b:String!){%s{id}}","variables":{"b":"%s"}}`, fmt.Sprintf(field, s.ids[0]), strings.Repeat("x", bytes)))
			r.expect(`"id":`, 1)
		})
		return err
	}
	err := mutate(s.adminToken, "updatePost(id:%d,input:{body:$b})", 100_000)
	for reader := int64(0); reader < 300 && err == nil; reader++ {
		err = mutate(s.shop.token(reader), "addComment(postId:%d,body:$b)", 5000)
	}
	return err
}
