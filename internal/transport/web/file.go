package web

import (
	"bytes"
	"embed"
	"io/fs"
	"net/http"
	"path"
	"strconv"
	"strings"
	"time"

	"github.com/cespare/xxhash/v2"
)

// revalidate lets a cache keep an answer, but ask before each use.
const revalidate = "no-cache"

// Content types. Package mime would take them from the host's own tables.
const (
	typeHTML = "text/html; charset=utf-8"
	typeCSS  = "text/css; charset=utf-8"
	typeJS   = "text/javascript; charset=utf-8"
	typeSVG  = "image/svg+xml"
	typeText = "text/plain; charset=utf-8"
)

func typeOf(name string) string {
	return map[string]string{".html": typeHTML, ".css": typeCSS, ".js": typeJS, ".svg": typeSVG, ".txt": typeText}[path.Ext(name)]
}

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

// eachFile visits the files beneath an embedded folder, in order, by their paths within it.
func eachFile(files embed.FS, folder string, visit func(name string, body []byte)) error {
	return fs.WalkDir(files, folder, func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		body, err := files.ReadFile(name)
		if err == nil {
			visit(strings.TrimPrefix(name, folder+"/"), body)
		}
		return err
	})
}
