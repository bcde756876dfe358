package post

import (
	"cmp"
	"net/url"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/viewrank/viewrank/internal/problem"
)

// Limits on what is stored.
const (
	MaxText    = 255     // characters of a title, slug, tag, name or external id
	MaxBody    = 1 << 20 // bytes
	MaxTags    = 50      // on one post
	MaxAliases = 1000    // given in one edit
	MaxExcerpt = 1000    // characters
	MaxURL     = 4096    // bytes
	MaxUpsert  = 1000    // posts in one call

	maxKey = 768 // characters of a slug or tag once folded
)

// Optional is a field of an edit: left out, null or a value.
type Optional[T any] struct {
	Given bool
	Value *T
}

// Some returns a field that holds value.
func Some[T any](value T) Optional[T] { return Optional[T]{true, &value} }

func (o Optional[T]) or(current *T) *T {
	if o.Given {
		return o.Value
	}
	return current
}

// Input is an edit of a post. A field that is left out keeps its value.
type Input struct {
	Title                  Optional[string]
	Slug                   Optional[string]
	Body                   Optional[string]
	ExternalID             Optional[string]
	PublishedAt            Optional[time.Time]
	Author                 Optional[string]
	AuthorSubject          Optional[string]
	Tags                   Optional[[]string]
	Status                 Optional[Status]
	URL, Excerpt, ImageURL Optional[string]
	Aliases                Optional[[]string]
	MoreAliases            []string // are added to those that it has
	// FormerExternalIDs are added to those that lead to the post. An export has them from merges.
	FormerExternalIDs []string
	// Discovered makes the edit leave alone every field that someone else has written.
	Discovered bool
	// WasPublic is for a post that another site shows: Published then holds whatever PublishedAt is.
	WasPublic bool
}

// Clean trims the input's text, and refuses what cannot be stored.
func (in *Input) Clean() error {
	for _, required := range []struct {
		name string
		null bool
	}{
		{"title", in.Title.Given && in.Title.Value == nil},
		{"slug", in.Slug.Given && in.Slug.Value == nil},
		{"body", in.Body.Given && in.Body.Value == nil},
		{"status", in.Status.Given && in.Status.Value == nil},
	} {
		if required.null {
			return problem.Invalid(required.name, "must not be null")
		}
	}
	for _, line := range []struct {
		name  string
		field *Optional[string]
	}{{"title", &in.Title}, {"externalId", &in.ExternalID}, {"author", &in.Author}, {"authorSubject", &in.AuthorSubject}} {
		if line.field.Value != nil {
			*line.field = Some(strings.TrimSpace(*line.field.Value))
			if err := CheckLine(line.name, *line.field.Value); err != nil {
				return err
			}
		}
	}
	if slug := in.Slug.Value; slug != nil {
		if err := CheckSlug(*slug); err != nil {
			return err
		}
	}
	if body := in.Body.Value; body != nil && (len(*body) > MaxBody || !utf8.ValidString(*body)) {
		return problem.Invalid("body", "must be UTF-8 text of at most %d bytes", MaxBody)
	}
	if at := in.PublishedAt.Value; at != nil {
		if in.PublishedAt = Some(storedTime(*at)); at.UTC().Year() < 1000 || at.UTC().Year() > 9999 {
			return problem.Invalid("publishedAt", "must be in the years 1000 to 9999")
		}
	}
	return cmp.Or(in.cleanTags(), in.cleanExcerpt(), cleanURL("url", &in.URL), cleanURL("imageUrl", &in.ImageURL), in.checkAliases())
}

// trim makes a field null if it holds only spaces.
func trim(field *Optional[string]) (text string) {
	if field.Value == nil {
		return ""
	}
	if text = strings.TrimSpace(*field.Value); text == "" {
		field.Value = nil
	} else {
		field.Value = &text
	}
	return text
}

func (in *Input) cleanExcerpt() error {
	text := trim(&in.Excerpt)
	if utf8.RuneCountInString(text) > MaxExcerpt {
		return problem.Invalid("excerpt", "must be at most %d characters", MaxExcerpt)
	}
	if !utf8.ValidString(text) || strings.ContainsFunc(text, func(r rune) bool { return unicode.IsControl(r) && !unicode.IsSpace(r) }) {
		return problem.Invalid("excerpt", "must be UTF-8 text with no control characters")
	}
	return nil
}

func cleanURL(name string, field *Optional[string]) error {
	if text := trim(field); text != "" {
		return CheckURL(name, text)
	}
	return nil
}

// CheckURL refuses all but whole http and https URLs, since pages make links of them.
func CheckURL(field, text string) error {
	if len(text) > MaxURL {
		return problem.Invalid(field, "must be at most %d bytes", MaxURL)
	}
	if u, err := url.Parse(text); err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Hostname() == "" || !utf8.ValidString(text) {
		return problem.Invalid(field, "must be a whole http or https URL, such as https://example.com/a")
	}
	return nil
}

func (in *Input) checkAliases() (err error) {
	aliases := *in.Aliases.orZero()
	if len(aliases) > MaxAliases {
		return problem.Invalid("aliases", "must be at most %d", MaxAliases)
	}
	for _, alias := range slices.Concat(aliases, in.MoreAliases) {
		err = cmp.Or(err, checkSlug("aliases", alias))
	}
	for _, externalID := range in.FormerExternalIDs {
		err = cmp.Or(err, CheckLine("externalId", externalID))
	}
	return err
}

func (in *Input) cleanTags() error {
	if in.Tags.Value == nil {
		return nil
	}
	if len(*in.Tags.Value) > MaxTags {
		return problem.Invalid("tags", "must be at most %d", MaxTags)
	}
	var names []string
	seen := map[string]bool{}
	for _, name := range *in.Tags.Value {
		name = strings.TrimSpace(name)
		if err := CheckLine("tags", name); err != nil {
			return err
		}
		if key := tagKey(name); !seen[key] {
			seen[key], names = true, append(names, name)
		}
	}
	in.Tags = Some(names)
	return nil
}

// CheckLine refuses text that is empty, too long for a name, or more than one line.
func CheckLine(field, text string) error {
	switch {
	case text == "":
		return problem.Invalid(field, "must not be empty")
	case utf8.RuneCountInString(text) > MaxText || utf8.RuneCountInString(fold(text)) > maxKey:
		return tooLong(field)
	case !utf8.ValidString(text) || strings.ContainsFunc(text, unicode.IsControl):
		return problem.Invalid(field, "must be one line of UTF-8 text, with no control characters")
	}
	return nil
}

func tooLong(field string) error {
	return problem.Invalid(field, "must be at most %d characters", MaxText)
}

// storedTime is t as both databases give it back.
func storedTime(t time.Time) time.Time { return t.UTC().Truncate(time.Microsecond) }
