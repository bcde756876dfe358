package sale

import "strconv"

// keys returns the KEYS of every script: a sale's hash and its stream. Each sale has a hash
// tag of its own, so sales spread over a cluster.
func keys(prefix string, id int64) []string {
	base := prefix + ":{sale:" + strconv.FormatInt(id, 10) + "}"
	return []string{base, base + ":claims"}
}
