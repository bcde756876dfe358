package access

import (
	"net/http"
	"net/url"
	"slices"

	"github.com/rs/cors"
)

// ForeignOrigins returns a [Gate.Foreign] that welcomes the site's origins, this server's own, and those that cors-origins names.
func ForeignOrigins(ofSite func(*url.URL) bool, corsOrigins []string) func(*http.Request) bool {
	named := slices.DeleteFunc(slices.Clone(corsOrigins), func(origin string) bool { return origin == "*" })
	allowed := cors.New(cors.Options{AllowedOrigins: named})
	return func(r *http.Request) bool {
		// A strict referrer policy makes it null.
		origin := r.Header.Get("Origin")
		if origin == "" || origin == "null" {
			return false
		}
		u, err := url.Parse(origin)
		if err == nil && (u.Host == r.Host || ofSite(u)) || r.Header.Get("Sec-Fetch-Site") == "same-origin" { // a proxy may change Host
			return false
		}
		return len(named) == 0 || !allowed.OriginAllowed(r)
	}
}
