// Package paging holds what all paginated lists share: the size limit and opaque cursors.
package paging

import (
	"encoding/base64"
	"encoding/binary"

	"github.com/viewrank/viewrank/internal/problem"
)

// MaxSize is the most items that one page holds.
const MaxSize = 100

// CheckSize refuses a page size outside 1 to MaxSize.
func CheckSize(field string, size int) error {
	if size < 1 || size > MaxSize {
		return problem.Invalid(field, "must be 1 to %d, not %d", MaxSize, size)
	}
	return nil
}

// Cursor writes an item's sort key as opaque text.
func Cursor(key ...int64) string {
	var packed []byte
	for _, part := range key {
		packed = binary.AppendVarint(packed, part)
	}
	return base64.RawURLEncoding.EncodeToString(packed)
}

// ReadCursor reads the argument "after" back into the parts of its key.
func ReadCursor(cursor string, key ...*int64) error {
	packed, err := base64.RawURLEncoding.DecodeString(cursor)
	valid := err == nil
	for _, part := range key {
		var size int
		*part, size = binary.Varint(packed)
		valid = valid && size > 0
		packed = packed[max(size, 0):]
	}
	if !valid || len(packed) > 0 {
		return problem.Invalid("after", "is not a cursor of this list")
	}
	return nil
}
