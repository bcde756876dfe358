package redisstore

import (
	"encoding/binary"
	"math/bits"
	"strconv"

	"github.com/viewrank/viewrank/ranking"
)

// visitFields spreads a slot's visits so that each field holds few, while a field's
// own 56 bytes are shared by several once there are enough of them to matter.
const visitFields = 1 << 18

// keys builds every key. They share one hash tag, so a script may touch any of them on a cluster.
type keys struct{ prefix string }

func newKeys(prefix string) keys { return keys{prefix + ":{" + prefix + "}:"} }

// meta is a hash: the epoch, the batch, the state of loading, and each writer's last call.
//
// The site's total is its fields offset + counted. To set offset from a snapshot, four
// numbers follow the epoch's views: all that were counted, those raised into open, and
// what raised was at the last seal (sealed_to) and at the one before (sealed_from).
func (k keys) meta() string { return k.prefix + "meta" }

// inbox is a hash from a member to its views that are in neither open nor any board
// yet; see inbox.lua. Its field "!" is their day, and is there throughout an epoch.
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

// appendField appends the 3 bytes that name a visit's field.
func appendField(text []byte, visit uint64) []byte { return appendBytes(text, visit%visitFields, 3) }

// appendRecord appends a visit's record: its first 6 bytes, since its field tells the
// rest, and then the milliseconds into its slot, in as few bytes as the window needs.
func appendRecord(text []byte, view ranking.View, window int64) []byte {
	size := (bits.Len64(uint64(window)) + 7) / 8                                           //nolint:gosec // It is positive, as is the time.
	return appendBytes(appendBytes(text, view.Visit>>16, 6), uint64(view.At%window), size) //nolint:gosec // As above.
}

// appendBytes appends the last size bytes of n, big-endian.
func appendBytes(text []byte, n uint64, size int) []byte {
	var whole [8]byte
	binary.BigEndian.PutUint64(whole[:], n)
	return append(text, whole[8-size:]...)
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
