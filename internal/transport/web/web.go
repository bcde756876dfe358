// Package web serves what browsers load besides the API: the beacon, the badge,
// the script, the dashboard and the playground.
//
// Invariants:
//
//   - The beacon and the badge pass the same gate as the API, and call the same services.
//   - Pages and the script know only the public API, and reach it by relative
//     URLs, so that a proxy may serve everything under a path prefix.
//   - Titles, tags and labels are only ever written as text.
package web

import (
	"cmp"
	"context"
	"net/http"
	"net/url"
	"strconv"
	"time"

	"github.com/viewrank/viewrank/internal/access"
	"github.com/viewrank/viewrank/internal/problem"
	"github.com/viewrank/viewrank/internal/view"
)

// storeTimeout is how long a request waits for the stores, as in the API.
const storeTimeout = 10 * time.Second

// Explain returns what a caller may be told of an error, and logs the rest.
type Explain func(context.Context, error) *problem.Error

// admit returns the request's client, and charges it one operation, also when its token is wrong.
func admit(ctx context.Context, gate *access.Gate, w http.ResponseWriter, r *http.Request) (*access.Client, error) {
	client, err := gate.Identify(r)
	return client, cmp.Or(gate.Charge(ctx, client, 1, w.Header()), err)
}

// writeRefusal starts an answer that refuses the request.
func writeRefusal(w http.ResponseWriter, cause *problem.Error) {
	if cause.Code == problem.Unauthenticated {
		w.Header().Set("WWW-Authenticate", "Bearer")
	}
	w.WriteHeader(cause.Code.Status())
}

func readForm(encoded string) (url.Values, error) {
	form, err := url.ParseQuery(encoded)
	if err != nil {
		return nil, problem.New(problem.BadInput, "the fields are not URL-encoded: %v", err)
	}
	return form, nil
}

// readRequest reads the post that a form names, and its visitor.
func readRequest(form url.Values) (view.Request, error) {
	request := view.Request{Visitor: form.Get("visitor"), Page: form.Get("page")}
	if slugs := form["slug"]; slugs != nil {
		request.Slug = &slugs[0]
	}
	if externalIDs := form["externalId"]; externalIDs != nil {
		request.ExternalID = &externalIDs[0]
	}
	if form.Has("postId") {
		id, err := strconv.ParseInt(form.Get("postId"), 10, 64)
		if err != nil {
			return request, problem.Invalid("postId", "must be an id, which is a whole number")
		}
		request.ID = &id
	}
	return request, request.Check()
}
