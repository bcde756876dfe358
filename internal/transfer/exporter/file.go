package exporter

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"

	"github.com/viewrank/viewrank/internal/storage/database"
	"github.com/viewrank/viewrank/internal/transfer/wholefile"
)

// WriteFile exports to a new or empty file, or over an earlier export.
func WriteFile(ctx context.Context, db *database.DB, path string, options Options) (written Written, err error) {
	if err := checkReplaceable(path); err != nil {
		return written, err
	}
	err = wholefile.Write(path, func(w io.Writer) (err error) {
		written, err = Write(ctx, db, w, options)
		return err
	})
	return written, err
}

// checkReplaceable saves a file that was meant for import from a slip of one word.
func checkReplaceable(path string) error {
	info, err := os.Lstat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil
	case err != nil:
		return err
	case !info.Mode().IsRegular():
		return fmt.Errorf("%s is not a plain file; name one, or none for standard output", path)
	}
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	known := strings.Join(header[:originCell+1], ",")
	start, err := io.ReadAll(io.LimitReader(file, int64(len(known))))
	if err == nil && !strings.HasPrefix(known, string(start)) {
		return fmt.Errorf("%s exists and is not an earlier export; remove it, or name another file", path)
	}
	return err
}
