package discovery

import (
	"context"
	"encoding/json"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/viewrank/viewrank/ent"
	"github.com/viewrank/viewrank/ent/predicate"
	"github.com/viewrank/viewrank/ent/sitepage"
	"github.com/viewrank/viewrank/internal/discovery/page"
	"github.com/viewrank/viewrank/internal/post"
)

// The queues, soonest first. The numbers are stored.
const (
	idle   int64 = iota
	strays       // unnamed paths that readers wait for
	viewed       // named pages that readers or the admin wait for
	fed          // new in the feed; read early, since they show whether the site marks its articles
	fresh        // newly named, or changed
	routine
)

const (
	keysPerStatement = 500
	maxNamed         = 1_000_000
	maxByLinks       = 10_000
	maxURL           = 3500 // bytes
	maxKey           = 768  // bytes, which every database can index
)

// listPage matches the query of a further page of a list, such as paged=2.
var listPage = regexp.MustCompile(`^[\w-]*(page|paged|offset|start)=\d{1,7}$`)

// keyOf returns the key of a page's row, or false for a URL that is no page of the site.
// Of queries only those count that name a post or a list's page.
func (s *Service) keyOf(u *url.URL) (key string, ok bool) {
	if u == nil || !s.Scope.Holds(u) || len(u.String()) > maxURL {
		return "", false
	}
	key = post.SlugKey(u.EscapedPath())
	if id := s.catalog.Address(u.RequestURI()).ExternalID; id != "" {
		key = post.LinkKey(id)
	} else if listPage.MatchString(u.RawQuery) {
		key += "?" + u.RawQuery
	}
	return key, utf8.ValidString(key) && len(key) <= maxKey
}

// naming is a batch of pages that the site names in one place.
type naming struct {
	sitemap int64   // see the column; 0 for a feed or links
	room    int     // for pages that are new
	seen    []int64 // the ids of the pages that had a row already
	count   int     // of the site's pages among the entries
}

// name notes that the site names some pages, and queues those that are new or have changed.
func (s *Service) name(ctx context.Context, n *naming, entries []page.Entry) error {
	for chunk := range slices.Chunk(entries, keysPerStatement) {
		var keys []string
		byKey := map[string]page.Entry{}
		for _, entry := range chunk {
			entry.URL = s.withoutNoise(entry)
			if key, ok := s.keyOf(entry.URL); ok && byKey[key].URL == nil {
				keys, byKey[key] = append(keys, key), entry
			}
		}
		n.count += len(keys)
		rows, err := s.DB.Read.SitePage.Query().Where(sitepage.PageKeyIn(keys...)).All(ctx)
		if err != nil {
			return err
		}
		var changed []*ent.SitePage
		restamped := allRestamped(rows, byKey)
		for _, row := range rows {
			if entry := byKey[row.PageKey]; restamped {
				entry.Lastmod = row.Lastmod
				byKey[row.PageKey] = entry
			}
			if n.seen = append(n.seen, row.ID); rename(row, byKey[row.PageKey], n.sitemap) {
				changed = append(changed, row)
			}
			delete(byKey, row.PageKey)
		}
		var added []*ent.SitePage
		for _, key := range keys {
			if entry, isNew := byKey[key]; isNew && n.room > 0 {
				row := &ent.SitePage{PageKey: key}
				rename(row, entry, n.sitemap)
				added, n.room = append(added, row), n.room-1
			}
		}
		if err := s.storeNamed(ctx, added, changed); err != nil {
			return err
		}
	}
	return nil
}

// allRestamped tells a sitemap that dates every page by when it was built. Following that would never end.
func allRestamped(rows []*ent.SitePage, entries map[string]page.Entry) bool {
	const many = 100
	changed := 0
	for _, row := range rows {
		if row.Sitemap != 0 && row.Lastmod != entries[row.PageKey].Lastmod {
			changed++
		}
	}
	return changed >= many && 2*changed > len(rows)
}

// withoutNoise drops a URL's fragment, and the query with which a feed tracks its readers.
// It returns nil for any other query that is not part of a key, since that names another page than its path does.
func (s *Service) withoutNoise(entry page.Entry) *url.URL {
	u := *entry.URL
	u.Fragment, u.RawFragment = "", ""
	switch id := s.catalog.Address(u.RequestURI()).ExternalID; {
	case id != "" && strings.Contains(u.RawQuery, "&"):
		u.RawQuery = "p=" + id
	case id != "" || u.RawQuery == "" || listPage.MatchString(u.RawQuery):
	case entry.Feed != nil:
		u.RawQuery = ""
	default:
		return nil
	}
	return &u
}

