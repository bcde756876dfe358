package limit

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/99designs/gqlgen/graphql"
	"github.com/99designs/gqlgen/graphql/executor"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/vektah/gqlparser/v2"
	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/gqlerror"

	"github.com/viewrank/viewrank/internal/problem"
)

type variables = map[string]any

type server struct {
	*Guard
	executor *executor.Executor
}

func testdata(tb testing.TB, name string) string {
	tb.Helper()
	text, err := os.ReadFile("testdata/" + name)
	require.NoError(tb, err)
	return string(text)
}

// inertSchema validates operations, and cannot run them.
type inertSchema struct {
	graphql.ExecutableSchema
	schema *ast.Schema
}

func (s inertSchema) Schema() *ast.Schema { return s.schema }

func newServer(tb testing.TB) server {
	tb.Helper()
	files, err := filepath.Glob("../schema/*.graphql")
	require.NoError(tb, err)
	var sources []*ast.Source
	for _, file := range files {
		text, err := os.ReadFile(file)
		require.NoError(tb, err)
		sources = append(sources, &ast.Source{Input: string(text)})
	}
	schema := inertSchema{schema: gqlparser.MustLoadSchema(sources...)}
	s := server{New(schema.Schema()), executor.New(schema)}
	s.executor.Use(s.Guard)
	s.executor.SetQueryCache(s.Guard)
	return s
}

func (s server) prepare(tb testing.TB, query string, vars variables) (*graphql.OperationContext, gqlerror.List) {
	tb.Helper()
	return s.executor.CreateOperationContext(graphql.StartOperationTrace(tb.Context()), &graphql.RawParams{Query: query, Variables: vars})
}

// numbered repeats text n times, with # as the number of each copy and + as the next one.
func numbered(n int, text string) string {
	var b strings.Builder
	for i := range n {
		b.WriteString(strings.NewReplacer("#", fmt.Sprint(i), "+", fmt.Sprint(i+1)).Replace(text) + " ")
	}
	return b.String()
}

const postFields = "id slug title body publishedAt viewCount author { id name } tags { id name } __typename "

func TestRealPagesPass(t *testing.T) {
	t.Parallel()
	s := newServer(t)
	vars := variables{
		"views":  slices.Repeat([]any{variables{"slug": "a", "visitor": "v"}}, 1000),
		"inputs": slices.Repeat([]any{variables{"title": "a"}}, 1000),
	}
	for _, query := range []string{
		testdata(t, "introspection.graphql"),
		`{ posts(first: 100) { totalCount edges { cursor node { ` + postFields + `
			ranking(period: DAY) { rank } history(from: "2026-01-01", to: "2026-01-30") { date views }
			comments { totalCount edges { cursor node { id body createdAt author { id name } } } } } } } }`,
		`{` + numbered(7, `r#: rankings(period: DAY, limit: 100) { rank views post { `+postFields+` } }`) + `}`,
		`{ post(id: 1) {` + numbered(30, "...F#") + `} }` + numbered(30, "fragment F# on Post { id __typename author { id } }"),
		`{` + numbered(100, `p#: post(id: #) { ...F }`) + `} fragment F on Post {` + postFields + `}`,
		`mutation($views: [ViewInput!]!) { recordViews(views: $views) { status viewCount post { id title } } }`,
		`mutation($inputs: [CreatePostInput!]!) { upsertPosts(inputs: $inputs) { ` + postFields + ` } }`,
	} {
		_, errs := s.prepare(t, query, vars)
		assert.Empty(t, errs, query)
	}
}

