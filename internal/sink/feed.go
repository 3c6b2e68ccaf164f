package sink

import (
	"bytes"
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"

	"github.com/rogpeppe/go-internal/lockedfile"
)

// Message is one JSON object of a feed. Its ID is the same each time that it is sent.
type Message struct {
	ID   string
	Body []byte
}

// Feed takes messages in order.
type Feed interface {
	// Send returns how many of the messages are safely there, which with no error is all.
	Send(ctx context.Context, messages []Message) (int, error)
}

// Log is the path of a file that gains a line for each message. Any number of processes may share it.
type Log string

// Send appends the messages, and waits until they are on the disk.
func (l Log) Send(_ context.Context, messages []Message) (int, error) {
	if err := os.MkdirAll(filepath.Dir(string(l)), 0o777); err != nil {
		return 0, err
	}
	file, err := lockedfile.OpenFile(string(l), os.O_RDWR|os.O_CREATE, 0o666)
	if err != nil {
		return 0, err
	}
	if err := errors.Join(appendLines(file.File, messages), file.Close()); err != nil {
		return 0, err
	}
	return len(messages), nil
}

func appendLines(file *os.File, messages []Message) error {
	size, err := file.Seek(0, io.SeekEnd)
	if err != nil {
		return err
	}
	var lines bytes.Buffer
	last := []byte{'\n'}
	if size > 0 {
		if _, err := file.ReadAt(last, size-1); err != nil {
			return err
		}
	}
	if last[0] != '\n' { // a crash cut the last line short; its message comes again, on a line of its own
		lines.WriteByte('\n')
	}
	for _, message := range messages {
		lines.Write(message.Body)
		lines.WriteByte('\n')
	}
	if _, err := lines.WriteTo(file); err != nil {
		return errors.Join(err, file.Truncate(size))
	}
	return file.Sync()
}
