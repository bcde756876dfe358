package main

import (
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"strconv"
	"sync"
	"sync/atomic"
)

const claimed = `"status":"CLAIMED"`

// claim sends one new reader after another to a sale, and opens the next sale once so many have come.
func claim(readers, stock int) workload {
	return func(r *request) {
		r.claims, r.token = true, r.side.shop.token(r.visitor)
		r.add(`{"query":"mutation($s:ID!){claim(saleId:$s){status}}","variables":{"s":"`)
		r.addInt(r.side.shop.admit(offer{readers, stock}))
		r.add(`"}}`)
		r.expect(`"status":"`, 1) // which status is right is for shop.check to say
	}
}

// shop is a side's sales.
type shop struct {
	jwtSecret []byte
	open      func(stock int) (id int64, err error)
	stored    func(context.Context) (orders int, err error)
	told      atomic.Int64 // claims that were answered CLAIMED

	mu      sync.Mutex
	running map[offer]runningSale
	owed    int   // claims that came while stock lasted
	err     error // from open
}

type offer struct{ readers, stock int }

type runningSale struct {
	id   int64
	came int
}

// admit returns the sale for the next reader.
func (s *shop) admit(o offer) int64 {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.running == nil {
		s.running = map[offer]runningSale{}
	}
	sale := s.running[o]
	if sale.came == 0 && s.err == nil {
		sale.id, s.err = s.open(o.stock)
	}
	if sale.came < o.stock {
		s.owed++
	}
	s.running[o] = runningSale{sale.id, (sale.came + 1) % o.readers}
	return sale.id
}

// check fails unless every item that had a taker is an order in SQL, and its reader was told so.
func (s *shop) check(ctx context.Context) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.err != nil || s.owed == 0 {
		return s.err
	}
	stored, err := s.stored(ctx)
	if told := int(s.told.Load()); err == nil && (stored != s.owed || told != s.owed) {
		return fmt.Errorf("%d items should be sold, but SQL holds %d orders and %d readers were told CLAIMED", s.owed, stored, told)
	}
	return err
}

// token signs a reader's JWT by hand, as the library would take the cores from the servers.
func (s *shop) token(reader int64) string {
	const header = "eyJhbGciOiJIUzI1NiIsInR5cCI6IkpXVCJ9." // {"alg":"HS256","typ":"JWT"}
	payload := strconv.AppendInt([]byte(`{"exp":9999999999,"sub":"reader-`), reader, 10)
	token := base64.RawURLEncoding.AppendEncode(append(make([]byte, 0, 192), header...), append(payload, `"}`...))
	mac := hmac.New(sha256.New, s.jwtSecret)
	mac.Write(token)
	return string(base64.RawURLEncoding.AppendEncode(append(token, '.'), mac.Sum(nil)))
}

func (s *side) createSale(ctx context.Context, adminToken string, stock int) (int64, error) {
	body, err := s.ask(ctx, 0, func(r *request) {
		r.token = adminToken
		r.add(fmt.Sprintf(`{"query":"mutation{createSale(input:{title:\"Seats\",stock:%d}){id}}"}`, stock))
		r.expect(`"id":`, 1)
	})
	if err != nil {
		return 0, err
	}
	var answer struct {
		Data struct{ CreateSale struct{ ID json.Number } }
	}
	if err := json.Unmarshal(body, &answer); err != nil {
		return 0, err
	}
	return answer.Data.CreateSale.ID.Int64()
}
