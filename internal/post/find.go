package post

import (
	"cmp"
	"context"
	"strings"

	"github.com/viewrank/viewrank/internal/problem"
)

// Name is how a caller names a post. One of its fields is set.
type Name struct {
	ID               *int64
	Slug, ExternalID *string
}

// Check refuses a Name with no field or several. id is the caller's word for the first.
func (n Name) Check(id string) error {
	given := 0
	for _, set := range []bool{n.ID != nil, n.Slug != nil, n.ExternalID != nil} {
		if set {
			given++
		}
	}
	if given != 1 {
		return problem.Invalid(id, "or slug or externalId must be given, and only one of them")
	}
	return nil
}

// Found is the post that a name leads to, of whatever status. Its ID is 0 if there is none.
type Found struct {
	ID     int64
	Former int64 // the merged post whose name it was, if any
	// BySlug says that the caller knew the page's address. An id can be guessed, so it shows no unlisted post.
	BySlug bool
}

// Find looks a checked name up. An id is only followed through merges, so its post may not exist.
func (c *Catalog) Find(n Name) Found {
	switch {
	case n.ID != nil:
		return Found{ID: c.Successor(*n.ID)}
	case n.Slug != nil:
		return c.BySlug(*n.Slug)
	}
	return c.ByExternalID(*n.ExternalID)
}

// Successor returns the post that id was merged into, or else id.
func (c *Catalog) Successor(id int64) int64 {
	c.mu.RLock()
	defer c.mu.RUnlock()
	return cmp.Or(c.index.successors[id], id)
}

// BySlug looks up a slug, or the part of a URL after its host.
func (c *Catalog) BySlug(slug string) Found {
	address := c.Address(slug)
	if address.ExternalID != "" {
		return c.ByExternalID(address.ExternalID)
	}
	// A draft must not stand in the way of a later key, which would give it away.
	var draft Found
	for key := range address.Keys {
		found := c.ByKey(key)
		if c.Counted(found.ID) {
			return found
		} else if draft.ID == 0 {
			draft = found
		}
	}
	return draft
}

// ByKey returns the post that has exactly this [SlugKey], as its own or as an alias.
func (c *Catalog) ByKey(key string) Found {
	c.mu.RLock()
	defer c.mu.RUnlock()
	found := c.index.named(c.index.slugHash(key))
	found.BySlug = true
	return found
}

// ByExternalID returns the post that has this external id, or took it in a merge.
func (c *Catalog) ByExternalID(externalID string) Found {
	c.mu.RLock()
	defer c.mu.RUnlock()
	return c.index.named(c.index.externalHash(strings.TrimSpace(externalID)))
}

// ReadFound is [Service.Read] for posts that are looked up. It also returns the unlisted ones that are found by slug.
func (s *Service) ReadFound(ctx context.Context, want Want, find func(*Catalog) []Found) ([]Counted, error) {
	var found []Found
	widened := want
	widened.Unlisted = true
	posts, err := s.Read(ctx, widened, func() ([]int64, error) {
		found = find(s.catalog)
		ids := make([]int64, len(found))
		for i := range found {
			ids[i] = found[i].ID
		}
		return ids, nil
	})
	for i, p := range posts {
		if p.Post != nil && !want.Shows(p.Post, found[i].BySlug) {
			posts[i] = Counted{}
		}
	}
	return posts, err
}

// Shows reports whether a post may be shown to a caller who did or did not name it by slug.
func (w Want) Shows(p *Post, bySlug bool) bool {
	return w.allows(p.Status) || bySlug && p.Status == Unlisted
}
