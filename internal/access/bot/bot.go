// Package bot tells crawlers, link previews and prefetches from readers.
//
// Losing a reader is worse than counting a crawler, so an agent is a reader
// unless something marks it: apps and plain HTTP clients are readers. Memory
// and the work per agent are bounded, whatever agents arrive.
//
// A prefetch is known by Sec-Purpose, Purpose, X-Purpose or X-Moz, and an automated
// browser by Signature-Agent. An agent is judged on its first 512 bytes: by a short list of
// marks, and, where those say nothing and it is no common browser, by crawlerdetect's list.
// That is slow, so it gets 8 KiB of new agents a second, after a burst of 256 KiB.
//
// # Accuracy
//
//	Public list, held-out part                               Agents  Judged bots  By marks alone
//	Crawlers: npm crawler-user-agents 1.60.0                  1,071        91.2%           87.2%
//	The same, one agent for each crawler                        711        90.6%           85.7%
//	Crawlers: crawlers.txt of crawlerdetect 0.2.28            1,817        96.8%           79.4%
//	npm user-agents 2.1.198 and top-user-agents 2.1.138         981            0               0
//	Devices of all ages: devices.txt of crawlerdetect 0.2.28 20,698        0.05%           0.05%
//
// The crawler and device lists were split by a bit of each entry's SHA-1 (for crawler-user-agents,
// its pattern's). The marks were tuned on one half, and the other was passed to [Filter.Agent] with
// the budget lifted; of the devices, every fourth line. The browsers were not used in tuning.
// crawlerdetect's own files flatter it, so the first two rows are the fair figure. Of the 94
// misses in the first, 33 name a plain HTTP client or an app, which are readers here.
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
