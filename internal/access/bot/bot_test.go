package bot

import (
	"net/http"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/time/rate"
)

const (
	chrome  = "Mozilla/5.0 (Windows NT 10.0; Win64; x64) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/140.0.0.0 Safari/537.36"
	iPhone  = "Mozilla/5.0 (iPhone; CPU iPhone OS 18_5 like Mac OS X) AppleWebKit/605.1.15 (KHTML, like Gecko) Mobile/15E148"
	webView = "Mozilla/5.0 (Linux; Android 14; Pixel 8; wv) AppleWebKit/537.36 (KHTML, like Gecko) Version/4.0 Chrome/140.0.0.0 Mobile Safari/537.36"
)

func TestReaders(t *testing.T) {
	t.Parallel()
	f := New()
	for _, agent := range []string{
		"", chrome, iPhone, webView, chrome + " Edg/140.0", chrome + " Slack/4.41 Electron/33.0",
		"Mozilla/5.0 (X11; Linux x86_64; rv:140.0) Gecko/20100101 Firefox/140.0",
		"Mozilla/5.0 (compatible; MSIE 10.0; Windows NT 6.1; Trident/6.0)",
		strings.Replace(webView, "Pixel 8; wv", "CUBOT KingKong", 1),
		iPhone + " [FBAN/FBIOS;FBAV/500.0]", iPhone + " Instagram 380.0", iPhone + " MicroMessenger/8.0.50",
		iPhone + " [Pinterest/iOS]", iPhone + " Snapchat/13.0 (like Safari/8621)", iPhone + " [LinkedInApp]/9.30",
		iPhone + " Safari Line/15.0", iPhone + " Weibo (iPhone15,2__weibo__14.0)", iPhone + " BuzzFeed/7.0",
		webView + " Telegram-Android/11.0", webView + " com.example.news/3",
		"curl/8.5.0", "Wget/1.21", "okhttp/4.12.0", "Go-http-client/2.0", "node", "undici", "axios/1.7.0",
		"node-fetch/1.0 (+https://github.com/bitinn/node-fetch)", "got (https://github.com/sindresorhus/got)",
		"python-requests/2.32", "Python/3.12 aiohttp/3.9", "Dart/3.5 (dart:io)", "Java/21", "GuzzleHttp/7",
		"FactCheck/12 CFNetwork/1568 Darwin/24.0.0", "Dalvik/2.1.0 (Linux; U; Android 14)", "OurNewsApp/2.1",
	} {
		assert.False(t, f.Agent(agent), agent)
		assert.False(t, f.Agent(agent), "remembered: %s", agent)
	}
}

func TestCrawlers(t *testing.T) {
	t.Parallel()
	f := New()
	for _, agent := range []string{
		"Mozilla/5.0 (compatible; Googlebot/2.1; +http://www.google.com/bot.html)",
		"Mozilla/5.0 (compatible; Baiduspider/2.0)", "facebookexternalhit/1.1", "WhatsApp/2.23.20.0 A",
		"Slackbot-LinkExpanding 1.0", "TelegramBot (like TwitterBot)", "http.rb/5.1 (Mastodon/4.2; +https://example.social/)",
		"Mozilla/5.0 (Windows NT 6.1; WOW64) SkypeUriPreview Preview/0.5", "Mozilla/5.0 (compatible; Nameless/1.0)",
		strings.Replace(chrome, "Chrome", "HeadlessChrome", 1), chrome + " PTST/276", webView + " Bytespider",
		"python-requests/2.32 ExampleCrawler", "ExampleUptime/1.0",
	} {
		assert.True(t, f.Agent(agent), agent)
		assert.True(t, f.Agent(agent), "remembered: %s", agent)
	}
}

func TestMarkersDecideOnceTheListBudgetIsSpent(t *testing.T) {
	t.Parallel()
	const listedOnly = chrome + " PTST/276"
	f := New()
	f.listBudget = rate.NewLimiter(0, 0)
	assert.True(t, f.Agent("Googlebot/2.1"))
	assert.False(t, f.Agent(listedOnly))
	assert.Equal(t, reader, f.markers.judge(chrome), "common browsers spend none of it")

	f.listBudget = rate.NewLimiter(rate.Inf, 0)
	assert.True(t, f.Agent(listedOnly), "a guess is not remembered")
}

func TestAssistantsFetchersAreKnownByTheirBareNames(t *testing.T) {
	t.Parallel()
	f := New()
	f.listBudget = rate.NewLimiter(0, 0)
	for _, name := range []string{"ChatGPT-User", "Claude-User", "Perplexity-User", "MistralAI-User", "meta-externalfetcher", "Google-Agent", "Gemini-Deep-Research"} {
		for _, agent := range []string{name, name + "/1.0", chrome + " " + name, "node " + name} {
			assert.True(t, f.Agent(agent), agent)
		}
	}
	assert.False(t, f.Agent("ChatGPT/1.2025 CFNetwork/1568 Darwin/24.0.0"), "a person in the app")
}

func TestHeaders(t *testing.T) {
	t.Parallel()
	for name, value := range map[string]string{"Sec-Purpose": "prefetch;prerender", "Purpose": "Prefetch", "X-Purpose": "preview", "X-Moz": "prefetch", "Signature-Agent": `"https://agent.example"`} {
		assert.True(t, Headers(http.Header{name: {value}}), name)
	}
	assert.False(t, Headers(http.Header{"Purpose": {"reading"}, "Referer": {"/prefetch"}}))
}

func FuzzJudge(f *testing.F) {
	m := newMarkers()
	f.Add(chrome)
	f.Add("^(\xff)İ")
	f.Fuzz(func(t *testing.T, agent string) {
		m.judge(agent)
		require.Equal(t, crawler, m.judge(agent+" Googlebot/2.1"))
	})
}

func BenchmarkAgent(b *testing.B) {
	b.Run("remembered", func(b *testing.B) {
		f := New()
		for b.Loop() {
			f.Agent(chrome)
		}
	})
	for name, agent := range map[string]string{"new browser": chrome, "new unknown": chrome + " App/", "new and long": strings.Repeat("Ab ", 160)} {
		b.Run(name, func(b *testing.B) {
			f := New()
			f.listBudget = rate.NewLimiter(listBytesPerSecond, maxAgentBytes) // as in a lasting stream
			for i := 0; b.Loop(); i++ {
				f.Agent(agent + strconv.Itoa(i))
			}
		})
	}
}
