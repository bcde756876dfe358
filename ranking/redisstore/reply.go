package redisstore

import (
	"cmp"
	"errors"
	"strconv"

	"github.com/redis/go-redis/v9"
)

var errShortReply = errors.New("redis: a script returned too few values")

// reply reads a script's list of strings and integers from the front, and keeps the first error.
type reply struct {
	values []any
	err    error
}

func replyOf(cmd *redis.Cmd) *reply {
	values, err := cmd.Slice()
	return &reply{values, err}
}

func (r *reply) more() bool { return r.err == nil && len(r.values) > 0 }

func (r *reply) next() any {
	if !r.more() {
		r.err = cmp.Or(r.err, errShortReply)
		return nil
	}
	value := r.values[0]
	r.values = r.values[1:]
	return value
}

func (r *reply) text() string {
	text, _ := r.next().(string)
	return text
}

// number reads text through a float, since Redis may print a large score with an exponent.
func (r *reply) number() int64 {
	next := r.next()
	if integer, ok := next.(int64); ok {
		return integer
	}
	text, _ := next.(string)
	value, err := strconv.ParseFloat(text, 64)
	r.err = cmp.Or(r.err, err)
	return int64(value)
}

func (r *reply) flag() bool { return r.number() == 1 }

func (r *reply) post(member string) int64 {
	if r.err != nil {
		return 0
	}
	post, err := postOf(member)
	r.err = err
	return post
}
