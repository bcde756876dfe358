package discovery_test

import (
	"cmp"
	"fmt"
	"hash/crc32"
	"html"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/viewrank/viewrank/viewranktest"
)

type vars = viewranktest.Vars

// answer is what the site serves at one address. Its body may say {site} for the site's URL.
type answer struct {
	status int // 200 if 0
	body   string
	header http.Header
}

// site is a web site that a test edits, and a viewrank that discovers it.
type site struct {
	*viewranktest.Server
	t   *testing.T
	url string

	mu       sync.Mutex
	pages    map[string]answer // by request URI; "*" is any other
	requests []string
}

// newSite serves a home page. In flags, {site} is the site's URL; without any, that is site-url.
func newSite(t *testing.T, flags ...string) *site {
	t.Helper()
	t.Parallel()
	s := &site{t: t, pages: map[string]answer{"/": {body: `<title>Tea Times</title>`}}}
	web := httptest.NewServer(s)
	t.Cleanup(web.Close)
	s.url, flags = web.URL, append([]string{"--site-url={site}"}, flags...)
	if len(flags) > 1 && strings.HasPrefix(flags[1], "--site-url") {
		flags = flags[1:]
	}
	for i := range flags {
		flags[i] = strings.ReplaceAll(flags[i], "{site}", s.url)
	}
	s.Server = viewranktest.New(t, viewranktest.SQLAlone(), viewranktest.Flags(flags...))
	return s
}

func (s *site) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	s.mu.Lock()
	s.requests = append(s.requests, r.RequestURI)
	a, found := s.pages[r.RequestURI]
	if !found {
		a, found = s.pages["*"]
	}
	s.mu.Unlock()
	assert.Equal(s.t, http.MethodGet, r.Method)
	assert.Contains(s.t, r.UserAgent(), "viewrank")
	if !found {
		a.status = http.StatusNotFound
	}
	etag := fmt.Sprintf(`"%x"`, crc32.ChecksumIEEE([]byte(a.body)))
	w.Header().Set("Content-Type", "text/html")
	w.Header().Set("ETag", etag)
	maps.Copy(w.Header(), a.header)
	if a.status == 0 && r.Header.Get("If-None-Match") == etag {
		a.status = http.StatusNotModified
	}
	w.WriteHeader(cmp.Or(a.status, http.StatusOK))
	_, _ = io.WriteString(w, strings.ReplaceAll(a.body, "{site}", s.url)) //nolint:gosec // The test's own pages.
}

func (s *site) serve(address string, a answer) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.pages[address] = a
}

func (s *site) html(address, body string) { s.serve(address, answer{body: body}) }

func (s *site) article(address, title string) {
	s.html(address, "<title>"+title+" | Tea Times</title>")
}

func (s *site) redirect(address string, status int, to string) {
	s.serve(address, answer{status: status, header: http.Header{"Location": {to}}})
}

// sitemap names addresses, each perhaps with a lastmod after a space.
func (s *site) sitemap(addresses ...string) { s.html("/sitemap.xml", urlset(addresses...)) }

func urlset(addresses ...string) string {
	var text strings.Builder
	for _, address := range addresses {
		address, lastmod, _ := strings.Cut(address, " ")
		fmt.Fprintf(&text, "<url><loc>{site}%s</loc><lastmod>%s</lastmod></url>", html.EscapeString(address), lastmod)
	}
	return `<?xml version="1.0"?><urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">` + text.String() + "</urlset>"
}

// articles serves and names articles, each titled by its one-word slug in capitals.
func (s *site) articles(slugs ...string) {
	var addresses []string
	for _, slug := range slugs {
		s.article("/"+slug+"/", strings.ToUpper(slug))
		addresses = append(addresses, "/"+slug+"/")
	}
	s.sitemap(addresses...)
}

// fetched returns the requests since it was last called.
func (s *site) fetched() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	requests := s.requests
	s.requests = nil
	return requests
}

// pass lets time pass, and discovery do its work.
func (s *site) pass(d time.Duration) {
	s.Advance(d)
	s.Flush()
}

// view sends a visitor's view, and returns its status.
func (s *site) view(visitor, slug string) string {
	var data struct{ RecordView struct{ Status string } }
	s.Visitor(visitor).Must(`mutation($slug: String) { recordView(slug: $slug) { status } }`, vars{"slug": slug}, &data)
	return data.RecordView.Status
}

// posts returns "slug title views" of each post with a status, in order of slug.
func (s *site) posts(status string) []string {
	var data struct {
		Posts struct {
			Nodes []struct {
				Slug, Title string
				ViewCount   int
			}
		}
	}
	s.Admin().Must(`query($status: PostStatus!) { posts(status: $status, first: 100) { nodes { slug title viewCount } } }`, vars{"status": status}, &data)
	var posts []string
	for _, p := range data.Posts.Nodes {
		posts = append(posts, fmt.Sprint(p.Slug, " ", p.Title, " ", p.ViewCount))
	}
	slices.Sort(posts)
	return posts
}

func (s *site) listed() []string { return s.posts("PUBLISHED") }

// unlisted leaves the home page out.
func (s *site) unlisted() []string {
	return slices.DeleteFunc(s.posts("UNLISTED"), func(post string) bool { return strings.HasPrefix(post, "/ ") })
}

// reasons returns why each unknown page is one.
func (s *site) reasons() map[string]string {
	var data struct {
		Site struct {
			UnknownPages []struct{ Path, Reason string }
		}
	}
	s.Admin().Must(`{ site { unknownPages(limit: 100) { path reason } } }`, nil, &data)
	reasons := map[string]string{}
	for _, page := range data.Site.UnknownPages {
		reasons[page.Path] = page.Reason
	}
	return reasons
}

func (s *site) ask(query string) string { return s.Admin().Must(query, nil, nil) }

func (s *site) edit(slug string, input vars) {
	var data struct{ Post struct{ ID string } }
	s.Admin().Must(`query($slug: String) { post(slug: $slug) { id } }`, vars{"slug": slug}, &data)
	if input == nil {
		s.Admin().Must(`mutation($id: ID!) { deletePost(id: $id) }`, vars{"id": data.Post.ID}, nil)
		return
	}
	s.Admin().Must(`mutation($id: ID!, $input: UpdatePostInput!) { updatePost(id: $id, input: $input) { id } }`, vars{"id": data.Post.ID, "input": input}, nil)
}

const day = 24 * time.Hour
