// Package sheet holds what export writes into a cell and import reads back.
// Each pair of functions here gives back the text that it was given.
package sheet

import (
	"encoding/json"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

// A spreadsheet that splits on semicolons starts a cell after each of them.
const (
	cellStart = `(^|;)`
	formula   = `('*[\s"]*[-=+@＝＋－＠])`
)

var (
	unescaped = regexp.MustCompile(cellStart + formula)
	escaped   = regexp.MustCompile(cellStart + `'` + formula)
)

// Escape puts an apostrophe before whatever a spreadsheet would run as a formula.
func Escape(text string) string { return unescaped.ReplaceAllString(text, "$1'$2") }

// Unescape undoes Escape.
func Unescape(cell string) string {
	if !strings.Contains(cell, "'") {
		return cell
	}
	return escaped.ReplaceAllString(cell, "$1$2")
}

const tagSeparators = ",;|"

// JoinTags writes tags with commas, or as a JSON list where that would be misread.
func JoinTags(tags []string) string {
	if slices.ContainsFunc(tags, func(tag string) bool { return strings.ContainsAny(tag, tagSeparators+"[") }) {
		list, _ := json.Marshal(tags) // Strings always encode.
		return string(list)
	}
	return strings.Join(tags, ", ")
}

// SplitTags reads a JSON list, or names between commas, semicolons or bars.
func SplitTags(cell string) []string {
	var tags []string
	if !strings.HasPrefix(cell, "[") || json.Unmarshal([]byte(cell), &tags) != nil {
		tags = strings.FieldsFunc(cell, func(r rune) bool { return strings.ContainsRune(tagSeparators, r) })
	}
	for i, tag := range tags {
		tags[i] = strings.TrimSpace(tag)
	}
	return slices.DeleteFunc(tags, func(tag string) bool { return tag == "" })
}

// SiteOrigin stands for an Origin in a row about the whole site.
const SiteOrigin = "site"

// Origin tells a post from its copy on any other site. It outlasts a backup and
// restore, and no spreadsheet takes it for a number.
func Origin(post int64, created time.Time) string {
	return "p" + strconv.FormatInt(post, 10) + "-" + strconv.FormatInt(created.UnixMicro(), 36)
}

// PostOf returns the id within an Origin, or 0.
func PostOf(origin string) int64 {
	id, _, found := strings.Cut(strings.TrimPrefix(origin, "p"), "-")
	if !found {
		return 0
	}
	post, _ := strconv.ParseInt(id, 10, 64)
	return post
}
