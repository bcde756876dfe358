package backup

import (
	"bufio"
	"cmp"
	"compress/gzip"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"

	"entgo.io/ent/schema/field"

	"github.com/viewrank/viewrank/internal/storage/database"
)

// maxLine is far above any row. It keeps a file of another kind from filling memory.
const maxLine = 256 << 20

// File is a backup that has been read to its end and found whole.
type File struct {
	Header
	Rows int64

	file  *os.File
	lines *bufio.Scanner
}

// Open checks a whole backup, and fails if it is damaged or from a later version.
func Open(ctx context.Context, path string) (*File, error) {
	f, err := openFile(path)
	if err != nil {
		return nil, err
	}
	if f.Version > formatVersion || f.Migration > database.Version() {
		err = fmt.Errorf("%s was made by a later viewrank (format %d, migration %d; this one knows up to %d and %d); upgrade viewrank",
			path, f.Version, f.Migration, formatVersion, database.Version())
	} else {
		err = f.each(ctx, func(Table, []any, int) error { f.Rows++; return nil })
	}
	if err != nil {
		return nil, errors.Join(err, f.Close())
	}
	return f, nil
}

// openFile reads no more than the header.
func openFile(path string) (*File, error) {
	file, err := os.Open(path) //nolint:gosec // The operator names the file.
	if err != nil {
		return nil, err
	}
	f := &File{file: file}
	if err := f.rewind(&f.Header); err != nil || f.Format != formatName {
		return nil, errors.Join(fmt.Errorf("%s is not a viewrank backup, or its start is damaged", path), file.Close())
	}
	return f, nil
}

// Close closes the file.
func (f *File) Close() error { return f.file.Close() }

func (f *File) rewind(header *Header) error {
	if _, err := f.file.Seek(0, io.SeekStart); err != nil {
		return err
	}
	text, err := gzip.NewReader(f.file)
	if err != nil {
		return err
	}
	f.lines = bufio.NewScanner(text)
	f.lines.Buffer(nil, maxLine)
	return f.readLine(header)
}

func (f *File) readLine(into any) error {
	if !f.lines.Scan() {
		return cmp.Or(f.lines.Err(), io.ErrUnexpectedEOF)
	}
	return json.Unmarshal(f.lines.Bytes(), into)
}

// readRow returns no values at the end of a table.
func (f *File) readRow(types []field.Type) ([]any, error) {
	var texts []json.RawMessage
	if err := f.readLine(&texts); err != nil || len(texts) == 0 {
		return nil, err
	}
	if len(texts) != len(types) {
		return nil, fmt.Errorf("a row has %d values for %d columns", len(texts), len(types))
	}
	row := newRow(types)
	for i, text := range texts {
		if err := json.Unmarshal(text, row[i]); err != nil {
			return nil, err
		}
	}
	return row, nil
}

// each passes every row to visit, with its size in bytes.
func (f *File) each(ctx context.Context, visit func(table Table, row []any, size int) error) error {
	if err := f.rewind(new(Header)); err != nil {
		return f.damaged(err)
	}
	for _, table := range f.Tables {
		types, err := table.types()
		if err != nil {
			return f.damaged(err)
		}
		for {
			row, err := f.readRow(types)
			if err != nil {
				return f.damaged(fmt.Errorf("in %s: %w", table.Name, err))
			}
			if len(row) == 0 {
				break
			}
			if err := errors.Join(ctx.Err(), visit(table, row, len(f.lines.Bytes()))); err != nil {
				return err
			}
		}
	}
	// Only at the very end does gzip compare its checksum.
	if f.lines.Scan() {
		return f.damaged(errors.New("it goes on after its last table"))
	}
	if err := f.lines.Err(); err != nil {
		return f.damaged(err)
	}
	return nil
}

func (f *File) damaged(cause error) error {
	return fmt.Errorf("%s is damaged or cut short: %w", f.file.Name(), cause)
}
