package web_test

import (
	"compress/gzip"
	"io"
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/viewrank/viewrank/viewranktest"
)

func TestScriptIsServedInUnderThreeKilobytes(t *testing.T) {
	t.Parallel()
	s := viewranktest.New(t, viewranktest.SQLAlone())
	reply := get(s, "/viewrank.js", "Accept-Encoding", "gzip, deflate, br, zstd")
	require.Equal(t, http.StatusOK, reply.Code)
	require.Equal(t, "gzip", reply.Header().Get("Content-Encoding"))
	assert.Equal(t, "Accept-Encoding", reply.Header().Get("Vary"))
	assert.Less(t, reply.Body.Len(), 3000)
	t.Logf("%d bytes", reply.Body.Len())

	unpacking, err := gzip.NewReader(reply.Body)
	require.NoError(t, err)
	script, err := io.ReadAll(unpacking)
	require.NoError(t, err)
	assert.Equal(t, get(s, "/viewrank.js").Body.String(), string(script))
	assert.Equal(t, http.StatusNotModified, get(s, "/viewrank.js", "If-None-Match", reply.Header().Get("ETag")).Code)
}
