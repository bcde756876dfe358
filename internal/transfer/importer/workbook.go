package importer

import (
	"archive/zip"
	"bytes"
	"encoding/csv"
	"encoding/xml"
	"errors"
	"io"
	"strings"

	"github.com/xuri/excelize/v2"
)

const (
	maxWorkbookFile = 50 << 20  // which the library holds in memory
	maxCellBytes    = 200 << 20 // of sheets and their strings, which it streams from the temporary folder
	maxOtherBytes   = 16 << 20  // of styles, pictures and the like, which it holds too

	// A short row can name a long shared string many times.
	maxRowValues   = 1000
	maxStringBytes = 256 << 10 // more than a spreadsheet allows in a cell
	maxSheetText   = 2 * maxCellBytes
)

func openWorkbook(file io.ReaderAt, size int64, archive *zip.Reader) (*container, error) {
	if err := checkWorkbook(size, archive); err != nil {
		return nil, err
	}
	// Raw values are free of the formats that round a number or hide a date's order.
	book, err := excelize.OpenReader(io.NewSectionReader(file, 0, size), excelize.Options{
		RawCellValue: true, UnzipSizeLimit: maxCellBytes + maxOtherBytes, UnzipXMLSizeLimit: 4 << 20,
	})
	var properties excelize.WorkbookPropsOptions
	if err == nil {
		properties, err = book.GetWorkbookProps()
	}
	if err != nil {
		if book != nil {
			_ = book.Close()
		}
		return nil, damaged(err)
	}
	return &container{
		hasParts: true, from1904: properties.Date1904 != nil && *properties.Date1904, close: func() { _ = book.Close() },
		each: func(visit visitPart) error {
			for _, name := range book.GetSheetList() {
				rows, err := book.Rows(name)
				if err != nil {
					return damaged(err)
				}
				err = visit(name, &sheetText{rows: rows})
				if _ = rows.Close(); err != nil {
					return err
				}
			}
			return nil
		},
	}, nil
}

func checkWorkbook(size int64, archive *zip.Reader) error {
	var cells []*zip.File
	var cellBytes, otherBytes uint64
	for _, f := range archive.File {
		if name := strings.ToLower(f.Name); strings.HasPrefix(name, "xl/worksheets/sheet") || name == "xl/sharedstrings.xml" {
			cells, cellBytes = append(cells, f), cellBytes+f.UncompressedSize64
		} else {
			otherBytes += f.UncompressedSize64
		}
	}
	if size > maxWorkbookFile || cellBytes > maxCellBytes || otherBytes > maxOtherBytes {
		return badFile("the workbook is larger than %d MB, or unpacks to more than %d MB of cells or %d MB of other things; save the sheet as CSV",
			maxWorkbookFile>>20, maxCellBytes>>20, maxOtherBytes>>20)
	}
	for _, f := range cells {
		if err := visitZipped(f, checkCells); err != nil {
			return err
		}
	}
	return nil
}

// checkCells finds what the library would not: it takes broken XML for the end of a sheet, and holds a row of any length.
func checkCells(name string, content io.Reader) error {
	const maxDepth = 100
	limit := &rowLimit{Reader: content}
	decoder := xml.NewDecoder(limit)
	values, length := 0, 0
	for depth := 0; depth < maxDepth; {
		token, err := decoder.Token()
		switch {
		case errors.Is(err, io.EOF):
			return nil
		case errors.Is(err, errLongRow):
			return errLongSheetRow
		case err != nil:
			return damaged(err)
		}
		switch token := token.(type) {
		case xml.StartElement:
			if depth++; depth <= 3 && token.Name.Local != "r" { // a row or a string, and not a run within one
				limit.reset()
				values, length = 0, 0
			}
			if token.Name.Local == "v" {
				values++
			}
		case xml.CharData:
			length += len(token)
		case xml.EndElement:
			depth--
		}
		if values > maxRowValues || length > maxStringBytes && strings.Contains(strings.ToLower(name), "strings") {
			return errLongSheetRow
		}
	}
	return damaged(errors.New("its XML is nested too deeply"))
}

var errLongSheetRow = badFile("a row of the workbook has more than %d cells, or too much text; save the sheet as CSV", maxRowValues)

// sheetText reads a sheet as CSV, with a line for each row.
type sheetText struct {
	rows    *excelize.Rows
	pending bytes.Buffer
	out     *csv.Writer
	written int
}

func (s *sheetText) Read(p []byte) (int, error) {
	if s.out == nil {
		s.out = csv.NewWriter(&s.pending)
	}
	for s.pending.Len() == 0 {
		if !s.rows.Next() {
			if err := s.rows.Error(); err != nil {
				return 0, damaged(err)
			}
			return 0, io.EOF
		}
		cells, err := s.rows.Columns(excelize.Options{RawCellValue: true})
		if err != nil {
			return 0, damaged(err)
		}
		length := 0
		for _, cell := range cells {
			length += len(cell)
		}
		if length > maxRowSize {
			return 0, errLongSheetRow
		}
		if s.written += length + len(cells); s.written > maxSheetText {
			return 0, badFile("the sheet holds more than %d MB of text; save it as CSV", maxSheetText>>20)
		}
		_ = s.out.Write(cells) // A buffer does not fail.
		s.out.Flush()
	}
	return s.pending.Read(p)
}
