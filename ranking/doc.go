// Package ranking counts views and ranks posts. It knows no storage.
//
// A [Service] needs a [Store], which holds the truth. A [Buffer] may stand in front of it, to take
// the views and hold the current boards. Packages sqlstore and redisstore are one of each, and
// package rankingtest checks any other.
//
// Invariants:
//
//   - Views travel in a numbered [Call], which never changes once it may have been applied.
//     So a call whose reply was lost can be sent again, and counts once.
//   - Buffered views move to the Store in a numbered [Batch]. The Store takes batches only
//     in order, and the Buffer drops a batch only after that.
//   - Each of the Buffer's boards, and its total, equals the Store's plus what is buffered. A flush
//     changes neither, so a count never dips. Any other change of the Store raises its version, and
//     the boards are loaded again.
//   - An epoch is a stretch of time in which the Buffer lost nothing. After a loss it starts
//     a new one, and takes no view until its boards are loaded again.
//   - Boards keep drafts and deleted posts; they are left out on reading.
//   - Locks only save work. Everything here is right without them.
package ranking
