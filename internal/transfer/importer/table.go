package importer

import (
	"bufio"
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
)

const separators = ",;\t|"

// comment matches the lines around a Google Analytics table, and not a title such as "#1 tip".
var comment = regexp.MustCompile(`^#(\s|-|$)`)

// header is the line that names a table's columns.
type header struct {
	*columns
	cells     []string
	separator rune
	line, end int // its number, and the offset after it
}

// readTable reads CSV or TSV, of which head is the start.
func readTable(text *bufio.Reader, head []byte, names ColumnNames, visit func(*record) error) error {
	var rest io.Reader = text
	if !bytes.Contains(head, []byte("\n")) {
		head, rest = bytes.ReplaceAll(head, []byte("\r"), []byte("\n")), macLines{text}
	}
	h, err := findHeader(head, names)
	if err != nil {
		return noTableError{err}
	}
	if _, err := text.Discard(h.end); err != nil {
		return err
	}
	limit := &rowLimit{Reader: rest}
	reader := newCSVReader(limit, h.separator)
	r := &record{columns: h.columns, place: place{line: h.line}}
	for commented, charted := false, false; ; limit.reset() {
		cells, err := reader.Read()
		if syntax, ok := errors.AsType[*csv.ParseError](err); ok {
			return badFile(`line %d: a quote is out of place or not closed; a cell that holds " must be in quotes, with the " doubled`, h.line+syntax.StartLine)
		}
		switch {
		case err == io.EOF:
			return nil
		case errors.Is(err, errLongRow):
			return badFile("after line %d: %v", r.line, err)
		case err != nil:
			return err
		}
		line, _ := reader.FieldPos(0)
		r.line, r.cells = h.line+line, trimCells(cells)
		switch {
		case len(r.cells) == 0:
		case r.isComment():
			commented = true
		case slices.Equal(r.cells, h.cells) && !commented: // A bare repeat of the header only joins two files.
			r.table, charted = r.table+1, false
		case slices.Equal(r.cells, h.cells) || h.isOtherHeader(r.cells) && findColumns(r.cells, names).fault == nil:
			return badFile("line %d: a second table begins, as in a report with comparisons, and may count the same views again; keep one table", r.line)
		case charted || h.isOtherHeader(r.cells):
			charted = true
		default:
			r.fault = h.checkShape(r.cells)
			if err := visit(r); err != nil {
				return err
			}
		}
	}
}

// isOtherHeader reports whether a line names the views again, in a file whose source puts a chart's table below.
func (h *header) isOtherHeader(cells []string) bool {
	return h.source.chart && h.has(fieldViews) && slices.ContainsFunc(cells, func(cell string) bool {
		return !strings.Contains(cell, "/") && nameKey(cell) == nameKey(h.cells[h.at[fieldViews]])
	}) && !slices.ContainsFunc(cells, func(cell string) bool { return strings.HasPrefix(cell, "/") })
}

func (r *record) isComment() bool {
	if !strings.HasPrefix(r.cells[0], "#") || !comment.MatchString(r.cells[0]) {
		return false
	}
	_, err := parseCount(r.cell(fieldViews), "point")
	return err != nil || len(r.cells) == 1 || r.columns.at[fieldPost] == 0
}

func (h *header) checkShape(cells []string) error {
	if len(cells) > len(h.cells) {
		return fmt.Errorf("the row has %d cells and the header %d; a cell that holds %q must be in quotes", len(cells), len(h.cells), h.separator)
	}
	if h.separator == '\t' && slices.ContainsFunc(cells, func(cell string) bool { return strings.Contains(cell, "\n") && strings.Contains(cell, "\t") }) {
		return errors.New("a quote is not closed")
	}
	return nil
}

func newCSVReader(text io.Reader, separator rune) *csv.Reader {
	reader := csv.NewReader(text)
	reader.Comma, reader.FieldsPerRecord, reader.ReuseRecord = separator, -1, true
	// Databases write TSV without quoting, and to trim a tab would drop an empty cell.
	reader.LazyQuotes, reader.TrimLeadingSpace = separator == '\t', separator != '\t'
	return reader
}

// trimCells drops the spaces around cells, and the empty cells at the end.
func trimCells(cells []string) []string {
	end := 0
	for i, cell := range cells {
		if cells[i] = strings.TrimSpace(cell); cells[i] != "" {
			end = i + 1
		}
	}
	return cells[:end]
}

// findHeader returns the first line that names a post and its views under any
// separator. If none does, the error is about the line that came nearest.
func findHeader(head []byte, names ColumnNames) (*header, error) {
	nearest, best := badFile("no header was found"), -1
	var h header
	for line := range bytes.Lines(head) {
		h.line++
		h.end += len(line)
		if bytes.HasPrefix(line, []byte("{")) && jsonStart.Match(head[h.end-len(line):]) {
			return nil, badFile("line %d: JSON begins here; remove the lines above it", h.line)
		}
		for _, h.separator = range separators {
			cells, err := newCSVReader(bytes.NewReader(line), h.separator).Read()
			if h.cells = trimCells(cells); err != nil || len(h.cells) == 0 {
				continue
			}
			h.columns = findColumns(h.cells, names)
			h.semicolons = h.separator == ';'
			if h.fault == nil {
				return &h, nil
			}
			if score := h.found()*1000 + len(h.cells); score > best && !comment.MatchString(h.cells[0]) {
				nearest, best = badFile("line %d: %v", h.line, h.fault), score
			}
		}
	}
	return nil, nearest
}

// macLines reads a file whose lines end in a carriage return alone.
type macLines struct{ io.Reader }

func (m macLines) Read(p []byte) (int, error) {
	n, err := m.Reader.Read(p)
	for i, b := range p[:n] {
		if b == '\r' {
			p[i] = '\n'
		}
	}
	return n, err
}
