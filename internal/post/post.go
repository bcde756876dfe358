// Package post keeps posts, their authors and their tags.
//
// Invariants:
//
//   - Every edit raises the catalog's version in its own transaction, and stamps
//     the posts that it touched with that version as their revision.
//   - Each server holds a [Catalog] of every post's id, names, status and revision.
//     An answer is given only once the catalog is known to be as new as a version
//     read after the request began. So an edit shows at once, and "missing" is never stale.
//   - Cached posts are keyed by revision. An edit replaces only its own posts, and
//     a slow read cannot put an old value back.
//   - A merge is one edit, which deletes a post and leaves its id and names leading to another.
//     Its views follow as a deleted post's are removed: at once, or else by [Service.Purge].
//   - A scheduled post is stored as such, and is a draft to every query. The first
//     request or job that finds it due publishes it with an edit like any other.
package post

import "time"

// Post is a post, with or without its body. Values are shared: do not change them.
type Post struct {
	ID                     int64
	ExternalID             *string
	Slug                   string
	Title                  string
	Status                 Status
	Author                 *User
	Tags                   []*Tag
	CreatedAt              time.Time
	PublishedAt            *time.Time
	UpdatedAt              time.Time
	URL, Excerpt, ImageURL *string

	body    string
	hasBody bool
}

// LoadedBody returns the body, if the post was read with it.
func (p *Post) LoadedBody() (body string, loaded bool) { return p.body, p.hasBody }

// size estimates the bytes that a post takes.
func (p *Post) size() int {
	if p == nil {
		return 0
	}
	const bytesPerPost, bytesPerTag = 256, 64 // besides their text
	size := bytesPerPost + len(p.Slug) + len(p.Title) + len(p.body)
	for _, text := range []*string{p.ExternalID, p.URL, p.Excerpt, p.ImageURL} {
		if text != nil {
			size += len(*text)
		}
	}
	if p.Author != nil {
		size += len(p.Author.Name)
	}
	for _, tag := range p.Tags {
		size += bytesPerTag + len(tag.Name)
	}
	return size
}

// Want says what a read should return.
type Want struct {
	Drafts   bool // and posts of every other status, as well as published ones
	Unlisted bool
	Bodies   bool
	// Untagged says that no tags are needed, which makes bodies far cheaper to load.
	Untagged bool
	// Bare asks for no more than ID and Status, which the catalog holds.
	Bare bool
}

func (w Want) allows(status Status) bool {
	return status == Published || w.Drafts || status == Unlisted && w.Unlisted
}

// User is an author of posts or comments.
type User struct {
	ID   int64
	Name string
}

// Tag groups posts.
type Tag struct {
	ID   int64
	Name string
}

// Counted is a post with its view count. Post is nil where there is none to show.
type Counted struct {
	*Post
	Views int64
}
