package redisconn

import "time"

// Timeout returns how long a call may take under a URL that Open accepts.
func Timeout(url string) time.Duration {
	if t, err := parse(url); err == nil {
		return t.timeout
	}
	return defaultTimeout
}
