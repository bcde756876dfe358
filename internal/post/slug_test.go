package post_test

import (
	"net/url"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/viewrank/viewrank/internal/post"
)

func TestSlugKey(t *testing.T) {
	t.Parallel()
	for key, spellings := range map[string][]string{
		"":              {"/", "/index.html", "//?p=1", "INDEX.HTML"},
		"blog/café":     {"Blog/CAFÉ", "/blog/cafe\u0301/", "blog%2Fcaf%c3%a9", " /blog/café/index.html#top"},
		"100%-读":        {"100%-读", "100%-%E8%AF%BB", "100%25-读"},
		"c#":            {"c%23"},
		"%b6%c1":        {"%B6%C1"},
		"my-index.html": {"my-index.html"},
		"a+b":           {"a+b"},
	} {
		for _, slug := range spellings {
			assert.Equal(t, key, post.SlugKey(slug), slug)
		}
	}
}

func FuzzSlugKey(f *testing.F) {
	for _, seed := range []string{"/读书/index.html", "100%", "İß", "a%2Fb "} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, slug string) {
		key := post.SlugKey(slug)
		if post.CheckSlug(slug) != nil {
			return
		}
		require.True(t, utf8.ValidString(key))
		require.LessOrEqual(t, utf8.RuneCountInString(key), 768)
		require.Equal(t, key, post.SlugKey("/"+slug+"/index.html?a=b"))
		if !strings.Contains(slug, "%") {
			require.Equal(t, key, post.SlugKey(url.PathEscape(slug)))
		}
	})
}
