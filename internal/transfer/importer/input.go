package importer

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
)

// input is the bytes of a file, which can be read again when later rows show how to read earlier ones.
type input struct {
	*io.SectionReader
	spool *os.File // the copy of a pipe
}

func openInput(ctx context.Context, file io.Reader, progress func(step string, done, total int64)) (*input, error) {
	if f, ok := file.(interface {
		io.ReaderAt
		io.Seeker
	}); ok {
		if start, err := f.Seek(0, io.SeekCurrent); err == nil {
			if end, err := f.Seek(0, io.SeekEnd); err == nil && end > start {
				return &input{SectionReader: io.NewSectionReader(f, start, end-start)}, nil
			}
		}
	}
	spool, err := os.CreateTemp("", "viewrank-import-")
	if err != nil {
		return nil, fmt.Errorf("copying the input to the temporary folder: %w", err)
	}
	_ = os.Remove(spool.Name()) // Where an open file can be removed, a kill leaves nothing behind.
	in := &input{spool: spool}
	for size := int64(0); ; {
		n, err := io.CopyN(spool, file, 1<<20)
		if size += n; errors.Is(err, io.EOF) {
			in.SectionReader = io.NewSectionReader(spool, 0, size)
			return in, nil
		}
		if err == nil {
			err = ctx.Err()
		}
		if err != nil {
			in.close()
			return nil, err
		}
		progress("Receiving", size, 0)
	}
}

func (in *input) close() {
	if in.spool != nil {
		_ = in.spool.Close()
		_ = os.Remove(in.spool.Name())
	}
}

// meter counts what is read from a file, and stops when the import is cancelled.
type meter struct {
	ctx   context.Context
	file  io.ReaderAt
	count int64
}

func (m *meter) ReadAt(p []byte, offset int64) (int, error) {
	if err := m.ctx.Err(); err != nil {
		return 0, err
	}
	n, err := m.file.ReadAt(p, offset)
	m.count += int64(n)
	return n, err
}
