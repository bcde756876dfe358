package web

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"strconv"

	"github.com/rs/cors"

	"github.com/viewrank/viewrank/internal/access"
	"github.com/viewrank/viewrank/internal/problem"
	"github.com/viewrank/viewrank/internal/tally"
	"github.com/viewrank/viewrank/internal/transport/httpbody"
	"github.com/viewrank/viewrank/internal/view"
	"github.com/viewrank/viewrank/server/config"
)

// maxBeacon holds the longest slug and visitor, however they are encoded.
const maxBeacon = 16 << 10

// Beacon records a view from a form, which a page may post without a preflight.
type Beacon struct {
	Gate    *access.Gate
	Origins *cors.Cors
	Views   *view.Service
	Tally   *tally.Tally
	Explain Explain

	sameOrigin http.CrossOriginProtection
}

func (b *Beacon) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	// A reader who leaves the page at once is still counted, so a closed connection cancels nothing.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(r.Context()), storeTimeout)
	defer cancel()
	w.Header()["Content-Type"] = []string{"application/json; charset=utf-8"}
	var result view.Result
	client, err := admit(ctx, b.Gate, w, r)
	if err == nil {
		result, err = b.record(ctx, w, r, client)
	}
	if err != nil {
		refuse(w, b.Explain(ctx, err))
		return
	}
	shown := client.Sees >= config.SeeCounts
	body := append(append(make([]byte, 0, 128), `{"status":"`...), result.Status...)
	body = appendCount(body, `","viewCount":`, result.Count, shown && result.CountErr == nil && result.PostID != 0)
	body = appendCount(body, `,"siteViewCount":`, result.Site, shown && result.CountErr == nil)
	body = appendCount(body, `,"siteReaderCount":`, b.Tally.ReaderCount(), shown)
	_, _ = w.Write(append(body, '}'))
}

func appendCount(body []byte, key string, count int64, known bool) []byte {
	if body = append(body, key...); !known {
		return append(body, "null"...)
	}
	return strconv.AppendInt(body, count, 10)
}

func (b *Beacon) record(ctx context.Context, w http.ResponseWriter, r *http.Request, client *access.Client) (view.Result, error) {
	// With no preflight, CORS alone would hide the answer from another site but count its view.
	if b.sameOrigin.Check(r) != nil && !b.Origins.OriginAllowed(r) {
		return view.Result{}, problem.New(problem.Forbidden, "this page's origin is not in cors-origins")
	}
	body, err := httpbody.Read(ctx, w, r, maxBeacon)
	if errors.Is(err, httpbody.ErrTooLarge) {
		return view.Result{}, problem.New(problem.BadInput, "the body is larger than %d bytes", maxBeacon)
	} else if err != nil {
		return view.Result{}, problem.New(problem.BadInput, "the body could not be read")
	}
	form, err := readForm(string(body))
	if err != nil {
		return view.Result{}, err
	}
	request, err := readRequest(form)
	if err != nil {
		return view.Result{}, err
	}
	return b.Views.Record(ctx, client, request)
}

// refuse answers with an error in the API's shape.
func refuse(w http.ResponseWriter, cause *problem.Error) {
	var reply struct {
		Errors [1]struct {
			Message    string `json:"message"`
			Extensions struct {
				Code  problem.Code `json:"code"`
				Field string       `json:"field,omitempty"`
			} `json:"extensions"`
		} `json:"errors"`
	}
	shown := &reply.Errors[0]
	shown.Message, shown.Extensions.Code, shown.Extensions.Field = cause.Message, cause.Code, cause.Field
	writeRefusal(w, cause)
	_ = json.NewEncoder(w).Encode(reply)
}
