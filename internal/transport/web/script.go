package web

import (
	"bytes"
	_ "embed"
	"errors"
	"net/http"
	"strings"

	"github.com/klauspost/compress/gzhttp"
	"github.com/klauspost/compress/gzip"
	"github.com/tdewolff/minify/v2/js"
)

//go:embed viewrank.js
var scriptSource string

// MountScript serves the script for other sites' pages, minified and compressed, at /viewrank.js.
func MountScript(mux *http.ServeMux) error {
	var script bytes.Buffer
	minifyErr := js.Minify(nil, &script, strings.NewReader(scriptSource), nil)
	compress, err := gzhttp.NewWrapper(gzhttp.EnableZstd(false), gzhttp.CompressionLevel(gzip.BestCompression))
	if err := errors.Join(minifyErr, err); err != nil {
		return err
	}
	serve := compress(newFile(script.Bytes(), typeJS, "public, max-age=3600"))
	mux.HandleFunc("GET /viewrank.js", func(w http.ResponseWriter, r *http.Request) {
		// A module, or a tag with integrity, is fetched with CORS. The script is the same for everyone.
		w.Header().Set("Access-Control-Allow-Origin", "*")
		serve(w, r)
	})
	return nil
}
