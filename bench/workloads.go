package main

import (
	"fmt"
	"strconv"
)

// A workload fills in a connection's next request. It shares the cores with
// the servers, so it appends to the request's buffers and allocates nothing.
type workload func(*request)

const (
	viewsPerRequest = 100
	counted         = `"status":"COUNTED"`
	anySlug         = `"slug":"`
)

func recordView(r *request) {
	r.add(`{"query":"mutation($p:ID,$v:String){recordView(postId:$p,visitor:$v){status viewCount}}","variables":{"p":"`)
	r.addInt(r.side.ids[r.pickPost()])
	r.add(`","v":"`)
	r.addInt(r.visitor)
	r.add(`"}}`)
	r.expectViews(1)
}

func beacon(r *request) {
	r.path, r.contentType = "/beacon", "text/plain;charset=UTF-8"
	r.add("slug=")
	r.body = appendSlug(r.body, r.pickPost())
	r.expectViews(1)
}

// bare is the beacon's request, sent to a handler with a fixed reply.
func bare(r *request) {
	r.path, r.contentType = "/bare", "text/plain;charset=UTF-8"
	r.add("slug=")
	r.body = appendSlug(r.body, r.pickPost())
	r.expect("BARE", 1)
}

// recordPage asks the baseline for what the beacon answers.
func recordPage(r *request) {
	r.add(`{"query":"mutation($s:String!,$v:String!){recordPage(slug:$s,visitor:$v){view{status viewCount} site{viewCount readerCount}}}","variables":{"s":"`)
	r.body = appendSlug(r.body, r.pickPost())
	r.add(`","v":"`)
	r.addInt(r.visitor)
	r.add(`"}}`)
	r.expectViews(1)
}

// fillPage is the script's second request. Each page links to 20 posts of its own.
func fillPage(r *request) {
	const links = 20
	r.get = true
	r.add("query=query($s:%5BString!%5D!)%7Blist0:rankings(period:DAY+limit:5)%7Brank+post%7Bslug+title%7D+views%7D,site%7BviewCount+readerCount%7D+postsBySlug(slugs:$s)%7BviewCount%7D%7D&variables=%7B%22s%22:%5B")
	page := r.pickPost()
	for link := range links {
		r.add("%22")
		r.body = appendSlug(r.body, (page+1+link)%len(r.side.ids))
		r.add("%22,")
	}
	r.body = r.body[:len(r.body)-1]
	r.add("%5D%7D")
	r.expect(`"viewCount":`, links+1)
}

func recordViews(r *request) {
	r.token = r.side.serverToken
	r.add(`{"query":"mutation($v:[ViewInput!]!){recordViews(views:$v){status viewCount}}","variables":{"v":[`)
	for i := range viewsPerRequest {
		if i > 0 {
			r.add(",")
		}
		visitor := r.side.visitors.Add(1)
		r.add(`{"postId":"`)
		r.addInt(r.side.ids[r.pickPost()])
		r.add(`","visitor":"`)
		r.addInt(visitor)
		r.add(`","userAgent":"`)
		r.add(r.side.crowd.userAgent(visitor))
		r.add(`"}`)
	}
	r.add(`]}}`)
	r.expectViews(viewsPerRequest)
}

func readPost(r *request) {
	post := r.pickPost()
	r.add(`{"query":"query($s:String){post(slug:$s){id slug title body viewCount}}","variables":{"s":"`)
	r.body = appendSlug(r.body, post)
	r.add(`"}}`)
	r.expect(anySlug, 1)
	r.want = append(appendSlug(r.want, post), '"')
}

func topTen(period string, texts int) workload {
	return list("{rankings(period:"+period+",limit:10){rank views post{id slug title}}}", 10, texts)
}

func page(texts int) workload {
	return list("{posts(first:20){nodes{id slug title publishedAt viewCount author{name} tags{name}}}}", 20, texts)
}

// list asks for a selection of posts, under so many different operation names.
func list(selection string, posts, texts int) workload {
	bodies := make([]string, texts)
	for i := range bodies {
		bodies[i] = fmt.Sprintf(`{"query":"query List%d%s"}`, i, selection)
	}
	return func(r *request) {
		r.add(bodies[r.random.IntN(texts)])
		r.expect(anySlug, posts)
	}
}

// among keeps a workload to the most popular posts.
func among(posts int, w workload) workload {
	return func(r *request) {
		r.posts = posts
		w(r)
	}
}

func withViews(read workload) workload { return mix(read, read, read, read, recordView) }

// mix picks one of the workloads for each request.
func mix(workloads ...workload) workload {
	return func(r *request) { workloads[r.random.IntN(len(workloads))](r) }
}

func (r *request) add(text string) { r.body = append(r.body, text...) }
func (r *request) addInt(n int64)  { r.body = strconv.AppendInt(r.body, n, 10) }

func (r *request) pickPost() int { return postAt(zipf(r.random, r.posts), len(r.side.ids)) }

func (r *request) expect(text string, times int) { r.want, r.times = append(r.want, text...), times }

func (r *request) expectViews(views int) {
	r.views = views
	r.expect(counted, views)
}
