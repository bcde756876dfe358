package web_test

import (
	"net/http"
	"net/http/httptest"
	"strings"

	"github.com/viewrank/viewrank/viewranktest"
)

// send calls the server's handler. header holds pairs of a name and its value.
func send(s *viewranktest.Server, method, target, body string, header ...string) *httptest.ResponseRecorder {
	request := httptest.NewRequest(method, target, strings.NewReader(body))
	for i := 0; i < len(header); i += 2 {
		request.Header.Set(header[i], header[i+1])
	}
	reply := httptest.NewRecorder()
	s.Handler().ServeHTTP(reply, request)
	return reply
}

func get(s *viewranktest.Server, target string, header ...string) *httptest.ResponseRecorder {
	return send(s, http.MethodGet, target, "", header...)
}

func beacon(s *viewranktest.Server, body string, header ...string) *httptest.ResponseRecorder {
	return send(s, http.MethodPost, "/beacon", body, header...)
}

func unpublish(s *viewranktest.Server, id string) {
	s.Admin().Must(`mutation($id: ID!) { updatePost(id: $id, input: {status: DRAFT}) { id } }`, viewranktest.Vars{"id": id}, nil)
}
