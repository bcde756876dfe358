package gateway

import (
	"errors"
	"mime"
	"net/http"
	"net/url"
	"strings"

	"github.com/99designs/gqlgen/graphql"
	"github.com/go-json-experiment/json"

	"github.com/viewrank/viewrank/internal/httpbody"
	"github.com/viewrank/viewrank/internal/problem"
)

// The largest bodies, in bytes.
const (
	maxBody        = 1 << 20
	maxTrustedBody = 16 << 20
)

// request is a GraphQL request that has been read.
type request struct {
	params graphql.RawParams
	raw    []byte // the same for identical requests
}

// refusal is why a request could not be read.
type refusal struct {
	status int
	err    error
}

func refusalOf(status int, format string, args ...any) *refusal {
	return &refusal{status, problem.New(problem.BadInput, format, args...)}
}

func readRequest(w http.ResponseWriter, r *http.Request, trusted bool) (req request, refused *refusal) {
	switch r.Method {
	case http.MethodPost:
		return readPost(w, r, trusted)
	case http.MethodGet, http.MethodHead:
		return readGet(r)
	default:
		w.Header().Set("Allow", "GET, POST")
		return req, refusalOf(http.StatusMethodNotAllowed, "use GET or POST")
	}
}

func largestBody(trusted bool) int64 {
	if trusted {
		return maxTrustedBody
	}
	return maxBody
}

func (r *request) checkQuery() *refusal {
	if r.params.Query == "" && r.params.Extensions["persistedQuery"] == nil {
		return refusalOf(http.StatusBadRequest, "query is missing; to try the API, open /playground")
	}
	return nil
}

func readPost(w http.ResponseWriter, r *http.Request, trusted bool) (req request, refused *refusal) {
	if !isJSON(r.Header.Get("Content-Type")) {
		return req, refusalOf(http.StatusUnsupportedMediaType, "Content-Type must be application/json, in UTF-8")
	}
	most := largestBody(trusted)
	raw, err := httpbody.Read(w, r, most)
	if errors.Is(err, httpbody.ErrTooLarge) {
		return req, refusalOf(http.StatusRequestEntityTooLarge, "the body is larger than %d bytes", most)
	} else if err != nil {
		return req, refusalOf(http.StatusBadRequest, "the body could not be read")
	}
	return decodeRequest("the body", raw)
}

// decodeRequest reads a request from JSON, which what names in an error.
func decodeRequest(what string, raw []byte) (req request, refused *refusal) {
	req.raw = raw
	var fields struct {
		Query         string         `json:"query"`
		OperationName string         `json:"operationName"`
		Variables     map[string]any `json:"variables"`
		Extensions    map[string]any `json:"extensions"`
	}
	if err := json.Unmarshal(req.raw, &fields); err != nil {
		return req, notJSON(what, err)
	}
	req.params = graphql.RawParams{Query: fields.Query, OperationName: fields.OperationName, Variables: fields.Variables, Extensions: fields.Extensions}
	return req, req.checkQuery()
}

func isJSON(contentType string) bool {
	if contentType == "application/json" {
		return true
	}
	mediaType, params, err := mime.ParseMediaType(contentType)
	return err == nil && mediaType == "application/json" && (params["charset"] == "" || strings.EqualFold(params["charset"], "utf-8"))
}

func readGet(r *http.Request) (req request, refused *refusal) {
	values, err := url.ParseQuery(r.URL.RawQuery)
	if err != nil {
		return req, refusalOf(http.StatusBadRequest, "the query string is not well formed")
	}
	// No JSON body starts with "?", so a GET never shares with a POST that means something else.
	req.raw = []byte("?" + r.URL.RawQuery)
	req.params = graphql.RawParams{Query: values.Get("query"), OperationName: values.Get("operationName")}
	for name, into := range map[string]*map[string]any{"variables": &req.params.Variables, "extensions": &req.params.Extensions} {
		if text := values.Get(name); text != "" {
			if err := json.Unmarshal([]byte(text), into); err != nil {
				return req, notJSON(name, err)
			}
		}
	}
	return req, req.checkQuery()
}

func notJSON(what string, err error) *refusal {
	if e, ok := errors.AsType[*json.SemanticError](err); ok {
		if e.JSONPointer == "" {
			return refusalOf(http.StatusBadRequest, "%s must be one JSON object", what)
		}
		return refusalOf(http.StatusBadRequest, "%s has a value of the wrong type at %.100s", what, e.JSONPointer)
	}
	return refusalOf(http.StatusBadRequest, "%s is not JSON: %.200s", what, strings.TrimPrefix(err.Error(), "jsontext: "))
}
