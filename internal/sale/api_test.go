package sale_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/viewrank/viewrank/viewranktest"
)

type vars = viewranktest.Vars

const (
	createSale = `mutation($in: CreateSaleInput!) { sale: createSale(input: $in) { id } }`
	closeSale  = `mutation($id: ID!) { closeSale(id: $id) { endsAt } }`
	claimItem  = `mutation($id: ID!) { claim(saleId: $id) { status } }`
	readSale   = `query($id: ID!) { sale(id: $id) { remaining myOrder { status } } }`
)

// inBothShapes runs a test with Redis and on SQL alone, which must answer alike.
func inBothShapes(t *testing.T, test func(*testing.T, *viewranktest.Server)) {
	t.Parallel()
	for name, options := range map[string][]viewranktest.Option{"Redis": nil, "SQL alone": {viewranktest.SQLAlone()}} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, viewranktest.New(t, options...))
		})
	}
}

func create(s *viewranktest.Server, input vars) vars {
	input["title"] = "Seats"
	var data struct{ Sale struct{ ID string } }
	s.Admin().Must(createSale, vars{"in": input}, &data)
	return vars{"id": data.Sale.ID}
}

// claim returns the status or the error's code.
func claim(s *viewranktest.Server, sale vars, subject string) string {
	response := s.Reader(subject, "").Do(claimItem, sale)
	var data struct{ Claim struct{ Status string } }
	if response.Code() != "" || json.Unmarshal(response.Data, &data) != nil {
		return response.Code()
	}
	return data.Claim.Status
}

func atOnce(n int, do func(i int) string) map[string]int {
	var mu sync.Mutex
	var group sync.WaitGroup
	tally := map[string]int{}
	for i := range n {
		group.Go(func() {
			answer := do(i)
			mu.Lock()
			defer mu.Unlock()
			tally[answer]++
		})
	}
	group.Wait()
	return tally
}

func TestAClaimAnswersWithItsOrderAndTheSale(t *testing.T) {
	inBothShapes(t, func(t *testing.T, s *viewranktest.Server) {
		sale := create(s, vars{"stock": 2})
		answer := func(subject string) string {
			return s.Reader(subject, "").Must(`mutation($id: ID!) { claim(saleId: $id) {
				status order { subject status claimedAt } sale { title stock remaining myOrder { subject } } } }`, sale, nil)
		}
		const anns = `{"claim": {"status": %q, "order": {"subject": "ann", "status": "CONFIRMED", "claimedAt": "2027-01-15T12:00:00Z"},
			"sale": {"title": "Seats", "stock": 2, "remaining": %d, "myOrder": {"subject": "ann"}}}}`
		assert.JSONEq(t, fmt.Sprintf(anns, "CLAIMED", 1), answer("ann"))
		s.Advance(time.Second)
		assert.Equal(t, "CLAIMED", claim(s, sale, "bob"))
		assert.JSONEq(t, fmt.Sprintf(anns, "ALREADY_CLAIMED", 0), answer("ann"))
		assert.JSONEq(t, `{"claim": {"status": "SOLD_OUT", "order": null,
			"sale": {"title": "Seats", "stock": 2, "remaining": 0, "myOrder": null}}}`, answer("cy"))

		assert.JSONEq(t, `{"sale": {"remaining": 0, "myOrder": {"status": "CONFIRMED"}}}`, s.Reader("bob", "").Must(readSale, sale, nil))
		assert.JSONEq(t, `{"sale": {"remaining": 0, "myOrder": null}}`, s.Visitor("bob").Must(readSale, sale, nil))
		assert.JSONEq(t, `{"sales": [{"remaining": 0, "myOrder": {"subject": "bob"}}]}`,
			s.Reader("bob", "").Must(`{ sales { remaining myOrder { subject } } }`, nil, nil))
	})
}

