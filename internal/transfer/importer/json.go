package importer

import (
	"bytes"
	"errors"
	"io"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"
)

// jsonReader reads JSON Lines, a list of rows, or the export of Waline or LeanCloud, one row at a time.
type jsonReader struct {
	*jsontext.Decoder
	limit *rowLimit
	lines *lineCounter
	names ColumnNames
	visit func(*record) error

	keys    []string // of the last row, to which columns belongs
	columns *columns
}

// object is the members of a JSON object, as the header and the cells of a row.
type object struct {
	place
	keys, cells []string
	wrapper     bool // it is an export around rows, which have been visited
}

func readJSON(text io.Reader, names ColumnNames, visit func(*record) error) error {
	j := &jsonReader{limit: &rowLimit{Reader: text}, names: names, visit: visit}
	j.lines = &lineCounter{Reader: j.limit}
	// Broken text matters only in the cells that are used, and those are checked later.
	j.Decoder = jsontext.NewDecoder(j.lines, jsontext.AllowInvalidUTF8(true))
	err := j.readAll()
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		ahead := j.UnreadBuffer()
		ahead = ahead[:min(max(syntax.ByteOffset-j.InputOffset(), 0), int64(len(ahead)))]
		return badFile("line %d: not valid JSON: %v", j.line()+bytes.Count(ahead, []byte("\n")), syntax.Err)
	}
	if errors.Is(err, errLongRow) {
		return badFile("line %d: %v", j.line(), errLongRow)
	}
	return err
}

func (j *jsonReader) readAll() error {
	for {
		var err error
		if j.PeekKind() == '[' {
			err = j.readList(j.row)
		} else {
			err = j.readRow(0, j.row)
		}
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
	}
}

func (j *jsonReader) readList(use func(*object) error) error {
	if _, err := j.ReadToken(); err != nil {
		return err
	}
	for item := 1; j.PeekKind() != ']'; item++ {
		if err := j.readRow(item, use); err != nil {
			return err
		}
	}
	_, err := j.ReadToken()
	return err
}

func (j *jsonReader) readRow(item int, use func(*object) error) error {
	j.limit.reset()
	o, err := j.readObject(false)
	if err != nil || o.wrapper {
		return err
	}
	o.item = item
	return use(o)
}

// readObject looks for Waline's counters under "data", which its API nests twice,
// and for LeanCloud's under "results".
func (j *jsonReader) readObject(inData bool) (*object, error) {
	start, err := j.ReadToken()
	if err != nil {
		return nil, err
	}
	o := &object{place: place{line: j.line()}}
	if start.Kind() != '{' {
		return nil, badFile("line %d: a row must be a JSON object", o.line)
	}
	for {
		token, err := j.ReadToken()
		if err != nil || token.Kind() == '}' {
			return o, err
		}
		key := token.String()
		switch kind := j.PeekKind(); {
		case kind == '{' && key == "data":
			var data *object
			if data, err = j.readObject(true); err == nil && data.wrapper {
				o.wrapper = true
			}
		case kind == '[' && inData && key == "Counter":
			o.wrapper, err = true, j.readList(j.counter)
		case kind == '[' && key == "results" && j.StackDepth() == 1 && len(o.keys) == 0:
			o.wrapper, err = true, j.readList(j.row)
		case kind == '[' && inData:
			err = j.skipList()
		default:
			var value jsontext.Value
			value, err = j.ReadValue()
			o.keys, o.cells = append(o.keys, key), append(o.cells, cellOf(value))
		}
		if err != nil {
			return nil, err
		}
	}
}

// skipList passes over a table of any length, such as Waline's comments.
func (j *jsonReader) skipList() error {
	for depth := j.StackDepth(); ; j.limit.reset() {
		if _, err := j.ReadToken(); err != nil || j.StackDepth() == depth {
			return err
		}
	}
}

func cellOf(value jsontext.Value) string {
	switch {
	case value.Kind() == 'n':
		return ""
	case value.Kind() != '"' || !utf8.Valid(value):
		return string(value)
	}
	text, _ := jsontext.AppendUnquote(nil, value) // Half a surrogate pair becomes U+FFFD.
	return strings.TrimSpace(string(text))
}

// counter visits one of Waline's counters. Its time is the count, and is null
// or missing for a page that has only reactions.
func (j *jsonReader) counter(o *object) error {
	member := func(key string) string {
		if i := slices.Index(o.keys, key); i >= 0 {
			return o.cells[i]
		}
		return ""
	}
	// Null members may be left out, and the source is known by its reactions.
	o.keys, o.cells = []string{"url", "time", "reaction0"}, []string{member("url"), member("time"), ""}
	j.names = ColumnNames{}
	return j.row(o)
}

func (j *jsonReader) row(o *object) error {
	if len(o.keys) == 0 {
		return nil
	}
	if !slices.Equal(o.keys, j.keys) {
		j.keys = o.keys
		j.columns = findColumns(o.keys, j.names)
		j.columns.allowMissing()
	}
	return j.visit(&record{place: o.place, columns: j.columns, cells: o.cells, fault: j.columns.fault})
}

// line returns the line that the decoder has reached.
func (j *jsonReader) line() int {
	return 1 + j.lines.count - bytes.Count(j.UnreadBuffer(), []byte("\n"))
}

type lineCounter struct {
	io.Reader
	count int
}

func (c *lineCounter) Read(p []byte) (int, error) {
	n, err := c.Reader.Read(p)
	c.count += bytes.Count(p[:n], []byte("\n"))
	return n, err
}
