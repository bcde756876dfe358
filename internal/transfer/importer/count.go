package importer

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"

	"golang.org/x/text/unicode/norm"
)

const (
	maxRowViews = 1_000_000_000_000
	// maxFileViews keeps every sum exact as a JSON number.
	maxFileViews = 1000 * maxRowViews

	// An export holds the sums of many imports, and each view twice: in its day and in its total.
	maxExportedRow  = 1 << 53 // what a score in Redis holds exactly
	maxExportedFile = 1 << 62
)

var (
	// Groups are of three digits, or of two before the last, as in India.
	commaGroups = regexp.MustCompile(`^[1-9]\d{0,2}((,\d{3})+|(,\d\d)+,\d{3})(\.\d+)?$`)
	pointGroups = regexp.MustCompile(`^[1-9]\d{0,2}(\.\d{3})+(,\d+)?$`)
	spaceGroups = regexp.MustCompile(`^[1-9]\d{0,2}([ '’]\d{3})+([.,]\d+)?$`)
	plainNumber = regexp.MustCompile(`^\d+([.,]\d+)?([eE][-+]?\d{1,3})?$`)

	dropSpaces = strings.NewReplacer(" ", "", "'", "", "’", "")

	errNoCount = errors.New("is not a whole number")
)

// decimalMark is the user's choice, or else the one that goes with the file:
// "semicolons" where it separates cells that way, as sheets with a decimal comma do.
func (p *pass) decimalMark(c *columns) string {
	if p.options.DecimalMark == "" && c.semicolons {
		return "semicolons"
	}
	return p.options.DecimalMark
}

// count reads a row's number of views.
func (p *pass) count(r *record, f field) (int64, error) {
	if n, err := strconv.ParseInt(r.cell(f), 10, 64); err == nil && r.exported() && n >= 0 && n <= maxExportedRow {
		return n, nil
	}
	return parseCount(r.cell(f), p.decimalMark(r.columns))
}

// parseCount reads a number of views. 1,234 is a thousand and more unless the
// decimal mark is a comma; 1.234 needs a reason to be.
func parseCount(text, decimalMark string) (int64, error) {
	if n, err := strconv.ParseInt(text, 10, 64); err == nil && n >= 0 && n <= maxRowViews {
		return n, nil
	}
	number := norm.NFKC.String(text)
	switch {
	case strings.HasPrefix(number, "-") && len(number) > 1:
		return 0, errors.New("is negative")
	case commaGroups.MatchString(number) && decimalMark != "comma":
		number = strings.ReplaceAll(number, ",", "")
	case pointGroups.MatchString(number) && decimalMark != "point":
		if decimalMark == "" && plainNumber.MatchString(number) {
			return 0, errors.New("is ambiguous: pass --decimal-mark=comma if its point marks thousands, or --decimal-mark=point if not")
		}
		number = strings.ReplaceAll(number, ".", "")
	case spaceGroups.MatchString(number):
		number = dropSpaces.Replace(number)
	}
	if !plainNumber.MatchString(number) {
		return 0, errNoCount
	}
	value, err := strconv.ParseFloat(strings.Replace(number, ",", ".", 1), 64)
	switch {
	case err != nil || value > maxRowViews:
		return 0, fmt.Errorf("is more than %d", int64(maxRowViews))
	case value != math.Trunc(value):
		return 0, errNoCount
	}
	return int64(value), nil
}
