package importer

import (
	"net/url"
	"slices"
	"strings"
)

const maxSpellings = 8 // for each post

// spellings holds the paths under which a file names each post. Slugs ignore
// letter case, but on the old site /v/aB and /v/Ab may have been two pages.
type spellings map[int64][]string

func (s spellings) add(id int64, address string) {
	_, path := splitOrigin(address)
	path, _, _ = strings.Cut(path, "?")
	if page, fragment, _ := strings.Cut(path, "#"); !strings.Contains(fragment, "/") {
		path = page
	}
	if decoded, err := url.PathUnescape(path); err == nil {
		path = decoded
	}
	if known := s[id]; len(known) < maxSpellings && len(path) < 1000 &&
		!slices.ContainsFunc(known, func(other string) bool { return strings.Trim(other, "/") == strings.Trim(path, "/") }) {
		s[id] = append(known, strings.Clone(path))
	}
}

// merged returns the sets of paths that differ only in letter case.
func (s spellings) merged() (sets [][]string) {
	for _, paths := range s {
		if len(paths) < 2 {
			continue
		}
		byKey := map[string][]string{}
		for _, path := range paths {
			key := strings.ToLower(strings.Trim(path, "/"))
			byKey[key] = append(byKey[key], path)
		}
		for _, set := range byKey {
			if len(set) > 1 {
				sets = append(sets, set)
			}
		}
	}
	slices.SortFunc(sets, slices.Compare)
	return sets
}
