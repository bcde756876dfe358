package web

import (
	"bytes"
	"embed"
	"fmt"
	"html/template"
	"net/http"
	"os"
	"path/filepath"

	"github.com/99designs/gqlgen/graphql/playground"
)

//go:embed playground.html examples
var playgroundFiles embed.FS

// asset is a file that the playground's page loads.
type asset struct {
	URL       template.URL
	Integrity string

	local, contentType string // local is its path under node_modules
}

// cdnAssets returns the style sheet, then the scripts, as gqlgen pins them.
// gqlgen's own page can neither open on examples nor work under a path prefix.
func cdnAssets() (assets []asset) {
	playground.Handler("", "", func(c *playground.GraphiqlConfig) {
		assets = []asset{
			{c.CssUrl, c.CssSRI, "graphiql/graphiql.min.css", typeCSS},
			{c.ReactUrl, c.ReactSRI, "react/umd/react.production.min.js", typeJS},
			{c.ReactDOMUrl, c.ReactDOMSRI, "react-dom/umd/react-dom.production.min.js", typeJS},
			{c.JsUrl, c.JsSRI, "graphiql/graphiql.min.js", typeJS},
		}
	})
	return assets
}

// MountPlayground serves GraphiQL at /playground. Its code comes from the folder
// nodeModules, or from a CDN if that is empty.
func MountPlayground(mux *http.ServeMux, nodeModules string) error {
	assets := cdnAssets()
	if nodeModules != "" {
		for i, a := range assets {
			body, err := os.ReadFile(filepath.Join(nodeModules, a.local))
			if err != nil {
				return fmt.Errorf("playground-assets: must be a node_modules folder with graphiql@4, react@18 and react-dom@18: %w", err)
			}
			mux.Handle("GET /playground/"+a.local, newFile(body, a.contentType, revalidate))
			assets[i] = asset{URL: template.URL("playground/" + a.local)}
		}
	}
	page, err := playgroundPage(assets)
	mux.Handle("GET /playground", newFile(page, typeHTML, revalidate))
	return err
}

func playgroundPage(assets []asset) ([]byte, error) {
	data := struct {
		Style    asset
		Scripts  []asset
		Examples []string
	}{Style: assets[0], Scripts: assets[1:]}
	err := eachFile(playgroundFiles, "examples", func(_ string, query []byte) { data.Examples = append(data.Examples, string(query)) })
	if err != nil {
		return nil, err
	}
	var page bytes.Buffer
	err = template.Must(template.ParseFS(playgroundFiles, "playground.html")).Execute(&page, data)
	return page.Bytes(), err
}
