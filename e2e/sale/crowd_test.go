//go:build e2e

// Package sale_test sells to crowds on real servers, through faults.
package sale_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/golang-jwt/jwt/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/viewrank/viewrank/e2e/site"
	"github.com/viewrank/viewrank/ent/saleorder"
	"github.com/viewrank/viewrank/internal/storage/database"
	"github.com/viewrank/viewrank/viewranktest"
)

const (
	readers  = 10_000
	stock    = 100
	patience = time.Minute
)

// flashSale is one sale on two servers, with a record of what its readers were told.
type flashSale struct {
	t       *testing.T
	id      int64
	servers [2]*site.Server
	db      *database.DB
	next    int // the first reader who has not claimed

	mu   sync.Mutex
	told map[string][]string // the subjects, by answer
}

func start(t *testing.T, options site.Options) *flashSale {
	options.Flags = append(options.Flags, "--flush-interval=1s")
	s := site.New(t, options)
	f := &flashSale{t: t, servers: [2]*site.Server{s.Start(), s.Start()}, db: s.OpenDB()}
	f.open()
	return f
}

// open moves on to a new sale.
func (f *flashSale) open() {
	var data struct {
		CreateSale struct {
			ID int64 `json:",string"`
		}
	}
	f.servers[0].Admin().Must(f.t, `mutation($n: Int!) { createSale(input: {title: "Seats", stock: $n}) { id } }`, site.Vars{"n": stock}, &data)
	f.id, f.next, f.told = data.CreateSale.ID, 0, map[string][]string{}
}

// claim returns the status, the error's code, or NO_ANSWER.
func (f *flashSale) claim(ctx context.Context, server int, subject string) string {
	token, err := jwt.NewWithClaims(jwt.SigningMethodHS256, jwt.MapClaims{"sub": subject, "exp": time.Now().Add(time.Hour).Unix()}).
		SignedString([]byte(viewranktest.JWTSecret))
	assert.NoError(f.t, err)
	client := site.Client{URL: f.servers[server].URL(), Header: http.Header{"Authorization": {"Bearer " + token}}}
	var data struct{ Claim struct{ Status string } }
	err = client.Query(ctx, `mutation($id: ID!) { claim(saleId: $id) { status } }`, site.Vars{"id": f.id}, &data)
	answer := data.Claim.Status
	if refused, ok := errors.AsType[*site.RefusedError](err); ok {
		answer = refused.Code
	} else if err != nil {
		answer = "NO_ANSWER"
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	f.told[answer] = append(f.told[answer], subject)
	return answer
}

// rush has the next n readers claim twice each, once on either server. Once a
// third of those claims are answered, it calls meanwhile while the rest go on.
func (f *flashSale) rush(n int, meanwhile ...func()) {
	first := f.next
	f.next += n
	var sent, answered atomic.Int64
	var group sync.WaitGroup
	underWay := make(chan struct{})
	for range 32 {
		group.Go(func() {
			for i := int(sent.Add(1)) - 1; i < 2*n; i = int(sent.Add(1)) - 1 {
				f.claim(f.t.Context(), i%2, fmt.Sprint("reader-", first+i/2))
				if answered.Add(1) == int64(2*n/3+1) {
					close(underWay)
				}
			}
		})
	}
	defer group.Wait()
	<-underWay
	for _, do := range meanwhile {
		do()
	}
}

// buyers returns the subjects of the orders in SQL, or nil if it does not answer. Its own replies may be dropped too.
func (f *flashSale) buyers() []string {
	for range 50 {
		if subjects, err := f.db.Read.SaleOrder.Query().Where(saleorder.SaleID(f.id)).Select(saleorder.FieldSubject).Strings(f.t.Context()); err == nil {
			return subjects
		}
	}
	return nil
}

// await waits until SQL has every reservation, and both servers agree with it.
func (f *flashSale) await() {
	f.t.Helper()
	require.EventuallyWithT(f.t, func(t *assert.CollectT) {
		for _, server := range f.servers {
			var data struct{ Sale struct{ Remaining int } }
			require.NoError(t, server.Anonymous().Query(f.t.Context(), `query($id: ID!) { sale(id: $id) { remaining } }`, site.Vars{"id": f.id}, &data))
			assert.Equal(t, stock-len(f.buyers()), data.Sale.Remaining)
		}
	}, patience, 50*time.Millisecond)
}

// finish sends the rest of the crowd, and checks the promises.
func (f *flashSale) finish() {
	f.t.Helper()
	f.rush(readers - f.next)
	f.await()
	buyers := f.buyers()
	assert.Len(f.t, buyers, stock)
	assert.Len(f.t, distinct(buyers), stock)
	assert.Subset(f.t, buyers, f.told["CLAIMED"])
	assert.Subset(f.t, buyers, f.told["ALREADY_CLAIMED"])
	assert.Len(f.t, distinct(f.told["CLAIMED"]), len(f.told["CLAIMED"]), "no reader is told CLAIMED twice")
	assert.Empty(f.t, f.told["INTERNAL_SERVER_ERROR"])
	assert.NotEmpty(f.t, f.told["SOLD_OUT"])
	for answer, subjects := range f.told {
		f.t.Log(answer, len(subjects))
	}
}

func distinct(subjects []string) []string {
	return slices.Compact(slices.Sorted(slices.Values(subjects)))
}
