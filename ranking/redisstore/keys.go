package redisstore

import (
	"strconv"

	"github.com/viewrank/viewrank/ranking"
)

// visitShards spreads remembered visits over hashes small enough for Redis to
// pack, which takes about a quarter of the memory of one large hash.
const visitShards = 1 << 16

// keys builds every key. They share one hash tag, so a script may touch any of them on a cluster.
type keys struct{ prefix string }

func newKeys(prefix string) keys { return keys{prefix + ":{" + prefix + "}:"} }

// meta is a hash: the epoch, the batch, the state of loading, and each writer's last call.
func (k keys) meta() string { return k.prefix + "meta" }

// inbox is a hash from a member to its views that are in neither open nor any
// board yet. Its field "!" is their day, and is there throughout an epoch.
func (k keys) inbox() string { return k.prefix + "inbox" }

// open is a hash from "day:member" to the views that wait for a batch.
func (k keys) open() string { return k.prefix + "open" }

// sealed is what open was when the current batch was sealed.
func (k keys) sealed() string { return k.prefix + "sealed" }

// board is a sorted set from member to views. A member "!epoch" scores -1 on a
// complete board and -2 on one that is loading.
func (k keys) board(board ranking.Board) string { return k.prefix + "board:" + board.String() }

// visits is a hash from a visit to when it was counted, in milliseconds into
// the slot. A slot is as long as the duplicate window.
func (k keys) visits(slot int64, visit uint64) string {
	key := make([]byte, 0, 96)
	key = append(append(key, k.prefix...), "seen:"...)
	key = append(strconv.AppendInt(key, slot, 36), ':')
	return string(strconv.AppendUint(key, visit%visitShards, 36))
}

// all returns the first nine KEYS of every script that starts with boards.lua.
func (k keys) all(day ranking.Day) []string {
	all := []string{k.meta(), k.open(), k.sealed()}
	for _, board := range ranking.BoardsOf(day) {
		all = append(all, k.board(board))
	}
	return append(all, k.inbox())
}

// member writes a post's id after a letter for its length. Redis orders equal
// scores by member, and "b10" follows "a9" where "10" would not follow "9".
func member(post int64) string {
	text := strconv.AppendInt(make([]byte, 1, 20), post, 10)
	text[0] = byte('a' + len(text) - 2) //nolint:gosec // At most 19 digits.
	return string(text)
}

func postOf(member string) (int64, error) { return strconv.ParseInt(member[1:], 10, 64) }
