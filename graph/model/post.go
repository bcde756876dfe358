package model

import (
	"github.com/viewrank/viewrank/internal/comment"
	"github.com/viewrank/viewrank/internal/post"
)

// Post is a post as one request sees it.
type Post struct {
	*post.Post
	ViewCount int64
	Sibling
}

// Status returns the post's status.
func (p *Post) Status() PostStatus { return PostStatus(p.Post.Status.String()) }

// Posts makes siblings of posts that were read together. A missing post stays nil.
func Posts(counted []post.Counted) []*Post {
	posts, values := make([]*Post, len(counted)), make([]Post, len(counted))
	family := &Family{ids: make([]int64, 0, len(counted))}
	for i, c := range counted {
		if c.Post != nil {
			values[i] = Post{c.Post, c.Views, family.Add(c.ID)}
			posts[i] = &values[i]
		}
	}
	return posts
}

// PostConnection is a page of posts.
type PostConnection struct {
	Nodes    []*Post
	PageInfo *PageInfo
	Places   []post.Listed
	Filter   post.Filter
}

// Edges returns the posts with their cursors.
func (c *PostConnection) Edges() []*PostEdge {
	edges := make([]*PostEdge, len(c.Nodes))
	for i, node := range c.Nodes {
		edges[i] = &PostEdge{Cursor: c.Places[i].Cursor(), Node: node}
	}
	return edges
}

// CommentConnection is a page of one post's comments.
type CommentConnection struct {
	Nodes    []*comment.Comment
	PageInfo *PageInfo
	Of       Sibling
}

// Edges returns the comments with their cursors.
func (c *CommentConnection) Edges() []*CommentEdge {
	edges := make([]*CommentEdge, len(c.Nodes))
	for i, node := range c.Nodes {
		edges[i] = &CommentEdge{Cursor: node.Cursor(), Node: node}
	}
	return edges
}

// NewPageInfo describes a page of items that was asked for with the cursor after.
func NewPageInfo[Item interface{ Cursor() string }](items []Item, after *string, more bool) *PageInfo {
	info := &PageInfo{HasNextPage: more, HasPreviousPage: after != nil}
	if len(items) > 0 {
		info.StartCursor, info.EndCursor = new(items[0].Cursor()), new(items[len(items)-1].Cursor())
	}
	return info
}
