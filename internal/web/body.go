package web

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync"

	"github.com/andybalholm/brotli"
	"github.com/klauspost/compress/flate"
	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zlib"
	"github.com/klauspost/compress/zstd"
)

const (
	acceptEncoding = "gzip, br, zstd, deflate"
	// maxEncodings keeps a reply from stacking decoders without end.
	maxEncodings = 3
	// zstdWindow is the most that RFC 9659 lets a server ask a client to hold.
	zstdWindow = 8 << 20
	chunkSize  = 64 << 10
)

// Pools save each page the allocation of these; they hold no state.
var (
	chunkPool = sync.Pool{New: func() any { return new([chunkSize]byte) }}
	gzipPool  = sync.Pool{New: func() any { return new(gzip.Reader) }}
)

// readBody decodes a reply's body. It stops one byte past the limit, which tells the caller that there was more.
func readBody(reply *http.Response, limit int64) ([]byte, error) {
	encodings := strings.Fields(strings.ToLower(strings.ReplaceAll(strings.Join(reply.Header.Values("Content-Encoding"), " "), ",", " ")))
	switch {
	case reply.Body == http.NoBody || reply.ContentLength == 0:
		return nil, nil
	case len(encodings) > maxEncodings:
		return nil, errors.New("it is compressed too many times over")
	case len(encodings) == 0 && reply.ContentLength > 0:
		body := make([]byte, min(reply.ContentLength, limit+1))
		_, err := io.ReadFull(reply.Body, body)
		return body, err
	}

	var decoded io.Reader = reply.Body
	for _, encoding := range slices.Backward(encodings) {
		// Each layer is bounded, or an outer one could feed an inner one padding without end.
		decoder, done, err := newDecoder(encoding, io.LimitReader(decoded, 2*limit+chunkSize))
		if errors.Is(err, io.EOF) {
			return nil, nil
		} else if err != nil {
			return nil, err
		}
		defer done()
		decoded = decoder
	}
	body, err := readAll(io.LimitReader(decoded, limit+1))
	if err == nil && len(encodings) > 0 {
		// Only a body that is read to its very end leaves the connection fit for reuse.
		_, _ = io.CopyN(io.Discard, reply.Body, 1)
		reply.Header.Del("Content-Encoding")
		reply.Header.Del("Content-Length")
	}
	return body, err
}

func newDecoder(encoding string, r io.Reader) (decoded io.Reader, done func(), err error) {
	switch encoding {
	case "gzip", "x-gzip":
		decoder := gzipPool.Get().(*gzip.Reader)
		return decoder, func() { gzipPool.Put(decoder) }, decoder.Reset(r)
	case "br":
		return brotli.NewReader(r), func() {}, nil
	case "zstd":
		decoder, err := zstd.NewReader(r, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(zstdWindow))
		return decoder, decoder.Close, err
	case "deflate":
		// The name means zlib, but many servers send the bare stream.
		buffered := bufio.NewReader(r)
		if head, _ := buffered.Peek(2); len(head) == 2 && head[0]&0x0f == 8 && (int(head[0])<<8|int(head[1]))%31 == 0 {
			decoder, err := zlib.NewReader(buffered)
			return decoder, func() {}, err
		}
		return flate.NewReader(buffered), func() {}, nil
	}
	// Servers put "none" or a character set here, and browsers take the body as it is.
	return r, func() {}, nil
}

// readAll gathers a body of unknown length in reused chunks, so that the body is its only allocation.
func readAll(r io.Reader) ([]byte, error) {
	var parts [][]byte
	defer func() {
		for _, part := range parts {
			chunkPool.Put((*[chunkSize]byte)(part[:chunkSize]))
		}
	}()
	for {
		if len(parts) == 0 || len(parts[len(parts)-1]) == chunkSize {
			parts = append(parts, chunkPool.Get().(*[chunkSize]byte)[:0])
		}
		part := &parts[len(parts)-1]
		n, err := r.Read((*part)[len(*part):chunkSize])
		*part = (*part)[:len(*part)+n]
		if errors.Is(err, io.EOF) {
			return bytes.Join(parts, nil), nil
		} else if err != nil {
			return nil, err
		}
	}
}
