package discovery

import (
	"context"
	"regexp"
	"slices"
	"strings"

	"github.com/viewrank/viewrank/ent"
	"github.com/viewrank/viewrank/ent/sitepage"
	"github.com/viewrank/viewrank/internal/discovery/page"
	"github.com/viewrank/viewrank/internal/post"
)

// isArticle tells an article or a page of documentation from the home page, a list, and a page about the site.
func (r *reading) isArticle(ctx context.Context) (bool, error) {
	shown, key := r.got.page, r.row.PageKey
	within := strings.TrimPrefix(key, r.homeKey()+"/")
	switch {
	case key == r.homeKey(), shown.NoIndex, page.AboutPath(within):
		return false, nil
	case shown.Marked:
		return true, r.noteMarked(ctx)
	case page.ListPath(within):
		return false, nil
	}
	if shown.Typed && r.row.Feed == "" {
		state, err := r.state(ctx)
		if err != nil || state.Marked {
			return false, err
		}
		r.row.Doubtful = true
	}
	// '0' follows '/', and the keys compare as bytes. Comments and AMP may hang below an article that the feed names.
	// "Not unnamed" keeps the planner on the index of keys.
	parent, err := r.DB.Read.SitePage.Query().Where(sitepage.PageKeyGT(key+"/"), sitepage.PageKeyLT(key+"0"), sitepage.NamedNEQ(false)).Exist(ctx)
	return r.row.Feed != "" || !parent, err
}

// noteMarked has the pages judged again that passed for articles before any was seen to be marked.
func (r *reading) noteMarked(ctx context.Context) error {
	if state, err := r.state(ctx); err != nil || state.Marked {
		return err
	}
	if err := again(r.DB.Write, fresh, sitepage.Doubtful(true)).Exec(ctx); err != nil {
		return err
	}
	return r.DB.Write.Discovery.Update().SetMarked(true).Exec(ctx)
}

// pattern is an entry of listed-paths or unlisted-paths.
type pattern struct {
	*regexp.Regexp
	listed, literal bool
}

// compilePatterns puts the longest first, so that one list can make an exception to the other.
func compilePatterns(listed, unlisted []string) (patterns []pattern) {
	for i, text := range slices.Concat(unlisted, listed) {
		if text = strings.TrimSpace(text); text != "" {
			expression := strings.ReplaceAll(regexp.QuoteMeta(strings.ToValidUTF8(post.SlugKey(text), "")), `\*`, ".*")
			patterns = append(patterns, pattern{regexp.MustCompile("^" + expression + `(\.html)?$`), i >= len(unlisted), !strings.Contains(text, "*")})
		}
	}
	slices.SortStableFunc(patterns, func(a, b pattern) int { return len(b.String()) - len(a.String()) })
	return patterns
}

// overrule lets no * list an unnamed page, which may be a search that repeats a stranger's words.
func overrule(patterns []pattern, row *ent.SitePage) (listed, matched bool) {
	for _, p := range patterns {
		if p.MatchString(row.PageKey) && (row.Named || p.literal) {
			return p.listed, true
		}
	}
	return false, false
}
