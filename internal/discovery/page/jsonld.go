package page

import (
	"cmp"
	"encoding/json"
	"html"
	"regexp"
	"slices"
	"strings"
)

// many is a JSON-LD value, which may be one thing or a list. What does not fit T is left out.
type many[T any] []T

func (m *many[T]) UnmarshalJSON(text []byte) error {
	var items []json.RawMessage
	if json.Unmarshal(text, &items) != nil {
		items = []json.RawMessage{text}
	}
	for _, item := range items {
		var value T
		if json.Unmarshal(item, &value) == nil {
			*m = append(*m, value)
		}
	}
	return nil
}

func (m many[T]) first() (value T) {
	if len(m) > 0 {
		return m[0]
	}
	return value
}

// node is a JSON-LD object, or a text that stands for one.
type node struct {
	text string

	ID                                              string       `json:"@id"`
	Type                                            many[string] `json:"@type"`
	Graph                                           many[node]   `json:"@graph"`
	Name, URL, Headline, DatePublished, Description many[string]
	Keywords                                        many[string]
	Author, Image                                   many[node]
}

func (n *node) UnmarshalJSON(text []byte) error {
	if json.Unmarshal(text, &n.text) == nil {
		return nil
	}
	type fields node
	return json.Unmarshal(text, (*fields)(n))
}

var articleType = regexp.MustCompile(`(Article|Posting|Report|Recipe)$`)

// linkedData returns what JSON-LD says of the page's article.
func (r reader) linkedData() Details {
	var nodes []node
	for _, script := range r.doc.Find(`script[type="application/ld+json"]`).EachIter() {
		var top many[node]
		_ = json.Unmarshal([]byte(script.Text()), &top) // A broken block says nothing.
		for _, n := range top {
			nodes = append(append(nodes, n), n.Graph...)
		}
	}
	at := slices.IndexFunc(nodes, func(n node) bool { return slices.ContainsFunc(n.Type, articleType.MatchString) })
	if at < 0 {
		return Details{}
	}
	// Yoast names an author or a picture by the id of another node.
	resolve := func(n node) node {
		if i := slices.IndexFunc(nodes, func(other node) bool { return n.ID != "" && other.ID == n.ID }); i >= 0 {
			return nodes[i]
		}
		return n
	}
	article := nodes[at]
	author, image := resolve(article.Author.first()), resolve(article.Image.first())
	plain := func(texts ...string) string { return oneLine(html.UnescapeString(cmp.Or(texts...))) }
	d := Details{
		Title: plain(article.Headline.first()), Author: plain(author.Name.first(), author.text), Excerpt: plain(article.Description.first()),
		Published: r.date(article.DatePublished...), Image: r.absolute(cmp.Or(image.URL.first(), image.text)), Tags: article.Keywords,
	}
	if len(d.Tags) == 1 {
		d.Tags = strings.Split(d.Tags[0], ",")
	}
	return d
}
