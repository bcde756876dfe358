package database

import "strconv"

// List writes numbers as the inside of an SQL list. Unlike placeholders, there
// is no limit to how many a statement may hold.
func List[N ~int32 | ~int64](numbers []N) string {
	if len(numbers) == 0 {
		return "NULL"
	}
	text := make([]byte, 0, 16*len(numbers))
	for _, n := range numbers {
		text = append(strconv.AppendInt(text, int64(n), 10), ',')
	}
	return string(text[:len(text)-1])
}

const idsMark = "/*ids*/"

// IDs is List for the IN of a frequent query that has no arguments. SQLite compiles such a query once for all ids.
func IDs(ids []int64) string {
	if len(ids) == 0 {
		return List(ids)
	}
	return idsMark + List(ids)
}