func TestOneReaderClaimingTwentyTimesAtOnceGetsOneItem(t *testing.T) {
	inBothShapes(t, func(t *testing.T, s *viewranktest.Server) {
		sale := create(s, vars{"stock": 10})
		assert.Equal(t, map[string]int{"CLAIMED": 1, "ALREADY_CLAIMED": 19}, atOnce(20, func(int) string { return claim(s, sale, "ann") }))
		assert.JSONEq(t, `{"sale": {"remaining": 9, "orders": {"totalCount": 1, "nodes": [{"subject": "ann"}]}}}`,
			s.Admin().Must(`query($id: ID!) { sale(id: $id) { remaining orders { totalCount nodes { subject } } } }`, sale, nil))
	})
}

func TestACrowdGetsExactlyTheStock(t *testing.T) {
	inBothShapes(t, func(t *testing.T, s *viewranktest.Server) {
		sale, servers := create(s, vars{"stock": 10}), []*viewranktest.Server{s, s.Peer(t)}
		assert.Equal(t, map[string]int{"CLAIMED": 10, "ALREADY_CLAIMED": 10, "SOLD_OUT": 80},
			atOnce(100, func(i int) string { return claim(servers[i%2], sale, fmt.Sprint("reader-", i/2)) }))
	})
}

func TestSubjectsAreComparedByteForByte(t *testing.T) {
	inBothShapes(t, func(t *testing.T, s *viewranktest.Server) {
		sale := create(s, vars{"stock": 20})
		subjects := []string{"ann", "Ann", "ann ", "ann\x00", "ann\x00x", "7", "07", "sold", "a'b\\ {c}", strings.Repeat("😀", 255)}
		for _, want := range []string{"CLAIMED", "ALREADY_CLAIMED"} {
			for _, subject := range subjects {
				assert.Equal(t, want, claim(s, sale, subject), "%q", subject)
			}
			s.Advance(time.Hour) // Redis forgets the sale
		}
	})
}

func TestClaimsAreTakenFromTheStartUntilTheEnd(t *testing.T) {
	inBothShapes(t, func(t *testing.T, s *viewranktest.Server) {
		sale := create(s, vars{"stock": 5, "startsAt": s.Now().Add(time.Minute), "endsAt": s.Now().Add(2 * time.Minute)})
		s.Advance(time.Minute - time.Microsecond)
		assert.Equal(t, "NOT_STARTED", claim(s, sale, "ann"))
		s.Advance(time.Microsecond)
		assert.Equal(t, "CLAIMED", claim(s, sale, "ann"))
		s.Advance(time.Minute - time.Microsecond)
		assert.Equal(t, "CLAIMED", claim(s, sale, "bob"))
		s.Advance(time.Microsecond)
		for range 3 {
			assert.Equal(t, "ENDED", claim(s, sale, "cy"))
			assert.Equal(t, "ALREADY_CLAIMED", claim(s, sale, "ann"))
			assert.JSONEq(t, `{"sale": {"remaining": 3, "myOrder": {"status": "CONFIRMED"}}}`, s.Reader("ann", "").Must(readSale, sale, nil))
			assert.JSONEq(t, `{"sales": []}`, s.Admin().Must(`{ sales { id } }`, nil, nil))
			s.Advance(10 * time.Minute)
			s.Flush()
		}
		assert.JSONEq(t, `{"closeSale": {"endsAt": "2027-01-15T12:02:00Z"}}`, s.Admin().Must(closeSale, sale, nil))
		if s.Redis != nil {
			assert.NotContains(t, strings.Join(s.Redis.Keys(), " "), "{sale:")
		}
	})
}

