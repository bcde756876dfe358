package importer

import (
	"archive/tar"
	"archive/zip"
	"bufio"
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"io"
	"path"
	"slices"
	"strings"

	"github.com/viewrank/viewrank/internal/problem"
)

// Exports shrink to about a tenth, and archive bombs to a thousandth.
const (
	maxGrowth    = 200
	freeUnpacked = 32 << 20 // however much it has grown
	maxUnpacked  = 16 << 30
	maxParts     = 1000
	maxZipIndex  = 2 << 20 // which is held in memory
)

var errManyParts = badFile("the archive holds more than %d files; unpack it, and import the one with the views", maxParts)

// visitPart is given a file in an archive, or a sheet as CSV. A file that has no parts is one without a name.
type visitPart func(name string, content io.Reader) error

// container is a file with its packing taken off.
type container struct {
	each     func(visitPart) error
	hasParts bool
	from1904 bool // its serial numbers count days from 1904
	close    func()
}

// openContainer tells the packing by the content.
func openContainer(file *meter, size int64) (*container, error) {
	c := &container{close: func() {}}
	magic := make([]byte, 4)
	if _, err := file.ReadAt(magic, 0); err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	switch string(magic) {
	case "PK\x03\x04", "PK\x05\x06":
		return openZip(file, size)
	case "\xd0\xcf\x11\xe0":
		return nil, badFile("the file is an .xls workbook, or has a password; save it as .xlsx or CSV, without one")
	}
	open := func() (*bufio.Reader, error) {
		packed := &byteCounter{Reader: io.NewSectionReader(file, 0, size)}
		if !bytes.HasPrefix(magic, []byte("\x1f\x8b")) {
			return bufio.NewReader(packed), nil
		}
		content, err := gzip.NewReader(packed)
		if err != nil {
			return nil, damaged(err)
		}
		return bufio.NewReader(&unpacker{content: content, packed: packed}), nil
	}
	content, err := open()
	if err != nil {
		return nil, err
	}
	head, _ := content.Peek(263) // The next reading meets any fault again.
	c.hasParts = bytes.HasSuffix(head, []byte("ustar\x00")) || bytes.HasSuffix(head, []byte("\x00ustar "))
	c.each = func(visit visitPart) error {
		content, err := open()
		switch {
		case err != nil:
			return err
		case c.hasParts:
			return eachInTar(content, size, visit)
		}
		return visit("", content)
	}
	return c, nil
}

func eachInTar(content io.Reader, size int64, visit visitPart) error {
	archive := tar.NewReader(content)
	for parts, unpacked := 0, int64(0); parts <= maxParts; parts++ {
		header, err := archive.Next()
		if errors.Is(err, io.EOF) {
			_, err = io.Copy(io.Discard, content) // The checksum comes last.
			return err
		}
		if err != nil {
			return damaged(err)
		}
		unpacked += min(header.Size, maxUnpacked+1)
		if err := checkGrowth(size, unpacked); err != nil {
			return err
		}
		if header.Typeflag == tar.TypeReg && !isClutter(header.Name) {
			if err := visit(header.Name, &unpacker{content: archive}); err != nil {
				return err
			}
		}
	}
	return errManyParts
}

func openZip(file *meter, size int64) (*container, error) {
	index := &zipIndex{ReaderAt: file, left: maxZipIndex}
	archive, err := zip.NewReader(index, size)
	if err != nil {
		return nil, damaged(err)
	}
	if index.done = true; len(archive.File) > maxParts {
		return nil, errManyParts
	}
	// The reader fails on a file that is longer than the index says.
	var unpacked int64
	for _, f := range archive.File {
		if unpacked += int64(min(f.UncompressedSize64, maxUnpacked+1)); f.Flags&1 != 0 {
			return nil, badFile("the archive has a password; unpack it first")
		}
	}
	if err := checkGrowth(size, unpacked); err != nil {
		return nil, err
	}
	if slices.ContainsFunc(archive.File, func(f *zip.File) bool { return f.Name == "xl/workbook.xml" }) {
		return openWorkbook(file, size, archive)
	}
	return &container{hasParts: true, close: func() {}, each: func(visit visitPart) error {
		for _, f := range archive.File {
			if f.FileInfo().IsDir() || isClutter(f.Name) {
				continue
			}
			if err := visitZipped(f, visit); err != nil {
				return err
			}
		}
		return nil
	}}, nil
}

func visitZipped(f *zip.File, visit visitPart) error {
	content, err := f.Open()
	if err != nil {
		return damaged(err)
	}
	defer content.Close()
	return visit(f.Name, &unpacker{content: content})
}

// isClutter recognises what macOS adds to an archive.
func isClutter(name string) bool { return strings.HasPrefix(path.Base(name), ".") }

func checkGrowth(packed, unpacked int64) error {
	if unpacked > min(max(freeUnpacked, packed*maxGrowth), maxUnpacked) {
		return badFile("the archive unpacks to more than %d times its size, or to more than %d GB; if you trust it, unpack it first", maxGrowth, maxUnpacked>>30)
	}
	return nil
}

func damaged(err error) error {
	if problem.CodeOf(err) == problem.BadInput || errors.Is(err, context.Canceled) {
		return err
	}
	return badFile("the archive is damaged or incomplete: %v", err)
}

// unpacker puts an archive's faults into words, and stops a stream that grows too fast.
type unpacker struct {
	content  io.Reader
	packed   *byteCounter // nil where the size was checked beforehand
	unpacked int64
}

func (u *unpacker) Read(p []byte) (int, error) {
	n, err := u.content.Read(p)
	if err != nil && err != io.EOF {
		return n, damaged(err)
	}
	if u.unpacked += int64(n); u.packed != nil {
		if err := checkGrowth(u.packed.count, u.unpacked); err != nil {
			return 0, err
		}
	}
	return n, err
}

type byteCounter struct {
	io.Reader
	count int64
}

func (c *byteCounter) Read(p []byte) (int, error) {
	n, err := c.Reader.Read(p)
	c.count += int64(n)
	return n, err
}

// zipIndex limits what is read until the list of a zip's files is done.
type zipIndex struct {
	io.ReaderAt
	left int
	done bool
}

func (z *zipIndex) ReadAt(p []byte, offset int64) (int, error) {
	if !z.done {
		if z.left -= len(p); z.left < 0 {
			return 0, errManyParts
		}
	}
	return z.ReaderAt.ReadAt(p, offset)
}
