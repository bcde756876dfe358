package discovery

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"
)

const maxUnknown = 2000

// UnknownPage is a page that was viewed and is no post.
type UnknownPage struct {
	Path   string
	Views  int64
	Reason string
}

type miss struct {
	UnknownPage
	until time.Time // before which its views are not held
}

// unknownPages forgets the half with the fewest views when it is full.
type unknownPages map[string]*miss

func (u unknownPages) note(name, path, reason string, views int64) *miss {
	if len(name) > maxKey {
		return &miss{}
	}
	if u[name] == nil {
		if len(u) >= maxUnknown {
			for _, name := range u.byViews()[maxUnknown/2:] {
				delete(u, name)
			}
		}
		u[strings.Clone(name)] = &miss{UnknownPage: UnknownPage{Path: clipReason(path)}}
	}
	known := u[name]
	known.Views, known.Reason = known.Views+views, reason
	return known
}

func (u unknownPages) byViews() []string {
	return slices.SortedFunc(maps.Keys(u), func(a, b string) int { return cmp.Or(cmp.Compare(u[b].Views, u[a].Views), strings.Compare(a, b)) })
}

// Unknown returns the unknown pages that this server has been sent the most views of.
func (l *Lobby) Unknown(limit int) (pages []*UnknownPage) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, name := range l.unknown.byViews() {
		if known := l.unknown[name]; len(pages) < limit && !l.catalog.Counted(l.catalog.BySlug(known.Path).ID) {
			pages = append(pages, new(known.UnknownPage))
		}
	}
	return pages
}
