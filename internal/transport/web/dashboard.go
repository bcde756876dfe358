package web

import (
	"embed"
	"net/http"
)

//go:embed dashboard
var dashboardFiles embed.FS

// dashboardPolicy allows only this server's files and API. Trusted Types make
// the browser refuse any string that is written as markup.
const dashboardPolicy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
	"base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'"

// MountDashboard serves the dashboard at /, and its files under /dashboard/.
func MountDashboard(mux *http.ServeMux) error {
	return eachFile(dashboardFiles, "dashboard", func(name string, body []byte) {
		pattern, f := "GET /dashboard/"+name, newFile(body, typeOf(name), revalidate)
		if name == "index.html" {
			pattern = "GET /{$}"
		}
		mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
			w.Header().Set("Content-Security-Policy", dashboardPolicy)
			f.ServeHTTP(w, r)
		})
	})
}