func hostile() map[string]struct{ query, limit string } {
	doubling := numbered(26, "fragment F# on Query { ...F+ ...F+ }") + "fragment F26 on Query { __typename }"
	return map[string]struct{ query, limit string }{
		"long text":          {`{ post(slug: "` + strings.Repeat("a", MaxQueryBytes) + `") { id } }`, "size"},
		"many tokens":        {"{ __typename " + strings.Repeat("@a ", MaxTokens/2) + "}", "tokens"},
		"long alias":         {"{" + strings.Repeat("a", MaxNameBytes+1) + ": __typename }", "name"},
		"repeated fields":    {"{" + strings.Repeat("__typename ", 4000) + "}", "repeats"},
		"merged repeats":     {"{" + strings.Repeat("site { "+strings.Repeat("today ", 10)+"}", 10) + "}", "repeats"},
		"many repeats":       {"{" + numbered(100, strings.Repeat("f# ", MaxRepeats)) + "}", "overlaps"},
		"many spreads":       {"{" + numbered(2000, "...F#") + "}", "overlaps"},
		"doubling fragments": {"{ ...F0 }" + doubling, "repeats"},
		"unused doubling":    {"{ __typename }" + doubling, "repeats"},
		"doubling in depth":  {"{ ...F0 }" + numbered(18, "fragment F# on Query { a { ...F+ } b { ...F+ } }"), "selections"},
		"many operations":    {numbered(500, "query Q# { ...F }") + "fragment F on Query {" + numbered(500, "f#") + "}", "selections"},
		"nested inline":      {"{" + strings.Repeat("... {", 900) + "__typename" + strings.Repeat("}", 901), "selections"},
		"cycle":              {"{ ...A } fragment A on Query { ...B } fragment B on Query { ...A }", "cycle"},
		"deep introspection": {"{ __schema { types {" + strings.Repeat("ofType {", MaxDepth-2) + "name" + strings.Repeat("}", MaxDepth+1), "depth"},
		"deep value":         {"{ post(id: " + strings.Repeat("[", 900) + strings.Repeat("]", 900) + ") { id } }", "depth"},
		"aliases":            {"{" + numbered(MaxAliases+1, "a#: __typename") + "}", "aliases"},
		"wide introspection": {"{" + numbered(100, "a#: __schema { types { fields { name type { name kind } } } }") + "}", "cost"},
		"nested lists":       {"{ posts(first: 100) { nodes { comments(first: 100) { nodes {" + numbered(10, "a#: body") + "} } } } }", "cost"},
		"centuries":          {`{ siteHistory(from: "0001-01-01", to: "9999-01-01") { views } }`, "cost"},
		"overflow":           {"{ posts(first: 2147483647) { nodes { comments(first: 2147483647) { nodes { id body createdAt } } } } }", "cost"},
	}
}

func TestHostileDocumentsAreRefused(t *testing.T) {
	t.Parallel()
	s := newServer(t)
	for name, c := range hostile() {
		for range 2 {
			op, errs := s.prepare(t, c.query, nil)
			require.Len(t, errs, 1, name)
			assert.Equal(t, variables{"code": "BAD_USER_INPUT", "limit": c.limit}, errs[0].Extensions, name)
			assert.Equal(t, problem.BadInput, problem.CodeOf(errs[0]), name)
			assert.Less(t, len(errs[0].Message), 100, name)
			assert.Equal(t, c.limit == "cost", op.Doc != nil, "%s: only cost waits for validation", name)
		}
	}
}

func TestCost(t *testing.T) {
	t.Parallel()
	s := newServer(t)
	const trending = `query($n: Int) { trending(limit: $n) { rank } }`
	for _, c := range []struct {
		query string
		vars  variables
		want  int
	}{
		{`{ site { today today } site { today } }`, nil, 100 + 2},
		{`{ trending { rank } }`, nil, 100 + 10*2},
		{`{ trending(limit: -5) { rank } }`, nil, 100 + 2},
		{`query($n: Int = 30) { trending(limit: $n) { rank } }`, nil, 100 + 30*2},
		{trending, nil, 100 + 10*2},
		{trending, variables{"n": json.Number("50")}, 100 + 50*2},
		{trending, variables{"n": "60"}, 100 + 60*2},
		{trending, variables{"n": 70.0}, 100 + 70*2},
		{`{ posts(first: 5) { nodes { tags { id } } edges { cursor } } }`, nil, 100 + 5 + 1 + 5*(1+10*2) + 5*2},
		{`query($s: String!) { postsBySlug(slugs: ["a", "b", $s]) { id } }`, variables{"s": "c"}, 100 + 3*2},
		{`query($s: [String!]!) { postsBySlug(slugs: $s) { id } }`, variables{"s": []any{"a", "b"}}, 100 + 2*2},
		{`query($to: Date!) { siteHistory(from: "2026-01-01", to: $to) { views } }`, variables{"to": "2026-01-31"}, 100 + 31*2},
	} {
		op, errs := s.prepare(t, c.query, c.vars)
		require.Empty(t, errs, c.query)
		assert.Equal(t, c.want, s.plan(op).cost(op.Variables), c.query)
	}
}

