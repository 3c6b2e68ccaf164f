package sink

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// pendingFile is written under a hidden name beside its target, so that the target is always whole.
type pendingFile struct {
	*os.File
	// target is empty where there is nothing to rename: a device or a pipe, or a file that is committed.
	target string
}

// WriteFile replaces a file in one step, or leaves it as it was.
func WriteFile(path string, data []byte) error {
	file, err := createPending(path)
	if err == nil {
		defer file.discard()
		if _, err = file.Write(data); err == nil {
			err = file.commit()
		}
	}
	if err != nil {
		return fmt.Errorf("write %s: %w", path, withoutPath(err))
	}
	return nil
}

func createPending(path string) (*pendingFile, error) {
	old, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return createBeside(path)
	case err != nil:
		return nil, withoutPath(err)
	case old.IsDir():
		return nil, errors.New("it is a folder")
	case !old.Mode().IsRegular() || strings.HasPrefix(path, "/dev/std") || strings.HasPrefix(path, "/dev/fd/"):
		file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND, 0)
		return &pendingFile{File: file}, withoutPath(err)
	}
	// A link keeps pointing at its file, and a private file stays private.
	if path, err = filepath.EvalSymlinks(path); err != nil {
		return nil, withoutPath(err)
	}
	file, err := createBeside(path)
	if err == nil {
		_ = file.Chmod(old.Mode().Perm()) // some file systems have no modes
	}
	return file, err
}

func createBeside(target string) (*pendingFile, error) {
	// Not os.CreateTemp, whose files ignore the umask.
	name := filepath.Join(filepath.Dir(target), ".reweave-"+rand.Text()+".tmp")
	file, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, errors.New("its folder does not exist")
	}
	return &pendingFile{file, target}, withoutPath(err)
}

// withoutPath keeps the hidden name out of messages.
func withoutPath(err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return pathErr.Err
	}
	return err
}

func (f *pendingFile) commit() error {
	if f.target == "" {
		return f.Close()
	}
	if err := errors.Join(f.Sync(), f.Close()); err != nil {
		return err
	}
	if err := os.Rename(f.Name(), f.target); err != nil {
		return err
	}
	f.target = ""
	return nil
}

func (f *pendingFile) discard() {
	_ = f.Close()
	if f.target != "" {
		_ = os.Remove(f.Name())
	}
}
