package web

import (
	"bytes"
	"net/http"
	"strconv"
	"time"

	"github.com/cespare/xxhash/v2"
)

// revalidate lets a cache keep an answer, but ask before each use.
const revalidate = "no-cache"

// file is a finished answer with an ETag.
type file struct {
	body                       []byte
	contentType, caching, etag string
}

func newFile(body []byte, contentType, caching string) *file {
	return &file{body, contentType, caching, `"` + strconv.FormatUint(xxhash.Sum64(body), 36) + `"`}
}

func (f *file) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	header := w.Header()
	header.Set("Content-Type", f.contentType)
	header.Set("X-Content-Type-Options", "nosniff")
	header.Set("Cache-Control", f.caching)
	header.Set("ETag", f.etag)
	http.ServeContent(w, r, "", time.Time{}, bytes.NewReader(f.body))
}
