// Package model holds the Go types behind the schema that no service has already.
package model

import (
	"encoding/json"
	"errors"
	"math"
	"strconv"
	"time"

	"github.com/99designs/gqlgen/graphql"

	"github.com/viewrank/viewrank/ranking"
)

// MarshalID writes an id as a string.
func MarshalID(id int64) graphql.Marshaler { return graphql.MarshalString(strconv.FormatInt(id, 10)) }

// UnmarshalID reads 7, "7" and "007" as the same id.
func UnmarshalID(value any) (int64, error) {
	id, ok := wholeNumber(value)
	if !ok {
		return 0, errors.New("must be an id, which is a whole number")
	}
	return id, nil
}

// MarshalInt writes an Int.
func MarshalInt(n int) graphql.Marshaler { return graphql.MarshalInt(n) }

// UnmarshalInt reads an Int, which has 32 bits.
func UnmarshalInt(value any) (int, error) {
	n, ok := wholeNumber(value)
	if !ok || n < math.MinInt32 || n > math.MaxInt32 {
		return 0, errors.New("must be a whole number of 32 bits")
	}
	return int(n), nil
}

// MarshalInt64 writes an Int64.
func MarshalInt64(n int64) graphql.Marshaler { return graphql.MarshalInt64(n) }

// UnmarshalInt64 reads an Int64.
func UnmarshalInt64(value any) (int64, error) {
	n, ok := wholeNumber(value)
	if !ok {
		return 0, errors.New("must be a whole number")
	}
	return n, nil
}

func wholeNumber(value any) (int64, bool) {
	var text string
	switch v := value.(type) {
	case int64:
		return v, true
	case int:
		return int64(v), true
	case float64:
		return int64(v), v == math.Trunc(v) && math.Abs(v) <= 1<<53
	case json.Number:
		text = string(v)
	case string:
		text = v
	}
	n, err := strconv.ParseInt(text, 10, 64)
	return n, err == nil
}

// MarshalTime writes an instant in UTC.
func MarshalTime(t time.Time) graphql.Marshaler {
	return graphql.MarshalString(t.UTC().Format(time.RFC3339Nano))
}

// UnmarshalTime reads RFC 3339 and nothing else: a time without a zone would be a guess.
func UnmarshalTime(value any) (time.Time, error) {
	text, _ := value.(string)
	t, err := time.Parse(time.RFC3339, text)
	if err != nil {
		return t, errors.New("must be an RFC 3339 time, such as 2027-01-02T15:04:05Z")
	}
	return t, nil
}

// MarshalDate writes YYYY-MM-DD.
func MarshalDate(day ranking.Day) graphql.Marshaler { return graphql.MarshalString(day.String()) }

// UnmarshalDate reads YYYY-MM-DD.
func UnmarshalDate(value any) (ranking.Day, error) {
	text, _ := value.(string)
	return ranking.ParseDay(text)
}
