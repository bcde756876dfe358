//go:build e2e

package discover_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/viewrank/viewrank/viewranktest"
)

// article is a post as a generator is given it, and as viewrank should find it.
type article struct {
	Title       string
	PublishedAt time.Time
}

// articles is more than any feed below holds, and more than one page of a list.
func articles() (all []article) {
	for i := range 14 {
		title := fmt.Sprintf("Tea & cake – part %d", i)
		if i%5 == 1 {
			title = fmt.Sprintf("Über 茶 %d", i)
		}
		all = append(all, article{title, time.Date(2024, time.March, 20-i, 9, 30, 0, 0, time.UTC)})
	}
	return all
}

// project is a generator's folder, and the server of what it builds into public.
type project struct {
	t        *testing.T
	dir, url string
}

func newProject(t *testing.T) project {
	t.Helper()
	t.Parallel()
	dir := t.TempDir()
	server := httptest.NewServer(http.FileServer(http.Dir(filepath.Join(dir, "public"))))
	t.Cleanup(server.Close)
	return project{t, dir, server.URL}
}

func (p project) run(program string, args ...string) string {
	p.t.Helper()
	command := exec.CommandContext(p.t.Context(), program, args...) //nolint:gosec // A generator that the test names.
	command.Dir, command.Env = p.dir, append(os.Environ(), "TZ=UTC", "LC_ALL=C.UTF-8", "JEKYLL_NO_BUNDLER_REQUIRE=true")
	output, err := command.CombinedOutput()
	require.NoError(p.t, err, "%s", output)
	return string(output)
}

// add appends to a file.
func (p project) add(name, format string, args ...any) {
	p.t.Helper()
	path := filepath.Join(p.dir, name)
	before, _ := os.ReadFile(path)
	require.NoError(p.t, os.MkdirAll(filepath.Dir(path), 0o700))
	require.NoError(p.t, os.WriteFile(path, fmt.Appendf(before, format, args...), 0o600)) //nolint:gosec // In the test's folder.
}

// assertFound expects exactly these published posts, latest first, each with a link that works; and an unlisted home page.
func assertFound(t *testing.T, siteURL string, want []article) *viewranktest.Server {
	t.Helper()
	server := viewranktest.New(t, viewranktest.SQLAlone(), viewranktest.Flags("--site-url="+siteURL))
	server.Flush()
	var data struct {
		Posts struct {
			Nodes []struct {
				article
				URL string
			}
		}
		Home struct{ Status string }
		Site struct{ Discovery struct{ Problem string } }
	}
	t.Log(server.Admin().Must(`{ posts(status: UNLISTED, first: 100) { nodes { slug } } sample: posts(first: 1) { nodes { slug author { name } tags { name } excerpt } } }`, nil, nil))
	server.Admin().Must(`{ posts(first: 100) { nodes { title publishedAt url } } home: post(slug: "/") { status } site { discovery { problem } } }`, nil, &data)
	var got []article
	for _, node := range data.Posts.Nodes {
		if node.PublishedAt.Equal(server.Now()) { // its page has no date
			node.PublishedAt = time.Time{}
		}
		got = append(got, node.article)
		assert.Equal(t, http.StatusOK, status(t, node.URL), node.URL)
	}
	assert.ElementsMatch(t, want, got)
	assert.Equal(t, "UNLISTED", data.Home.Status)
	assert.Empty(t, data.Site.Discovery.Problem)
	return server
}

func status(t *testing.T, address string) int {
	t.Helper()
	request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, address, nil)
	require.NoError(t, err)
	reply, err := http.DefaultClient.Do(request)
	if err != nil {
		return 0
	}
	require.NoError(t, reply.Body.Close())
	return reply.StatusCode
}

const text = "A first paragraph, which is long enough to stand for the whole of this post."

// TestHugo uses the theme that Hugo itself starts a site with. In Debian's older Hugo that is blank.
func TestHugo(t *testing.T) {
	p := newProject(t)
	cache, err := os.UserCacheDir()
	require.NoError(t, err)
	hugo := filepath.Join(cache, "viewrank", "hugo", "bin", "hugo") // where .ci/install puts it
	p.run(hugo, "new", "site", ".")
	p.run(hugo, "new", "theme", "starter")
	require.NoError(t, os.RemoveAll(filepath.Join(p.dir, "themes", "starter", "content", "posts")))
	p.add("hugo.toml", "theme = 'starter'\n[services.rss]\nlimit = 5\n")
	p.add("content/about.md", "---\ntitle: About\ndate: 2024-01-01\n---\nUs")
	for i, a := range articles() {
		p.add(fmt.Sprintf("content/posts/p%d.md", i), "---\ntitle: %q\ndate: %s\ntags: [tea]\n---\n%s", a.Title, a.PublishedAt.Format(time.RFC3339), text)
	}
	p.run(hugo, "--baseURL", p.url)
	assertFound(t, p.url, articles())
}

func TestJekyll(t *testing.T) {
	p := newProject(t)
	p.run("jekyll", "new", "--skip-bundle", ".")
	require.NoError(t, os.RemoveAll(filepath.Join(p.dir, "_posts")))
	p.add("_config.yml", "\nurl: %s\n", p.url)
	for i, a := range articles() {
		p.add(fmt.Sprintf("_posts/%s-p%d.md", a.PublishedAt.Format(time.DateOnly), i),
			"---\nlayout: post\ntitle: %q\ndate: %s\ncategories: tea\n---\n%s", a.Title, a.PublishedAt.Format(time.RFC3339), text)
	}
	p.run("jekyll", "build", "--destination", "public")
	assertFound(t, p.url, articles())
}

func TestPelican(t *testing.T) {
	p := newProject(t)
	p.add("pelicanconf.py", "AUTHOR = 'Ann'\nSITENAME = 'Tea Times'\nSITEURL = %q\nTIMEZONE = 'UTC'\nDEFAULT_PAGINATION = 10\nFEED_MAX_ITEMS = 5\n", p.url)
	p.add("content/pages/about.rst", "About\n#####\n\nUs")
	for i, a := range articles() {
		p.add(fmt.Sprintf("content/p%d.rst", i), "%s\n%s\n\n:date: %s\n:tags: tea\n\n%s", a.Title, strings.Repeat("#", 40), a.PublishedAt.Format(time.DateTime), text)
	}
	p.run("pelican", "content", "--output", "public")
	assertFound(t, p.url, articles())
}

func TestMkDocs(t *testing.T) {
	p := newProject(t)
	p.run("mkdocs", "new", ".")
	p.add("mkdocs.yml", "site_url: %s\n", p.url)
	p.add("docs/about.md", "# About")
	want := articles()
	for i, a := range want {
		p.add(fmt.Sprintf("docs/%s/p%d.md", []string{".", "guide"}[i%2], i), "# %s\n\n%s", a.Title, text)
		want[i].PublishedAt = time.Time{}
	}
	p.run("mkdocs", "build", "--site-dir", "public")
	assertFound(t, p.url, want)
}
