package sale

import (
	"context"
	"crypto/rand"
	_ "embed" // for the scripts
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/viewrank/viewrank/internal/problem"
	"github.com/viewrank/viewrank/internal/storage/redisconn"
)

const (
	// keep is how long a mirror without reservations outlives its last check or order.
	keep = 15 * time.Minute
	// abandonedAfter is how long an entry stays with a consumer before another may take it.
	abandonedAfter = 2 * time.Second
	// redisPatience covers all attempts at one call.
	redisPatience = 450 * time.Millisecond
)

var (
	//go:embed lua/mirror.lua
	mirrorLua string
	//go:embed lua/claim.lua
	claimLua string
	//go:embed lua/apply.lua
	applyLua string
	//go:embed lua/take.lua
	takeLua string

	errRedis = problem.New(problem.Unavailable, "Redis did not answer; try again")
)

// mirror is the sales in Redis.
type mirror struct {
	client           redis.UniversalClient
	prefix, consumer string
	backlog          *backlog

	claimScript, applyScript, takeScript *redis.Script
}

func newMirror(client redis.UniversalClient, prefix string, backlog *backlog) *mirror {
	return &mirror{
		client: client, prefix: prefix, consumer: rand.Text(), backlog: backlog,
		claimScript: redis.NewScript(mirrorLua + claimLua),
		applyScript: redis.NewScript(mirrorLua + applyLua),
		takeScript:  redis.NewScript(mirrorLua + takeLua),
	}
}

// run sends a script again if its reply is lost, which every script allows.
func (m *mirror) run(ctx context.Context, script *redis.Script, id int64, args ...any) (cmd *redis.Cmd, err error) {
	ctx, cancel := context.WithTimeout(ctx, redisPatience)
	defer cancel()
	for range attempts {
		cmd = script.Run(ctx, m.client, keys(m.prefix, id), args...)
		if err = cmd.Err(); err == nil {
			return cmd, nil
		}
		if _, refused := errors.AsType[redis.Error](err); refused || redisconn.Unsent(err) {
			break
		}
	}
	return nil, fmt.Errorf("%w: %w", errRedis, err)
}

// reflection is what Redis holds of a sale. It is zero if there is no mirror.
type reflection struct {
	state
	ready bool
	sold  int
}

// claim reserves what it can, and reports what each request's reader then holds.
func (m *mirror) claim(ctx context.Context, id int64, requests []Order) (r reflection, err error) {
	args := make([]any, 0, 3*len(requests))
	for _, request := range requests {
		args = append(args, request.Subject, request.ticket, request.ClaimedAt.UnixMicro())
	}
	cmd, err := m.run(ctx, m.claimScript, id, args...)
	if err != nil {
		return r, err
	}
	texts, err := cmd.StringSlice()
	if err != nil || len(texts) == 0 {
		m.backlog.set(id, 0)
		return r, err
	}
	var in reply
	if err := json.Unmarshal([]byte(texts[0]), &r.sale); err != nil {
		return r, err
	}
	r.ready, r.sold = texts[1] == "1", int(in.number(texts[2]))
	r.remaining = max(r.sale.Stock-r.sold-int(in.number(texts[3])), 0)
	m.backlog.set(id, int(in.number(texts[4])))
	r.held = make([]*Order, len(requests))
	for i, value := range texts[5:] {
		r.held[i] = in.order(requests[i].Subject, value)
	}
	return r, in.err
}

// news is something that SQL said of a sale.
type news struct {
	sale *Sale
	sold int
	// orders holds, once each, all those behind the place from and up to the place to, and
	// any earlier ones to verify. One without a place is a reservation that was refused.
	orders   []*Order
	from, to int
}

// apply reports false if the mirror does not reach as far as n.from, or contradicted n and is gone.
func (m *mirror) apply(ctx context.Context, n news) (bool, error) {
	terms, err := json.Marshal(n.sale)
	if err != nil {
		return false, err
	}
	args := []any{
		terms, n.sale.Stock, micros(n.sale.StartsAt), micros(n.sale.EndsAt), n.sale.Closed,
		n.from, n.to, n.sold, int(keep.Seconds()),
	}
	for _, order := range n.orders {
		args = append(args, order.Subject, order.ticket, order.ClaimedAt.UnixMicro(), order.place)
	}
	cmd, err := m.run(ctx, m.applyScript, n.sale.ID, args...)
	if err != nil {
		return false, err
	}
	numbers, err := cmd.Int64Slice()
	if err != nil {
		return false, err
	}
	m.backlog.set(n.sale.ID, int(numbers[1]))
	return numbers[0] == 1, nil
}

// take returns a batch of reservations to store, and the number of entries that stood for none.
func (m *mirror) take(ctx context.Context, id int64) (reservations []Order, discarded int, err error) {
	cmd, err := m.run(ctx, m.takeScript, id, m.consumer, abandonedAfter.Milliseconds(), batchSize)
	if err != nil {
		return nil, 0, err
	}
	texts, err := cmd.StringSlice()
	if err != nil {
		return nil, 0, err
	}
	var in reply
	m.backlog.set(id, int(in.number(texts[0])))
	discarded = int(in.number(texts[1]))
	for i := 2; i < len(texts); i += 2 {
		reservations = append(reservations, *in.order(texts[i], texts[i+1]))
	}
	return reservations, discarded, in.err
}

func (m *mirror) drop(ctx context.Context, id int64) error {
	if err := m.client.Unlink(ctx, keys(m.prefix, id)...).Err(); err != nil {
		return fmt.Errorf("%w: %w", errRedis, err)
	}
	m.backlog.set(id, 0)
	return nil
}

func micros(t *time.Time) string {
	if t == nil {
		return ""
	}
	return strconv.FormatInt(t.UnixMicro(), 10)
}

// reply reads the parts of a script's result, and remembers if one was malformed.
type reply struct{ err error }

func (r *reply) number(text string) int64 {
	n, err := strconv.ParseInt(text, 10, 64)
	if err != nil {
		r.err = err
	}
	return n
}

func (r *reply) order(subject, value string) *Order {
	if value == "" {
		return nil
	}
	ticket, rest, _ := strings.Cut(value, " ")
	at, _, reserved := strings.Cut(rest, " ")
	return &Order{Subject: subject, ClaimedAt: time.UnixMicro(r.number(at)).UTC(), Confirmed: !reserved, ticket: r.number(ticket)}
}
