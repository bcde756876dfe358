package baseline

import (
	"strconv"
	"time"
)

const (
	prefix        = "baseline:"
	pendingPrefix = prefix + "pending:"
)

func pendingKey(post int) string  { return pendingPrefix + strconv.Itoa(post) }
func dayKey(t time.Time) string   { return prefix + "day:" + t.Format(time.DateOnly) }
func monthKey(t time.Time) string { return prefix + "month:" + t.Format("2006-01") }
func yearKey(t time.Time) string  { return prefix + "year:" + t.Format("2006") }
