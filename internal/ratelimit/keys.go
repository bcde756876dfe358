package ratelimit

import "fmt"

// usageKey names the hash of the "current" or the "other" window. The rule
// is part of it, since its numbers mean nothing under another.
func usageKey(prefix string, r rule, window string) string {
	return fmt.Sprintf("%srate:%s:%d/%d:%s", prefix, r.algorithm, r.count, r.span, window)
}