func TestASaleMadeOrClosedShowsAtOnceOnAnotherServer(t *testing.T) {
	inBothShapes(t, func(t *testing.T, s *viewranktest.Server) {
		peer := s.Peer(t)
		const look = `{ sale(id: 1) { endsAt } sales { id } }`
		assert.JSONEq(t, `{"sale": null, "sales": []}`, peer.Visitor("a").Must(look, nil, nil))
		sale := create(s, vars{"stock": 5})
		assert.JSONEq(t, `{"sale": {"endsAt": null}, "sales": [{"id": "1"}]}`, peer.Visitor("a").Must(look, nil, nil))
		assert.Equal(t, "CLAIMED", claim(peer, sale, "ann"))
		s.Admin().Must(closeSale, sale, nil)
		assert.JSONEq(t, `{"sale": {"endsAt": "2027-01-15T12:00:00Z"}, "sales": []}`, peer.Visitor("a").Must(look, nil, nil))
		assert.Equal(t, "ENDED", claim(peer, sale, "bob"))
	})
}

func TestASaleHidesItsDraftAndOutlivesItsPost(t *testing.T) {
	inBothShapes(t, func(t *testing.T, s *viewranktest.Server) {
		a, b := s.CreatePost("a"), s.CreatePost("b")
		s.CreatePost("c")
		sale := create(s, vars{"stock": 5, "postId": a})
		create(s, vars{"stock": 6, "postId": b})
		create(s, vars{"stock": 7, "postId": a})
		create(s, vars{"stock": 8})
		assert.Equal(t, "CLAIMED", claim(s, sale, "ann"))
		assert.JSONEq(t, `{"postsBySlug": [
			{"sales": [{"remaining": 4, "post": {"slug": "a"}}, {"remaining": 7, "post": {"slug": "a"}}]},
			{"sales": []}, {"sales": [{"remaining": 6, "post": {"slug": "b"}}]}]}`,
			s.Visitor("x").Must(`{ postsBySlug(slugs: ["a", "c", "b"]) { sales { remaining post { slug } } } }`, nil, nil))

		s.Admin().Must(`mutation($id: ID!) { updatePost(id: $id, input: {status: DRAFT}) { id } }`, vars{"id": a}, nil)
		const posts = `{ sales { post { slug } } }`
		assert.JSONEq(t, `{"sales": [{"post": null}, {"post": {"slug": "b"}}, {"post": null}, {"post": null}]}`, s.Reader("ann", "").Must(posts, nil, nil))
		assert.JSONEq(t, `{"sales": [{"post": {"slug": "a"}}, {"post": {"slug": "b"}}, {"post": {"slug": "a"}}, {"post": null}]}`, s.Admin().Must(posts, nil, nil))

		s.Admin().Must(`mutation($id: ID!) { deletePost(id: $id) }`, vars{"id": a}, nil)
		assert.JSONEq(t, `{"sale": {"post": null, "orders": {"nodes": [{"subject": "ann"}]}}}`,
			s.Admin().Must(`query($id: ID!) { sale(id: $id) { post { id } orders { nodes { subject } } } }`, sale, nil))
	})
}

func TestOrdersComeInPages(t *testing.T) {
	inBothShapes(t, func(t *testing.T, s *viewranktest.Server) {
		sale := create(s, vars{"stock": 9})
		want := []string{"e", "d", "c", "b", "a"}
		for _, subject := range want {
			claim(s, sale, subject)
		}
		var got []string
		for more := true; more; {
			var data struct {
				Sale struct {
					Orders struct {
						TotalCount int
						PageInfo   struct{ HasNextPage bool }
						Edges      []struct {
							Cursor string
							Node   struct{ Subject string }
						}
					}
				}
			}
			s.Admin().Must(`query($id: ID!, $after: String) { sale(id: $id) { orders(first: 2, after: $after) {
				totalCount pageInfo { hasNextPage } edges { cursor node { subject } } } } }`, sale, &data)
			orders := data.Sale.Orders
			require.Equal(t, 5, orders.TotalCount)
			for _, edge := range orders.Edges {
				got, sale["after"] = append(got, edge.Node.Subject), edge.Cursor
			}
			more = orders.PageInfo.HasNextPage && len(got) <= len(want)
		}
		assert.Equal(t, want, got)
	})
}

