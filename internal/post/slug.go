package post

import (
	"net/url"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"

	"github.com/viewrank/viewrank/internal/problem"
)

// maxSlugBytes holds MaxText characters of four bytes each, percent-encoded, and the parts that do not count.
const maxSlugBytes = MaxText*12 + 32

var escapes = regexp.MustCompile(`(%[0-9A-Fa-f]{2})+`)

// SlugKey returns the form in which slugs are compared. It ignores a query string,
// a fragment, percent-encoding, Unicode form, letter case, outer slashes and a last index.html.
func SlugKey(slug string) string {
	return trimPath(fold(unescape(withoutQuery(slug[:min(len(slug), maxSlugBytes+1)]))))
}

func withoutQuery(path string) string {
	if end := strings.IndexAny(path, "?#"); end >= 0 {
		return path[:end]
	}
	return path
}

// unescape decodes what is percent-encoded UTF-8, and leaves any other % alone, as browsers do.
func unescape(text string) string {
	if !strings.Contains(text, "%") {
		return text
	}
	return escapes.ReplaceAllStringFunc(text, func(run string) string {
		if decoded, err := url.PathUnescape(run); err == nil && utf8.ValidString(decoded) {
			return decoded
		}
		return run
	})
}

func trimPath(path string) string {
	const index = "index.html"
	for {
		path = strings.TrimFunc(path, func(r rune) bool { return r == '/' || unicode.IsSpace(r) })
		if path != index && !strings.HasSuffix(path, "/"+index) {
			return path
		}
		path = strings.TrimSuffix(path, index)
	}
}

// fold makes text that differs only in letter case or Unicode form equal.
func fold(text string) string {
	for i := range len(text) {
		if text[i] >= utf8.RuneSelf {
			return norm.NFC.String(cases.Fold().String(norm.NFD.String(text)))
		}
	}
	return strings.ToLower(text)
}

func tagKey(name string) string { return fold(strings.TrimSpace(name)) }

// CheckSlug refuses a slug that cannot be stored.
func CheckSlug(slug string) error { return checkSlug("slug", slug) }

func checkSlug(field, slug string) error {
	switch {
	case strings.TrimSpace(slug) == "":
		return problem.Invalid(field, "must not be empty; the home page is \"/\"")
	case strings.ContainsAny(slug, "?#"):
		return problem.Invalid(field, "must not hold ? or #, which start a query and a fragment; the page /#/guide has the slug guide")
	case len(slug) > maxSlugBytes:
		return tooLong(field)
	}
	if path := trimPath(unescape(slug)); path != "" {
		return CheckLine(field, path)
	}
	return nil
}

// slugOf makes a slug of a title's letters and digits, in any script. It leaves room for a suffix.
func slugOf(title string) string {
	words := strings.FieldsFunc(strings.ToLower(strings.NewReplacer("'", "", "’", "").Replace(title)), func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsNumber(r) && !unicode.Is(unicode.Mc, r) &&
			(!unicode.Is(unicode.Mn, r) || unicode.Is(unicode.Variation_Selector, r))
	})
	if len(words) == 0 {
		return "post"
	}
	slug := []rune(strings.Join(words, "-"))
	return strings.TrimSuffix(string(slug[:min(len(slug), MaxText-8)]), "-")
}
