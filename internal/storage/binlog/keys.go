package binlog

// bookmarkKey is a string: a place as JSON.
func bookmarkKey(prefix string) string { return prefix + ":binlog" }
