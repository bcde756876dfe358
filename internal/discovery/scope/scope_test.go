package scope_test

import (
	"net/url"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/viewrank/viewrank/internal/discovery/scope"
)

func TestHolds(t *testing.T) {
	t.Parallel()
	site, err := scope.Parse([]string{"http://example.com/blog", "https://www.bücher.test", "http://192.0.2.1:8080"})
	require.NoError(t, err)
	for address, want := range map[string]bool{
		"http://example.com/blog": true, "https://WWW.example.com:443/blog/a": true, "https://xn--bcher-kva.test/a": true, "http://192.0.2.1:8080/": true,
		"http://example.com/blogs": false, "http://example.com:81/blog/": false, "http://example.com:443/blog/": false, "ftp://example.com/blog/": false,
		"http://a.example.com/blog/": false, "http://example.com.test/blog/": false, "http://me@example.com/blog/": false, "http://www.www.example.com/blog/": false,
		"http://bücher.test/": false, "http://192.0.2.1/": false, "http://www.192.0.2.1:8080/": false, "http://example.com/blog/../a": false,
	} {
		u, err := url.Parse(address)
		require.NoError(t, err)
		assert.Equal(t, want, site.Holds(u), address)
	}
	for _, bad := range []string{"example.com", "file:///etc", "https://me:hunter2@example.com", "https://example.com/?a"} {
		_, err := scope.Parse([]string{bad})
		require.ErrorContains(t, err, "site-url")
		assert.NotContains(t, err.Error(), "hunter2")
	}
}
