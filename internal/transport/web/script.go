package web

import (
	"bytes"
	_ "embed"
	"net/http"
	"strings"

	"github.com/tdewolff/minify/v2/js"
)

//go:embed viewrank.js
var scriptSource string

// MountScript serves the script for other sites' pages, minified, at /viewrank.js.
func MountScript(mux *http.ServeMux) error {
	var script bytes.Buffer
	err := js.Minify(nil, &script, strings.NewReader(scriptSource), nil)
	mux.Handle("GET /viewrank.js", newFile(script.Bytes(), typeJS, "public, max-age=3600"))
	return err
}
