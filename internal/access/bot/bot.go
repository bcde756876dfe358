// Package bot tells crawlers, link previews and prefetches from readers.
//
// Losing a reader is worse than counting a crawler, so an agent is a reader
// unless something marks it: apps and plain HTTP clients are readers. Memory
// and the work per agent are bounded, whatever agents arrive.
package bot

import (
	"hash/maphash"
	"net/http"
	"strings"
	"sync/atomic"
	"time"

	"github.com/x-way/crawlerdetect"
	"golang.org/x/time/rate"
)

const (
	maxAgentBytes = 512
	memoSlots     = 1 << 16

	// The list of named crawlers takes microseconds for each byte of an agent.
	// These hold it to a few percent of a core; beyond them, markers alone decide.
	listBytesPerSecond = 8 << 10
	listBurstBytes     = 256 << 10
)

// Filter judges user agents. It is safe for concurrent use.
type Filter struct {
	markers    *markers
	listBudget *rate.Limiter
	seed       maphash.Seed
	memo       [memoSlots]atomic.Uint64 // an agent's hash, with the verdict as its lowest bit
}

// New returns a Filter.
func New() *Filter {
	return &Filter{
		markers:    newMarkers(),
		listBudget: rate.NewLimiter(listBytesPerSecond, listBurstBytes),
		seed:       maphash.MakeSeed(),
	}
}

// Agent reports whether a User-Agent belongs to a crawler, a monitor or a link preview.
func (f *Filter) Agent(userAgent string) bool {
	userAgent = userAgent[:min(len(userAgent), maxAgentBytes)]
	hash := maphash.String(f.seed, userAgent)
	slot := &f.memo[hash>>1%memoSlots]
	if seen := slot.Load(); seen|1 == hash|1 {
		return seen&1 == 1
	}

	verdict := f.markers.judge(userAgent)
	isBot := verdict == crawler
	if verdict == unknown {
		if !f.listBudget.AllowN(time.Now(), len(userAgent)) {
			return false
		}
		isBot = crawlerdetect.IsCrawler(userAgent)
	}
	if isBot {
		slot.Store(hash | 1)
	} else {
		slot.Store(hash &^ 1)
	}
	return isBot
}

// Headers reports a request that says that no reader is behind it: a browser sent it ahead of its
// reader, who may never see the page, or an agent has signed it, as Web Bot Auth has it.
func Headers(h http.Header) bool {
	if len(h["Signature-Agent"]) > 0 {
		return true
	}
	for _, name := range [...]string{"Sec-Purpose", "Purpose", "X-Purpose", "X-Moz"} {
		for _, value := range h[name] {
			value = strings.ToLower(value)
			if strings.Contains(value, "prefetch") || strings.Contains(value, "prerender") || strings.Contains(value, "preview") {
				return true
			}
		}
	}
	return false
}
