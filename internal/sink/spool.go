package sink

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/reweave/reweave/record"
)

// spoolMemory is how many records a spool holds before it moves them to a file.
const spoolMemory = 10_000

// spool keeps records in order, in bounded memory. Of the Go types it keeps only what JSON does.
type spool struct {
	file   *os.File
	newest []record.Record
}

func (s *spool) add(records []record.Record) error {
	// Before the append, so that one long page never makes the trip to disk.
	if len(s.newest) >= spoolMemory {
		if err := s.spill(); err != nil {
			return fmt.Errorf("set records aside: %w", err)
		}
	}
	s.newest = append(s.newest, records...)
	return nil
}

func (s *spool) spill() error {
	if s.file == nil {
		var err error
		if s.file, err = os.CreateTemp("", "reweave-*.jsonl"); err != nil {
			return err
		}
		_ = os.Remove(s.file.Name()) // so that a kill leaves nothing; on Windows release does it
	}
	out := bufio.NewWriter(s.file)
	var line []byte
	// Many records a line, since each line costs a new decoder.
	const perLine = 500
	for batch := range slices.Chunk(s.newest, perLine) {
		line = append(record.Record{{Name: "batch", Value: batch}}.AppendJSON(line[:0]), '\n')
		_, _ = out.Write(line) // Flush reports the error
	}
	s.newest = nil
	return out.Flush()
}

func (s *spool) each(visit func(record.Record) error) error {
	if s.file != nil {
		if err := s.eachSpilt(visit); err != nil {
			return err
		}
	}
	return visitAll(s.newest, visit)
}

func visitAll(records []record.Record, visit func(record.Record) error) error {
	for _, row := range records {
		if err := visit(row); err != nil {
			return err
		}
	}
	return nil
}

func (s *spool) eachSpilt(visit func(record.Record) error) error {
	if _, err := s.file.Seek(0, io.SeekStart); err != nil {
		return err
	}
	for in := bufio.NewReader(s.file); ; {
		line, err := in.ReadBytes('\n')
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		var wrapper record.Record
		if err := wrapper.UnmarshalJSON(line); err != nil {
			return err
		}
		batch, _ := wrapper.Get("batch").([]record.Record)
		if err := visitAll(batch, visit); err != nil {
			return err
		}
	}
}

func (s *spool) release() {
	if s.file != nil {
		_ = s.file.Close()
		_ = os.Remove(s.file.Name())
	}
}
