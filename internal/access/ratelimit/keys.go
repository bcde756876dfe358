package ratelimit

import "fmt"

// usageKey names the hash of the "current" or the "other" window. The rule
// is part of it, since its numbers mean nothing under another. Both share a hash tag.
func usageKey(prefix string, r rule, window string) string {
	return fmt.Sprintf("%[1]s:{%[1]s:rate}:%s:%d/%d:%s", prefix, r.algorithm, r.count, r.span, window)
}
