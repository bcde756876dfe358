// Package ranking counts views and ranks posts. It knows no storage: a [Store]
// holds the truth, and an optional [Buffer] in front of it takes the views and
// holds the live boards.
//
// Invariants:
//
//   - A view travels in a [Call] that is frozen once it may have been applied,
//     so sending it again never counts it twice.
//   - A buffered view moves to the Store in a numbered [Batch]. The Store takes
//     only the next batch of its epoch, and the Buffer drops a batch only after that.
//   - While the Buffer takes views, each of its boards equals the Store's plus
//     what is buffered. A flush changes no board, so a count never dips.
//   - A Buffer that has lost anything starts a new epoch, and takes no view until
//     its boards are loaded again.
//   - Boards keep drafts and deleted posts; they are left out on reading.
//   - Locks only save work. Everything here is right without them.
package ranking
