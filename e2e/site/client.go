package site

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/viewrank/viewrank/viewranktest"
)

// Vars holds the variables of an operation.
type Vars = viewranktest.Vars

// pooled keeps a connection for each concurrent caller, so that load does not use up the ports.
var pooled = &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: 1000}, Timeout: time.Minute}

// Client sends operations to one server.
type Client struct {
	// URL is the server's, without a path.
	URL    string
	Header http.Header
}

// Do sends an operation and returns its answer, errors and all. An error means that no answer came.
func (c *Client) Do(ctx context.Context, query string, vars Vars) (*viewranktest.Response, error) {
	body, err := json.Marshal(Vars{"query": query, "variables": vars})
	if err != nil {
		return nil, err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, c.URL+"/graphql", bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Header = c.Header.Clone()
	request.Header.Set("Content-Type", "application/json")
	response, body, err := send(request)
	if err != nil {
		return nil, err
	}
	return response, json.Unmarshal(body, response)
}

func send(request *http.Request) (*viewranktest.Response, []byte, error) {
	reply, err := pooled.Do(request) //nolint:gosec // A server that the test started.
	if err != nil {
		return nil, nil, err
	}
	defer func() { _ = reply.Body.Close() }()
	body, err := io.ReadAll(reply.Body)
	return &viewranktest.Response{Status: reply.StatusCode, Header: reply.Header}, body, err
}

// RefusedError is the first error of an answer.
type RefusedError struct{ Code, Message string }

func (e *RefusedError) Error() string { return fmt.Sprintf("%s: %s", e.Code, e.Message) }

// Query sends an operation and decodes its data, unless into is nil. An answer with errors is a RefusedError.
func (c *Client) Query(ctx context.Context, query string, vars Vars, into any) error {
	response, err := c.Do(ctx, query, vars)
	switch {
	case err != nil:
		return err
	case len(response.Errors) > 0:
		return &RefusedError{response.Code(), response.Errors[0].Message}
	case into == nil:
		return nil
	}
	return json.Unmarshal(response.Data, into)
}

// Must is Query for an operation that has to succeed.
func (c *Client) Must(tb testing.TB, query string, vars Vars, into any) {
	tb.Helper()
	require.NoError(tb, c.Query(tb.Context(), query, vars, into))
}

// Concurrently calls do with 0 to n-1, workers at a time, and fails the test at the first error.
func Concurrently(tb testing.TB, n, workers int, do func(ctx context.Context, i int) error) {
	tb.Helper()
	group, ctx := errgroup.WithContext(tb.Context())
	group.SetLimit(workers)
	for i := 0; i < n && ctx.Err() == nil; i++ {
		group.Go(func() error { return do(ctx, i) })
	}
	require.NoError(tb, group.Wait())
}