func TestWrongCallersAndUnknownIDsAreRefused(t *testing.T) {
	inBothShapes(t, func(t *testing.T, s *viewranktest.Server) {
		sale, unknown, ann := create(s, vars{"stock": 1}), vars{"id": 99}, s.Reader("ann", "")
		assert.Equal(t, "UNAUTHENTICATED", s.Visitor("a").Do(claimItem, sale).Code())
		assert.Equal(t, "FORBIDDEN", s.Admin().Do(claimItem, sale).Code())
		assert.Equal(t, "FORBIDDEN", ann.Do(closeSale, sale).Code())
		assert.Equal(t, "FORBIDDEN", ann.Do(createSale, vars{"in": vars{"title": "x", "stock": 1}}).Code())
		assert.Equal(t, "FORBIDDEN", ann.Do(`{ sales { orders { totalCount } } }`, nil).Code())
		assert.Equal(t, "BAD_USER_INPUT", s.Admin().Do(`{ sales { orders(first: 101) { totalCount } } }`, nil).Code())
		assert.Equal(t, "BAD_USER_INPUT", s.Admin().Do(`{ sales { orders(after: "!") { totalCount } } }`, nil).Code())
		assert.Equal(t, "NOT_FOUND", ann.Do(claimItem, unknown).Code())
		assert.Equal(t, "NOT_FOUND", s.Admin().Do(closeSale, unknown).Code())
		assert.Equal(t, "NOT_FOUND", s.Admin().Do(createSale, vars{"in": vars{"title": "x", "stock": 1, "postId": 99}}).Code())
		if s.Redis != nil {
			assert.NotContains(t, strings.Join(s.Redis.Keys(), " "), "sale:99")
		}
	})
}

func TestBadSalesNameTheirField(t *testing.T) {
	t.Parallel()
	s := viewranktest.New(t)
	later := s.Now().Add(time.Hour)
	for field, inputs := range map[string][]vars{
		"title":    {{"title": " ", "stock": 1}, {"title": "a\nb", "stock": 1}, {"title": strings.Repeat("é", 256), "stock": 1}},
		"stock":    {{"title": "x", "stock": 0}, {"title": "x", "stock": -1}, {"title": "x", "stock": 1_000_001}},
		"startsAt": {{"title": "x", "stock": 1, "startsAt": time.Time{}}},
		"endsAt": {
			{"title": "x", "stock": 1, "endsAt": s.Now()},
			{"title": "x", "stock": 1, "startsAt": later, "endsAt": later},
			{"title": "x", "stock": 1, "endsAt": "9999-12-31T23:00:00-05:00"},
		},
	} {
		for _, input := range inputs {
			response := s.Admin().Do(createSale, vars{"in": input})
			require.Equal(t, "BAD_USER_INPUT", response.Code(), input)
			assert.Equal(t, field, response.Errors[0].Extensions.Field, input)
		}
	}
	assert.JSONEq(t, `{"sales": []}`, s.Admin().Must(`{ sales { id } }`, nil, nil))
}

func TestWithRedisDownClaimsAreUnavailableAndSQLAnswersReads(t *testing.T) {
	t.Parallel()
	s := viewranktest.New(t)
	sale := create(s, vars{"stock": 3})
	claim(s, sale, "ann")
	s.Redis.SetError("LOADING Redis is loading the dataset in memory")
	assert.Equal(t, "UNAVAILABLE", claim(s, sale, "bob"))
	assert.JSONEq(t, `{"sale": {"remaining": 2, "myOrder": {"status": "CONFIRMED"}}}`, s.Reader("ann", "").Must(readSale, sale, nil))
	made := create(s, vars{"stock": 1})
	s.Admin().Must(closeSale, sale, nil)

	s.Redis.SetError("")
	assert.Equal(t, "CLAIMED", claim(s, made, "bob"))
	assert.Equal(t, "ENDED", claim(s, sale, "bob"), "SQL has the last word on a close that Redis missed")
	assert.JSONEq(t, `{"sale": {"remaining": 2, "myOrder": null}}`, s.Reader("bob", "").Must(readSale, sale, nil))
}
