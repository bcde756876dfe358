package gateway

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"mime"
	"net/http"
	"net/url"
	"strings"
	"unicode/utf8"

	"github.com/99designs/gqlgen/graphql"

	"github.com/viewrank/viewrank/internal/problem"
	"github.com/viewrank/viewrank/internal/transport/httpbody"
)

// The largest bodies, in bytes.
const (
	maxBody        = 1 << 20
	maxTrustedBody = 16 << 20
)

// maxValues bounds the JSON of a caller without a token. Once decoded, a small value takes forty times its text.
const maxValues = 30_000

// request is a GraphQL request as it was sent.
type request struct {
	// raw is JSON or, after a "?", a query string. No JSON starts so, so the same bytes are the same request.
	raw    []byte
	isURL  bool
	unread *refusal
}

// refusal is why a request could not be read.
type refusal struct {
	status int
	err    error
}

func refusalOf(status int, format string, args ...any) *refusal {
	return &refusal{status, problem.New(problem.BadInput, format, args...)}
}

func readRequest(ctx context.Context, w http.ResponseWriter, r *http.Request, trusted bool) request {
	switch r.Method {
	case http.MethodPost:
		raw, unread := readBody(ctx, w, r, largestBody(trusted))
		return request{raw: raw, unread: unread}
	case http.MethodGet, http.MethodHead:
		return request{raw: []byte("?" + r.URL.RawQuery), isURL: true}
	default:
		w.Header().Set("Allow", "GET, POST")
		return request{unread: refusalOf(http.StatusMethodNotAllowed, "use GET or POST")}
	}
}

func largestBody(trusted bool) int64 {
	if trusted {
		return maxTrustedBody
	}
	return maxBody
}

func readBody(ctx context.Context, w http.ResponseWriter, r *http.Request, most int64) ([]byte, *refusal) {
	if !isJSON(r.Header.Get("Content-Type")) {
		return nil, refusalOf(http.StatusUnsupportedMediaType, "Content-Type must be application/json, in UTF-8")
	}
	switch raw, err := httpbody.Read(ctx, w, r, most); {
	case err == nil:
		return raw, nil
	case errors.Is(err, httpbody.ErrTooLarge):
		return nil, refusalOf(http.StatusRequestEntityTooLarge, "the body is larger than %d bytes", most)
	case problem.CodeOf(err) == problem.Unavailable:
		return nil, &refusal{http.StatusServiceUnavailable, err}
	default:
		return nil, refusalOf(http.StatusBadRequest, "the body could not be read")
	}
}

func (r request) decode(trusted bool) (params graphql.RawParams, refused *refusal) {
	switch {
	case r.unread != nil:
		return params, r.unread
	case r.isURL:
		params, refused = decodeURL(string(r.raw[1:]))
	case !utf8.Valid(r.raw):
		refused = refusalOf(http.StatusBadRequest, "the body is not JSON: it is not UTF-8")
	case !trusted && hasTooManyValues(r.raw):
		refused = refusalOf(http.StatusRequestEntityTooLarge, "the body holds more than %d names and values", maxValues)
	default:
		params, refused = decodeJSON(r.raw)
	}
	if refused == nil && params.Query == "" && params.Extensions["persistedQuery"] == nil {
		refused = refusalOf(http.StatusBadRequest, "query is missing; to try the API, open /playground")
	}
	return params, refused
}

func hasTooManyValues(raw []byte) bool {
	if len(raw) <= maxValues {
		return false
	}
	tokens := json.NewDecoder(bytes.NewReader(raw))
	tokens.UseNumber() // or one that is too large would end the count
	for range maxValues + 1 {
		if _, err := tokens.Token(); err != nil {
			return false
		}
	}
	return true
}

func decodeJSON(raw []byte) (graphql.RawParams, *refusal) {
	var fields struct {
		Query         string         `json:"query"`
		OperationName string         `json:"operationName"`
		Variables     map[string]any `json:"variables"`
		Extensions    map[string]any `json:"extensions"`
	}
	if err := json.Unmarshal(raw, &fields); err != nil {
		return graphql.RawParams{}, notJSON("the body", err)
	}
	return graphql.RawParams{Query: fields.Query, OperationName: fields.OperationName, Variables: fields.Variables, Extensions: fields.Extensions}, nil
}

func isJSON(contentType string) bool {
	if contentType == "application/json" {
		return true
	}
	mediaType, params, err := mime.ParseMediaType(contentType)
	return err == nil && mediaType == "application/json" && (params["charset"] == "" || strings.EqualFold(params["charset"], "utf-8"))
}

func decodeURL(query string) (params graphql.RawParams, refused *refusal) {
	values, err := url.ParseQuery(query)
	if err != nil {
		return params, refusalOf(http.StatusBadRequest, "the query string is not well formed")
	}
	params = graphql.RawParams{Query: values.Get("query"), OperationName: values.Get("operationName")}
	for name, into := range map[string]*map[string]any{"variables": &params.Variables, "extensions": &params.Extensions} {
		if text := values.Get(name); text != "" {
			if err := json.Unmarshal([]byte(text), into); err != nil {
				return params, notJSON(name, err)
			}
		}
	}
	return params, nil
}

func notJSON(what string, err error) *refusal {
	if e, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		if e.Field == "" {
			return refusalOf(http.StatusBadRequest, "%s must be one JSON object", what)
		}
		return refusalOf(http.StatusBadRequest, "%s has a value of the wrong type at /%.100s", what, e.Field)
	}
	return refusalOf(http.StatusBadRequest, "%s is not JSON: %.200s", what, err)
}
