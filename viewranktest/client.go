package viewranktest

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/netip"
	"strconv"
	"time"

	"github.com/golang-jwt/jwt/v5"
)

// Vars holds the variables of an operation.
type Vars = map[string]any

// Client sends operations as one caller.
type Client struct {
	// Header is sent with each request, and may be changed.
	Header http.Header
	server *Server
}

// Admin returns a client with the admin token.
func (s *Server) Admin() *Client { return s.WithToken(AdminToken) }

// WithToken returns a client that sends a bearer token, such as ServerToken.
func (s *Server) WithToken(token string) *Client {
	return &Client{Header: http.Header{"Authorization": {"Bearer " + token}}, server: s}
}

// Visitor returns an anonymous client. Each name has an address of its own.
func (s *Server) Visitor(name string) *Client {
	address := [16]byte{0x20, 0x01, 0x0d, 0xb8} // a range kept for documentation
	sum := sha256.Sum256([]byte(name))
	copy(address[4:], sum[:])
	return &Client{Header: http.Header{"X-Forwarded-For": {netip.AddrFrom16(address).String()}}, server: s}
}

// Reader returns a signed-in reader's client, whose token lasts ten years.
func (s *Server) Reader(subject, name string) *Client {
	claims := jwt.MapClaims{"sub": subject, "name": name, "exp": s.Now().Add(10 * 365 * 24 * time.Hour).Unix()}
	token, err := jwt.NewWithClaims(jwt.SigningMethodHS256, claims).SignedString([]byte(JWTSecret))
	s.must(err)
	client := s.Visitor(subject)
	client.Header.Set("Authorization", "Bearer "+token)
	return client
}

// Response is the answer to an operation.
type Response struct {
	Status int             `json:"-"`
	Header http.Header     `json:"-"`
	Data   json.RawMessage `json:"data"`
	Errors []Error         `json:"errors"`
}

// Error is a GraphQL error.
type Error struct {
	Message    string `json:"message"`
	Extensions struct {
		Code  string `json:"code"`
		Field string `json:"field"`
	} `json:"extensions"`
}

// Code returns the code of the first error, or "" if there is none.
func (r *Response) Code() string {
	if len(r.Errors) == 0 {
		return ""
	}
	return r.Errors[0].Extensions.Code
}

// Do sends an operation and returns its answer, errors and all.
func (c *Client) Do(query string, vars Vars) *Response {
	if tb := c.server.tb; tb != nil {
		tb.Helper()
	}
	response, err := c.post(query, vars)
	c.server.must(err)
	return response
}

func (c *Client) post(query string, vars Vars) (*Response, error) {
	body, err := json.Marshal(struct {
		Query     string `json:"query"`
		Variables Vars   `json:"variables"`
	}{query, vars})
	if err != nil {
		return nil, err
	}
	request, err := http.NewRequestWithContext(context.Background(), http.MethodPost, c.server.URL+"/graphql", bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Header = c.Header.Clone()
	request.Header.Set("Content-Type", "application/json")
	reply, err := c.server.http.Client().Do(request)
	if err != nil {
		return nil, err
	}
	defer func() { _ = reply.Body.Close() }()
	if body, err = io.ReadAll(reply.Body); err != nil {
		return nil, err
	}
	response := &Response{Status: reply.StatusCode, Header: reply.Header}
	return response, json.Unmarshal(body, response)
}

// Must sends an operation that has to succeed, and returns its data as JSON. If
// into is not nil, the data is also decoded into it.
func (c *Client) Must(query string, vars Vars, into any) string {
	if tb := c.server.tb; tb != nil {
		tb.Helper()
	}
	response := c.Do(query, vars)
	if len(response.Errors) > 0 {
		c.server.must(fmt.Errorf("%s: %s", response.Code(), response.Errors[0].Message))
	}
	if into != nil {
		c.server.must(json.Unmarshal(response.Data, into))
	}
	return string(response.Data)
}

// View is what became of a recorded view.
type View struct {
	Status    string `json:"status"`
	ViewCount int64  `json:"viewCount"`
}

// RecordView records this client's view of a post.
func (c *Client) RecordView(postID string) View {
	if tb := c.server.tb; tb != nil {
		tb.Helper()
	}
	var data struct {
		View View `json:"view"`
	}
	c.Must(`mutation($id: ID) { view: recordView(postId: $id) { status viewCount } }`, Vars{"id": postID}, &data)
	return data.View
}

// CreatePost publishes a post and returns its id.
func (s *Server) CreatePost(title string, tags ...string) string {
	if s.tb != nil {
		s.tb.Helper()
	}
	var data struct {
		Post struct {
			ID string `json:"id"`
		} `json:"post"`
	}
	s.Admin().Must(`mutation($title: String!, $tags: [String!]) { post: createPost(input: {title: $title, tags: $tags}) { id } }`,
		Vars{"title": title, "tags": tags}, &data)
	return data.Post.ID
}

func (s *Server) parseID(id string) int64 {
	number, err := strconv.ParseInt(id, 10, 64)
	s.must(err)
	return number
}
