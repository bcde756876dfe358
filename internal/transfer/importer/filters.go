package importer

import (
	"fmt"
	"slices"
	"strings"
)

// leftOutAs says what a row is, if its source's filters show that it holds no views of a post.
// A value that cannot be read is a fault, since either choice could be wrong.
func (r *record) leftOutAs() (what string, err error) {
	for i, f := range r.columns.source.filters {
		at := r.columns.filtered[i]
		if at < 0 {
			continue
		}
		value, ok := parseCode(r.cellAt(at))
		if !ok {
			return "", fmt.Errorf("%s %.60q is not a number, true or false", r.columns.header[at], r.cellAt(at))
		}
		if !slices.Contains(f.keep, value) {
			return f.what, nil
		}
	}
	return "", nil
}

// parseCode reads a number, or a truth value as 1 or 0.
func parseCode(text string) (int64, bool) {
	switch strings.ToLower(text) {
	case "true", "t", "yes":
		return 1, true
	case "false", "f", "no":
		return 0, true
	}
	code, err := parseCount(text, "point")
	return code, err == nil
}

// checkSite refuses the first row of a second site, whose paths would be taken for the first's.
func (p *pass) checkSite(r *record) error {
	switch site := r.cellAt(r.columns.site); {
	case site == "" || site == p.siteID || p.options.AllHosts:
	case p.siteID == "":
		p.siteID = strings.Clone(site)
	default:
		return badFile("%s: %s is %.40q here and %.40q above; export one site, or pass --all-hosts to add them up",
			r.place, r.columns.header[r.columns.site], site, p.siteID)
	}
	return nil
}
