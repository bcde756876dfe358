package importer

import (
	"errors"
	"io"
	"path"
	"slices"
	"strings"
)

// chooseParts returns the names of the files in an archive, or of the sheets in a workbook, that are to be read:
// those that the user has named, or else the only one with posts and their views.
func chooseParts(c *container, options Options) ([]string, error) {
	var all, chosen []string
	err := c.each(func(name string, content io.Reader) error {
		all = append(all, name)
		wanted := matchesPart(options.Part, name)
		if options.Part == "" {
			wanted = holdsViews(content, options.Columns)
		}
		if wanted {
			chosen = append(chosen, name)
		}
		return nil
	})
	switch {
	case err != nil:
		return nil, err
	case len(all) == 0:
		return nil, badFile("the archive is empty")
	case len(chosen) == 0 && options.Part != "":
		return nil, badFile("--part names %q, but the file holds %s", options.Part, quoteAll(all))
	case len(chosen) > 1 && options.Part == "":
		return nil, badFile("several parts of the file hold views: %s; name one with --part, or add several up with a pattern such as --part='*'", quoteAll(chosen))
	case len(chosen) > 0:
		return chosen, nil
	case len(all) == 1: // To read it tells what it lacks.
		return all, nil
	}
	return nil, badFile("no part of the file has posts and their views: %s; name one with --part to see what it lacks", quoteAll(all))
}

func matchesPart(pattern, name string) bool {
	return slices.ContainsFunc([]string{name, path.Base(name)}, func(name string) bool {
		matched, _ := path.Match(pattern, name) // A bad pattern may still be a name.
		return matched || strings.EqualFold(pattern, name)
	})
}

var errFirstRow = errors.New("the first row is enough")

// holdsViews is true of a broken table too, lest another be read in its place.
func holdsViews(content io.Reader, names ColumnNames) bool {
	holds := false
	err := readRecords(content, names, func(r *record) error {
		holds = r.columns.fault == nil
		return errFirstRow
	})
	if _, headless := errors.AsType[noTableError](err); headless || err == nil || errors.Is(err, errFirstRow) {
		return holds
	}
	return true
}
