// Package fetch is discovery's only way to the network.
//
// Invariants:
//
//   - It sends only GET, and only where its Scope allows, at every redirect too.
//   - Requests start a Gap apart, and none while the site has asked for a pause.
//   - A request takes at most ten seconds, and its body is cut at a limit.
package fetch

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/jonboulle/clockwork"

	"github.com/viewrank/viewrank/internal/discovery/scope"
)

// Agent is viewrank's name in robots.txt.
const Agent = "viewrank"

const (
	userAgent = "Mozilla/5.0 (compatible; " + Agent + "; view counter of this site)"
	timeout   = 10 * time.Second
	maxHops   = 5

	usualPause, longestPause = time.Minute, 24 * time.Hour
)

// Limits of a body.
const (
	PageBytes    = 2 << 20
	SitemapBytes = 50 << 20
)

// ErrPaused means that nothing was sent, because the site asked for that or another server now fetches.
var ErrPaused = errors.New("fetching is paused")

// Config is what a Fetcher needs.
type Config struct {
	Scope scope.Scope
	Clock clockwork.Clock
	// Gap and StrayGap are real time, between any two requests and between two for unnamed paths.
	Gap, StrayGap time.Duration
	Allowed       func() bool      // whether this server may fetch now
	Count         func(status int) // is told of each request; 0 is no answer
}

// Fetcher is safe for concurrent use. Its callers bound how many requests are under way.
type Fetcher struct {
	Config
	client      *http.Client
	all, strays pacer
	pausedUntil atomic.Int64
}

// New returns a Fetcher.
func New(c Config) *Fetcher {
	transport := &http.Transport{Proxy: http.ProxyFromEnvironment, MaxResponseHeaderBytes: 256 << 10, IdleConnTimeout: 30 * time.Second, MaxIdleConns: 4}
	return &Fetcher{Config: c, client: &http.Client{
		Transport: transport, Timeout: timeout,
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}}
}

// Close drops the idle connections.
func (f *Fetcher) Close() { f.client.CloseIdleConnections() }

// Paused reports whether a request would now fail with ErrPaused.
func (f *Fetcher) Paused() bool {
	return f.Clock.Now().UnixMilli() < f.pausedUntil.Load() || !f.Allowed()
}

// Request is one thing to fetch.
type Request struct {
	URL        *url.URL
	Validators string // of an earlier Response, to be answered 304 if it still holds
	Stray      bool   // the site has not named it
	Sitemap    bool   // or robots.txt: it may be anywhere on the site's origins, and larger
	// Follow says whether to take a redirect that stays on the site. Nil takes them all.
	Follow func(to *url.URL) bool
}

// Response is the last answer to a Request. Close it.
type Response struct {
	io.Reader
	io.Closer
	Status      int
	URL         *url.URL
	ContentType string
	Validators  string
	NoIndex     bool
	Location    *url.URL // of a redirect that was not taken, if it stays on the site
}

// Get fetches. An error means that the site could not answer now: that includes 408, 429 and 5xx.
func (f *Fetcher) Get(ctx context.Context, r Request) (*Response, error) {
	allows, limit := f.Scope.Holds, int64(PageBytes)
	if r.Sitemap {
		allows, limit = f.Scope.HasOrigin, SitemapBytes
	}
	if !allows(r.URL) {
		return nil, fmt.Errorf("%s is outside site-url", r.URL.Redacted())
	}
	for hop := 0; ; hop++ {
		reply, err := f.send(ctx, r) //nolint:bodyclose // The Response closes it.
		if err != nil {
			return nil, err
		}
		response := &Response{
			Reader: io.LimitReader(reply.Body, limit), Closer: reply.Body, Status: reply.StatusCode, URL: r.URL,
			ContentType: reply.Header.Get("Content-Type"), NoIndex: strings.Contains(strings.ToLower(reply.Header.Get("X-Robots-Tag")), "noindex"),
			Validators: strings.ToValidUTF8(fmt.Sprintf("%.200s\n%.50s", reply.Header.Get("ETag"), reply.Header.Get("Last-Modified")), ""),
		}
		to, err := reply.Location()
		if err != nil || reply.StatusCode/100 != 3 || reply.StatusCode == http.StatusNotModified || !allows(to) {
			return response, nil //nolint:nilerr // It has no Location.
		}
		if to.Fragment, to.RawFragment = "", ""; hop == maxHops || r.Follow != nil && !r.Follow(to) {
			response.Location = to
			return response, nil
		}
		_ = response.Close()
		r.URL = to
	}
}

func (f *Fetcher) send(ctx context.Context, r Request) (*http.Response, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, r.URL.String(), nil)
	if err != nil {
		return nil, err
	}
	request.Header.Set("User-Agent", userAgent)
	request.Header.Set("Accept", "text/html, application/xhtml+xml, application/xml;q=0.9, */*;q=0.8")
	etag, modified, _ := strings.Cut(r.Validators, "\n")
	if etag != "" {
		request.Header.Set("If-None-Match", etag)
	} else if modified != "" {
		request.Header.Set("If-Modified-Since", modified)
	}
	pace := func() error { return f.all.after(ctx, f.Gap, ctx.Err) }
	if r.Stray {
		err = f.strays.after(ctx, f.StrayGap, pace)
	} else {
		err = pace()
	}
	if err != nil {
		return nil, err
	}
	if f.Paused() {
		return nil, ErrPaused
	}
	reply, err := f.client.Do(request) //nolint:gosec // The Scope has allowed it.
	if err != nil {
		f.Count(0)
		return nil, err
	}
	f.Count(reply.StatusCode)
	if status := reply.StatusCode; status == http.StatusTooManyRequests || status == http.StatusRequestTimeout || status >= 500 {
		f.pause(reply)
		return nil, errors.Join(fmt.Errorf("the site answered %d", status), reply.Body.Close())
	}
	return reply, nil
}

func (f *Fetcher) pause(reply *http.Response) {
	now, asked := f.Clock.Now(), reply.Header.Get("Retry-After")
	var wait time.Duration
	if seconds, err := strconv.ParseUint(asked, 10, 32); err == nil {
		wait = time.Duration(seconds) * time.Second
	} else if at, err := http.ParseTime(asked); err == nil {
		wait = at.Sub(now)
	} else if reply.StatusCode == http.StatusTooManyRequests {
		wait = usualPause
	}
	f.pausedUntil.Store(max(f.pausedUntil.Load(), now.Add(min(wait, longestPause)).UnixMilli()))
}

// pacer measures each gap from when the last one really ended, so that a late request never crowds the next.
type pacer struct {
	mu   sync.Mutex
	last time.Time
}

func (p *pacer) after(ctx context.Context, gap time.Duration, then func() error) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	select {
	case <-time.After(gap - time.Since(p.last)):
	case <-ctx.Done():
	}
	defer func() { p.last = time.Now() }()
	return then()
}
