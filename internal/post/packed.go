package post

import (
	"strings"
	"time"
	"unsafe"
)

// packedPost is a Post together with all that it points to, but its text.
type packedPost struct {
	Post
	externalID  string
	publishedAt time.Time
	author      User
	tags        [3]Tag
	tagPointers [3]*Tag
}

// packed returns a copy in two allocations instead of a dozen. Every garbage
// collection visits each of them, for each cached post.
func (p *Post) packed() *Post {
	if p == nil {
		return nil
	}
	q := &packedPost{Post: *p}
	var text strings.Builder
	text.Grow(p.textBytes())
	keep := func(s string) string {
		text.WriteString(s)
		return text.String()[text.Len()-len(s):]
	}
	q.Slug, q.Title, q.body = keep(p.Slug), keep(p.Title), keep(p.body)
	if p.ExternalID != nil {
		q.externalID, q.ExternalID = keep(*p.ExternalID), &q.externalID
	}
	if p.PublishedAt != nil {
		q.publishedAt, q.PublishedAt = *p.PublishedAt, &q.publishedAt
	}
	if p.Author != nil {
		q.author, q.Author = User{p.Author.ID, keep(p.Author.Name)}, &q.author
	}
	tags := q.tags[:0]
	for _, tag := range p.Tags {
		tags = append(tags, Tag{tag.ID, keep(tag.Name)})
	}
	q.Tags = q.tagPointers[:0]
	for i := range tags {
		q.Tags = append(q.Tags, &tags[i])
	}
	return &q.Post
}

func (p *Post) textBytes() int {
	n := len(p.Slug) + len(p.Title) + len(p.body)
	if p.ExternalID != nil {
		n += len(*p.ExternalID)
	}
	if p.Author != nil {
		n += len(p.Author.Name)
	}
	for _, tag := range p.Tags {
		n += len(tag.Name)
	}
	return n
}

// size estimates the bytes that a packed post points to.
func (p *Post) size() int {
	if p == nil {
		return 0
	}
	const bytesPerTag = 64 // where they are too many to pack
	size := int(unsafe.Sizeof(packedPost{})) + p.textBytes()
	if len(p.Tags) > len(packedPost{}.tags) {
		size += bytesPerTag * len(p.Tags)
	}
	return size
}
