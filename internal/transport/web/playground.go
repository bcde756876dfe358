package web

import (
	"bytes"
	"compress/gzip"
	"embed"
	"html/template"
	"io"
	"net/http"
	"strings"
	"sync"
)

//go:embed playground
var playgroundFiles embed.FS

// MountPlayground serves GraphiQL at /playground, and its files beneath that.
// gqlgen's own page needs a CDN, and can neither open on examples nor work under a path prefix.
func MountPlayground(mux *http.ServeMux) error {
	page, err := playgroundPage()
	if err != nil {
		return err
	}
	mux.Handle("GET /playground", newFile(page, typeHTML, revalidate))
	mux.HandleFunc("GET /playground/{$}", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Location", "../playground") // http.Redirect would make it absolute, and lose a proxy's prefix
		w.WriteHeader(http.StatusMovedPermanently)
	})
	return eachFile(playgroundFiles, "playground/lib", func(name string, packed []byte) {
		name = strings.TrimSuffix(name, ".gz")
		mux.Handle("GET /playground/"+name, gzipped(packed, typeOf(name)))
	})
}

func playgroundPage() ([]byte, error) {
	var examples []string
	err := eachFile(playgroundFiles, "playground/examples", func(_ string, query []byte) { examples = append(examples, string(query)) })
	if err != nil {
		return nil, err
	}
	var page bytes.Buffer
	err = template.Must(template.ParseFS(playgroundFiles, "playground/index.html")).Execute(&page, examples)
	return page.Bytes(), err
}

// gzipped serves a file that is embedded packed. It is unpacked only once a client cannot take it so.
func gzipped(packed []byte, contentType string) http.HandlerFunc {
	asStored := newFile(packed, contentType, revalidate)
	unpack := sync.OnceValues(func() (*file, error) {
		reader, err := gzip.NewReader(bytes.NewReader(packed))
		if err != nil {
			return nil, err
		}
		body, err := io.ReadAll(reader)
		return newFile(body, contentType, revalidate), err
	})
	return func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Vary", "Accept-Encoding")
		if strings.Contains(r.Header.Get("Accept-Encoding"), "gzip") {
			w.Header().Set("Content-Encoding", "gzip")
			asStored.ServeHTTP(w, r)
		} else if plain, err := unpack(); err != nil {
			http.Error(w, err.Error(), http.StatusInternalServerError)
		} else {
			plain.ServeHTTP(w, r)
		}
	}
}