// rename applies an entry to a row, and reports whether that changes it.
func rename(row *ent.SitePage, entry page.Entry, sitemap int64) bool {
	before, queue := *row, fresh
	if !row.Named {
		row.Named, row.URL = true, entry.URL.String()
	}
	if entry.Feed != nil {
		text, _ := json.Marshal(entry.Feed) // Its year has four digits.
		row.Feed, queue = string(text), fed
	}
	// A page in two sitemaps stays with the first.
	if sitemap != 0 && (row.Sitemap == 0 || row.Sitemap == sitemap) {
		row.Sitemap, row.Lastmod = sitemap, entry.Lastmod
		// A path in another letter case has the same key, and is another page to most servers.
		if was, err := url.Parse(row.URL); err == nil && was.Path != entry.URL.Path && strings.EqualFold(was.Path, entry.URL.Path) {
			row.URL = entry.URL.String()
		}
	}
	if row.Named == before.Named && row.URL == before.URL && row.Feed == before.Feed && row.Sitemap == before.Sitemap && row.Lastmod == before.Lastmod {
		return false
	}
	if row.Queue == strays {
		row.Queue = viewed
	} else if row.Queue == idle || row.Queue > queue {
		row.Queue = queue
	}
	return true
}

func (s *Service) storeNamed(ctx context.Context, added, changed []*ent.SitePage) error {
	if len(added)+len(changed) == 0 {
		return nil
	}
	return s.DB.Update(ctx, func(tx *ent.Client) error {
		for _, row := range changed {
			err := again(tx, row.Queue, sitepage.ID(row.ID)).
				SetNamed(true).SetURL(row.URL).SetFeed(row.Feed).SetSitemap(row.Sitemap).SetLastmod(row.Lastmod).Exec(ctx)
			if err != nil {
				return err
			}
		}
		if len(added) == 0 {
			return nil
		}
		// A reader may have asked for one of them meanwhile.
		return tx.SitePage.MapCreateBulk(added, func(create *ent.SitePageCreate, i int) {
			row := added[i]
			create.SetPageKey(row.PageKey).SetURL(row.URL).SetNamed(true).SetQueue(row.Queue).SetFeed(row.Feed).SetSitemap(row.Sitemap).SetLastmod(row.Lastmod)
		}).OnConflictColumns(sitepage.FieldPageKey).Update(func(u *ent.SitePageUpsert) {
			u.UpdateNamed().UpdateURL().UpdateQueue().UpdateFeed().UpdateSitemap().UpdateLastmod().AddAsks(1)
		}).Exec(ctx)
	})
}

// again queues pages to be read in full, even if they are being read now.
func again(client *ent.Client, queue int64, where ...predicate.SitePage) *ent.SitePageUpdate {
	return client.SitePage.Update().Where(where...).SetQueue(queue).AddAsks(1).SetNotBefore(0).ClearValidators()
}

// ask queues a page that the site may not have named.
func (s *Service) ask(ctx context.Context, key string, u *url.URL, queue int64) error {
	return s.DB.Write.SitePage.Create().SetPageKey(key).SetURL(u.String()).SetQueue(queue).SetReadAt(s.now()).
		OnConflictColumns(sitepage.FieldPageKey).Update(func(u *ent.SitePageUpsert) { u.UpdateQueue().SetNotBefore(0) }).Exec(ctx)
}

// next takes the page whose turn it is in some queues, or returns nil. The caller deletes it from s.reading.
func (s *Service) next(ctx context.Context, first, last int64) (*ent.SitePage, error) {
	rows, err := s.DB.Read.SitePage.Query().Where(sitepage.QueueGTE(first), sitepage.QueueLTE(last), sitepage.NotBeforeLTE(s.now())).
		Order(sitepage.ByQueue(), sitepage.ByNotBefore(), sitepage.ByID()).Limit(2).All(ctx)
	for _, row := range rows {
		if _, taken := s.reading.LoadOrStore(row.ID, true); !taken {
			return row, nil
		}
	}
	return nil, err
}
