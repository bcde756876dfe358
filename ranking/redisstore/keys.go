package redisstore

import (
	"encoding/binary"
	"strconv"

	"github.com/viewrank/viewrank/ranking"
)

// visitFields spreads a slot's visits so that each field holds few, while a field's
// own 56 bytes are shared by several once there are enough of them to matter.
const visitFields = 1 << 17

// keys builds every key. They share one hash tag, so a script may touch any of them on a cluster.
type keys struct{ prefix string }

func newKeys(prefix string) keys { return keys{KeyPrefix(prefix)} }

// KeyPrefix starts every key of a Store with this Config.Prefix.
func KeyPrefix(prefix string) string { return prefix + ":{" + prefix + "}:" }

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

// visits is a hash of the visits counted in one slot, which is as long as the
// duplicate window. Each field holds its visits' records one after another.
func (k keys) visits(slot int64) string { return k.prefix + "visits:" + strconv.FormatInt(slot, 10) }

// visitText returns a visit's field, and its record: 8 bytes for the visit and 5 for the milliseconds into its slot.
func visitText(visit uint64, ms int64) (field, record []byte) {
	text := make([]byte, 16)
	binary.BigEndian.PutUint32(text, uint32(visit%visitFields)<<8)
	binary.BigEndian.PutUint64(text[8:], uint64(ms)) //nolint:gosec // It is not negative.
	binary.BigEndian.PutUint64(text[3:], visit)
	return text[:3], text[3:]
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
