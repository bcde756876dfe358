package limit

import (
	"slices"
	"strings"

	"github.com/vektah/gqlparser/v2/gqlerror"

	"github.com/viewrank/viewrank/internal/problem"
)

const (
	maxMessageBytes = 1000
	maxLocations    = 10
)

// refuse wraps a problem.Error, and names the limit in extensions.limit.
func refuse(limit, format string, args ...any) *gqlerror.Error {
	cause := problem.New(problem.BadInput, format, args...)
	return &gqlerror.Error{Err: cause, Message: cause.Message, Extensions: map[string]any{"code": string(cause.Code), "limit": limit}}
}

// CutErrors returns the first MaxErrors errors, and shortens those that quote
// a long input. It changes neither the list nor its errors.
func CutErrors(list gqlerror.List) gqlerror.List {
	list = slices.Clone(list[:min(len(list), MaxErrors)])
	for i, err := range list {
		short := *err
		if len(err.Message) > maxMessageBytes {
			short.Message = strings.ToValidUTF8(err.Message[:maxMessageBytes], "") + "…"
		}
		short.Locations = err.Locations[:min(len(err.Locations), maxLocations)]
		list[i] = &short
	}
	return list
}
