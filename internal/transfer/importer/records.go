package importer

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"regexp"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/viewrank/viewrank/internal/problem"
)

const (
	// headSize is how far into a file its header may lie.
	headSize = 256 << 10
	// maxRowSize keeps an unclosed quote from drawing a whole file into memory.
	maxRowSize = 4 << 20
)

// place is where in a file a row is.
type place struct {
	part string // of several that are read
	line int
	item int // from 1 within a JSON list, which may be all on one line
}

func (p place) String() string {
	text := fmt.Sprintf("line %d", p.line)
	if p.item > 0 {
		text += fmt.Sprintf(", item %d", p.item)
	}
	if p.part != "" {
		text += fmt.Sprintf(" of %.100q", p.part)
	}
	return text
}

// record is a row as a file has it. Its cells last until the next record.
type record struct {
	place
	columns *columns
	cells   []string
	fault   error // what is wrong with its shape
	table   int   // rises where files were joined
}

var (
	jsonStart   = regexp.MustCompile(`^\s*(\{\s*["}]|\[\s*[{\]])`)
	packedStart = regexp.MustCompile(`^(PK\x03\x04|\x1f\x{fffd}\x08)`) // zip or gzip, as a regexp sees their bytes
	// jsonLabel is the line that LeanCloud puts above JSON Lines.
	jsonLabel = regexp.MustCompile(`^\s*#filetype:JSON[^\r\n]*`)
)

// readRecords passes each row of a file to visit. The format is told by the content.
func readRecords(file io.Reader, names ColumnNames, visit func(*record) error) error {
	text := bufio.NewReaderSize(transform.NewReader(file, unicode.BOMOverride(transform.Nop)), headSize)
	head, err := text.Peek(headSize)
	switch {
	case err != nil && err != io.EOF:
		return err
	case len(bytes.TrimSpace(head)) == 0:
		return noTableError{badFile("the file is empty")}
	case packedStart.Match(head):
		return noTableError{badFile("the archive holds another archive or a workbook; unpack it first")}
	case jsonLabel.Match(head):
		label := jsonLabel.Find(head)
		breaks := strings.Repeat("\n", bytes.Count(label, []byte("\n"))) // keep the lines' numbers
		if _, err := text.Discard(len(label)); err != nil {
			return err
		}
		return readJSON(io.MultiReader(strings.NewReader(breaks), text), names, visit)
	case jsonStart.Match(head):
		return readJSON(text, names, visit)
	}
	return readTable(text, head, names, visit)
}

// noTableError is the fault of a file that does not even begin as a table of views.
type noTableError struct{ error }

func (e noTableError) Unwrap() error { return e.error }

func badFile(format string, args ...any) error { return problem.New(problem.BadInput, format, args...) }

// rowLimit fails once more than maxRowSize is read without a call of reset.
type rowLimit struct {
	io.Reader
	read int
}

var errLongRow = fmt.Errorf("a row is longer than %d MB; a quote may not be closed", maxRowSize>>20)

func (l *rowLimit) Read(p []byte) (int, error) {
	if l.read > maxRowSize {
		return 0, errLongRow
	}
	n, err := l.Reader.Read(p)
	l.read += n
	return n, err
}

func (l *rowLimit) reset() { l.read = 0 }
