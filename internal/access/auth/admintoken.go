package auth

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// AdminToken returns the token kept in dataDir, and generates it if there is
// none. Servers that start together get the same one.
func AdminToken(dataDir string) (token, path string, err error) {
	path = filepath.Join(dataDir, "admin-token")
	content, err := os.ReadFile(path) //nolint:gosec // the operator chooses the folder
	if errors.Is(err, fs.ErrNotExist) {
		err = writeOnce(path, rand.Text()+"\n")
		if err == nil || errors.Is(err, fs.ErrExist) {
			content, err = os.ReadFile(path) //nolint:gosec // as above
		}
	}
	if err != nil {
		return "", path, fmt.Errorf("keep the admin token in data-dir (or set admin-token): %w", err)
	}
	if token = strings.TrimSpace(string(content)); token == "" {
		return "", path, fmt.Errorf("%s is empty: delete it to get a new admin token", path)
	}
	return token, path, nil
}

// writeOnce links a finished file of mode 0600 into place, so that no reader
// sees half of it and no writer replaces it.
func writeOnce(path, content string) error {
	dir := filepath.Dir(path)
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	draft, err := os.CreateTemp(dir, ".admin-token-*")
	if err != nil {
		return err
	}
	defer func() { _ = os.Remove(draft.Name()) }()
	_, err = draft.WriteString(content)
	if err := errors.Join(err, draft.Sync(), draft.Close()); err != nil {
		return err
	}
	return os.Link(draft.Name(), path)
}
