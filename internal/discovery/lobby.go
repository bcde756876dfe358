package discovery

import (
	"cmp"
	"hash/maphash"
	"maps"
	"net/url"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/jonboulle/clockwork"

	"github.com/viewrank/viewrank/internal/access/clientip"
	"github.com/viewrank/viewrank/internal/discovery/scope"
	"github.com/viewrank/viewrank/internal/post"
	"github.com/viewrank/viewrank/internal/view"
)

const (
	// longestWait outlasts a site that is down for ten minutes.
	longestWait = 15 * time.Minute
	missLife    = 10 * time.Minute

	lobbyBytes, lobbyPages           = 16 << 20, 5000
	bytesPerAddress, pagesPerAddress = 256 << 10, 100
	straysPerAddress                 = 100 // posts and aliases in a day
)

// Lobby holds the views of pages that are not yet known, and implements view.Lobby. Each server has its own.
type Lobby struct {
	scope   scope.Scope
	catalog *post.Catalog
	clock   clockwork.Clock
	seed    maphash.Seed

	wantsSurvey atomic.Bool

	mu      sync.Mutex
	waiting map[string]*wait // by the address that was viewed, and the page if that differs
	senders map[uint64]*sender
	bytes   int
	unknown unknownPages
}

// wait is the views of one page.
type wait struct {
	name   string // in Lobby.waiting
	slug   string // as the views give it
	url    *url.URL
	since  time.Time
	sender *sender // of the first view
	views  []heldView

	// Only the lobby's job uses these.
	survey    int64 // the first that begins after the view
	asked     bool
	madeStray bool // it has made a post or an alias of an unnamed path
}

type heldView struct {
	view.Held
	sender *sender
}

// sender is an address, with what it holds here. A trusted server that gives no address has no limit of its own.
type sender struct {
	trusted      bool
	pages, bytes int
	servedAt     time.Time
	strays       int // made since strayDay began
	strayDay     time.Time
}

// NewLobby returns an empty Lobby. With an empty scope it holds nothing, and only lists the unknown pages.
func NewLobby(site scope.Scope, catalog *post.Catalog, clock clockwork.Clock) *Lobby {
	return &Lobby{
		scope: site, catalog: catalog, clock: clock, seed: maphash.MakeSeed(),
		waiting: map[string]*wait{}, senders: map[uint64]*sender{}, unknown: unknownPages{},
	}
}

// Hold implements view.Lobby.
func (l *Lobby) Hold(v view.Held) bool {
	at := l.catalog.Address(v.Slug)
	name, shown := post.SlugKey(at.Path), at.Path
	if at.ExternalID != "" {
		name, shown = post.LinkKey(at.ExternalID), at.Path+post.LinkKey(at.ExternalID)
	}
	if at.Stray {
		shown = v.Slug
	}
	u, reason := l.locate(at)
	if v.Page != "" {
		u, reason = l.locate(l.catalog.Address(v.Page))
		name += "#" + post.SlugKey(v.Page)
	}
	if u != nil {
		l.wantsSurvey.Store(true)
	}

	l.mu.Lock()
	defer l.mu.Unlock()
	now := l.clock.Now()
	if known := l.unknown[name]; reason == "" && known != nil && now.Before(known.until) {
		reason = known.Reason
	}
	if reason == "" {
		reason = l.admit(v, name, u, now)
	}
	if reason != "" {
		l.unknown.note(name, shown, reason, 1)
	}
	return reason == ""
}

// locate returns the URL to fetch for an address, or why there is none.
func (l *Lobby) locate(at post.Address) (u *url.URL, reason string) {
	query := ""
	if at.ExternalID != "" {
		query = "p=" + at.ExternalID
	}
	switch {
	case len(l.scope) == 0:
		return nil, "site-url is not set"
	case at.Stray:
		return nil, "it is a hash route, which only a browser can read: make its post with upsertPosts"
	case len(at.Page) > maxURL:
		return nil, "its path is too long"
	}
	if u = l.scope.Locate(at.Page, query); u == nil {
		return nil, "it is outside site-url"
	}
	return u, ""
}

// admit holds a view, or says why not.
func (l *Lobby) admit(v view.Held, name string, u *url.URL, now time.Time) (reason string) {
	key := maphash.Comparable(l.seed, clientip.Site(v.Address))
	from, w := l.senders[key], l.waiting[name]
	if from == nil {
		from = &sender{trusted: !v.Address.IsValid()}
	}
	switch {
	case l.bytes > lobbyBytes, w == nil && len(l.waiting) >= lobbyPages:
		return "too many views were waiting for their pages"
	case !from.trusted && (from.bytes > bytesPerAddress || w == nil && from.pages >= pagesPerAddress):
		return "its reader's address had too many views waiting"
	case w == nil:
		w = &wait{name: name, slug: v.Slug, url: u, since: now, sender: from}
		l.waiting[name] = w
		from.pages++
	}
	l.senders[key], w.views = from, append(w.views, heldView{v, from})
	l.bytes, from.bytes = l.bytes+v.Size(), from.bytes+v.Size()
	return ""
}

// list returns what waits, oldest first, and forgets the addresses that have nothing here.
func (l *Lobby) list() []*wait {
	l.mu.Lock()
	defer l.mu.Unlock()
	now := l.clock.Now()
	maps.DeleteFunc(l.senders, func(_ uint64, s *sender) bool {
		if now.Sub(s.strayDay) >= 24*time.Hour {
			s.strays = 0
		}
		return s.bytes == 0 && s.strays == 0
	})
	return slices.SortedFunc(maps.Values(l.waiting), func(a, b *wait) int { return cmp.Or(a.since.Compare(b.since), strings.Compare(a.name, b.name)) })
}

// take ends a wait, and returns its views. A reason says that the page is no post, and remember how long that holds.
func (l *Lobby) take(w *wait, reason string, remember time.Duration) []view.Held {
	l.mu.Lock()
	defer l.mu.Unlock()
	delete(l.waiting, w.name)
	w.sender.pages--
	views := make([]view.Held, len(w.views))
	for i, v := range w.views {
		views[i], l.bytes, v.sender.bytes = v.Held, l.bytes-v.Size(), v.sender.bytes-v.Size()
	}
	if reason != "" {
		l.unknown.note(w.name, w.slug, reason, int64(len(views))).until = l.clock.Now().Add(remember)
	}
	if w.madeStray {
		if w.sender.strays++; w.sender.strays == 1 {
			w.sender.strayDay = l.clock.Now()
		}
	}
	return views
}

// forgetMisses lets every page be asked for again.
func (l *Lobby) forgetMisses() {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, known := range l.unknown {
		known.until = time.Time{}
	}
}

func (l *Lobby) size() (pages int) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return len(l.waiting)
}