func TestCharge(t *testing.T) {
	t.Parallel()
	s := newServer(t)
	const view = "recordView(postId: 1) { status } "
	for query, want := range map[string]int{
		"{ a: __typename b: __typename }":           1,
		"subscription { postViewed(id: 1) { id } }": 1,
		"mutation {":                                   1,
		"mutation {" + view + view + "}":               1,
		"mutation {" + numbered(100, "a#:"+view) + "}": 100,
		"mutation { a:" + view + "... { b:" + view + "} ...F } fragment F on Mutation { c:" + view + "}": 3,
	} {
		op, _ := s.prepare(t, query, nil)
		assert.Equal(t, want, Charge(op), query)
	}
}

func TestCacheIsBoundedInBytes(t *testing.T) {
	t.Parallel()
	s := newServer(t)
	first, _ := s.prepare(t, "{ __typename }", nil)
	again, _ := s.prepare(t, "{ __typename }", nil)
	assert.Same(t, first.Doc, again.Doc)

	for i := range 200 {
		_, errs := s.prepare(t, fmt.Sprintf(`{ post(slug: "%0100000d") { id } }`, i), nil)
		require.Empty(t, errs)
	}
	assert.Less(t, s.documents.Len(), cacheBytes/100_000)
}

func TestCutErrors(t *testing.T) {
	t.Parallel()
	long := &gqlerror.Error{Message: strings.Repeat("读", 1000)}
	cut := CutErrors(slices.Repeat(gqlerror.List{long}, 500))
	require.Len(t, cut, MaxErrors)
	assert.Less(t, len(cut[0].Message), 1010)
	assert.True(t, utf8.ValidString(cut[0].Message))
	assert.Len(t, long.Message, 3000)
	assert.Nil(t, CutErrors(nil))
}

func FuzzGuard(f *testing.F) {
	s := newServer(f)
	f.Add(testdata(f, "introspection.graphql"))
	f.Add(`query($n: Int = 3) { posts(first: $n) { nodes { ...F } } } fragment F on Post { history(from: "2026-01-01", to: 5) { views } }`)
	f.Add(`mutation { a: recordViews(views: {visitor: "v"}) @skip(if: true) { ... { status } } }`)
	f.Fuzz(func(t *testing.T, query string) {
		op, errs := s.prepare(t, query, nil)
		require.Positive(t, Charge(op))
		if len(errs) == 0 {
			require.Positive(t, s.plan(op).cost(op.Variables))
		}
	})
}

func BenchmarkKnownText(b *testing.B) {
	s, ctx := newServer(b), b.Context()
	params := &graphql.RawParams{Query: `query($n: Int!) { rankings(period: DAY, limit: $n) { rank views post { ` + postFields + ` } } }`}
	op, errs := s.prepare(b, params.Query, variables{"n": 10})
	require.Empty(b, errs)
	for b.Loop() {
		_ = s.MutateOperationParameters(ctx, params)
		s.Get(ctx, params.Query)
		_ = s.MutateOperationContext(ctx, op)
		Charge(op)
	}
}

func BenchmarkRefusal(b *testing.B) {
	s := newServer(b)
	for name, c := range hostile() {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				_, _ = s.prepare(b, c.query, nil)
			}
		})
	}
}
