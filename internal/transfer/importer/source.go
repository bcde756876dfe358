package importer

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"regexp"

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
	line int
	item int // from 1 within a JSON list, which may be all on one line
}

func (p place) String() string {
	if p.item > 0 {
		return fmt.Sprintf("line %d, item %d", p.line, p.item)
	}
	return fmt.Sprintf("line %d", p.line)
}

// record is a row as a file has it. Its cells last until the next record.
type record struct {
	place
	columns *columns
	cells   []string
	fault   error // what is wrong with its shape
}

var (
	jsonStart   = regexp.MustCompile(`^\s*(\{\s*["}]|\[\s*[{\]])`)
	packedStart = regexp.MustCompile(`^(PK\x03\x04|\x1f\x{fffd}\x08)`) // zip or gzip, as a regexp sees their bytes
)

// readRecords passes each row of a file to visit. The format is told by the content.
func readRecords(file io.Reader, names ColumnNames, visit func(*record) error) error {
	text := bufio.NewReaderSize(transform.NewReader(file, unicode.BOMOverride(transform.Nop)), headSize)
	head, err := text.Peek(headSize)
	switch {
	case err != nil && err != io.EOF:
		return err
	case len(bytes.TrimSpace(head)) == 0:
		return badFile("the file is empty")
	case packedStart.Match(head):
		return badFile("the file is an archive or a workbook; unpack it, or save it as CSV (of a Plausible export, import imported_pages_*.csv)")
	case jsonStart.Match(head):
		return readJSON(text, names, visit)
	}
	return readTable(text, head, names, visit)
}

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
