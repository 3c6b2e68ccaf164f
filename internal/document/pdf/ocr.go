package pdf

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"image"
	"math"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"

	"github.com/reweave/reweave/internal/document/layout"
)

// Tesseract's confidence in a word, out of 100.
const (
	sureWord = 85
	weakPage = 75 // a page's mean
)

// Tesseract returns the path of the program that reads scans. Its error says how to get it.
func Tesseract() (string, error) {
	path, err := exec.LookPath("tesseract")
	if err != nil {
		return "", errors.New("install tesseract (apt install tesseract-ocr, brew install tesseract) to read scanned PDFs")
	}
	return path, nil
}

func (f *file) readScan(ctx context.Context, page uint64, number int) (pageResult, error) {
	const dpi, fewWords = 300, 15
	program, err := Tesseract()
	if err != nil {
		return pageResult{}, nil //nolint:nilerr // the caller tells of unread pages, once
	}
	scan := f.render(page, dpi, grey)
	var best *layout.Page
	confidence := -1.0
	// A page may have been fed in sideways or upside down.
	for _, quarters := range []int{0, 1, 3, 2} {
		size := [2]int{scan.width, scan.height}
		p, mean, err := recognize(ctx, program, scan.rotated(float64(quarters)*math.Pi/2, size[quarters%2], size[1-quarters%2]).straightened())
		if err != nil {
			return pageResult{}, err
		}
		if mean > confidence {
			best, confidence = p, mean
		}
		if confidence >= 60 || len(p.Glyphs) == 0 {
			break
		}
	}
	best.Number, best.Scanned = number, true
	result := pageResult{sheet: layout.Read(best), blank: len(best.Glyphs) == 0}
	if confidence < weakPage && len(best.Glyphs) > fewWords {
		result.doubt = fmt.Sprintf("page %d is a scan that OCR reads poorly", number)
	}
	return result, nil
}

// recognize returns a scan's words and lines, and the mean confidence in the words.
func recognize(ctx context.Context, program string, scan *bitmap) (*layout.Page, float64, error) {
	p := &layout.Page{Height: scan.points(image.Rect(0, 0, 0, scan.height)).Bottom, Rules: scan.liftRules()}
	// Mode 6 reads straight across the page, and leaves the columns to package layout.
	command := exec.CommandContext(ctx, program, "stdin", "stdout", "--psm", "6", "--dpi", strconv.Itoa(scan.dpi), "tsv")
	var complaints bytes.Buffer
	command.Stdin, command.Stderr = bytes.NewReader(scan.pgm()), &complaints
	command.Env = append(os.Environ(), "OMP_THREAD_LIMIT=1") // its threads cost more than they gain
	output, err := command.Output()
	if err != nil {
		return nil, 0, fmt.Errorf("tesseract: %w: %.200s", err, bytes.TrimSpace(complaints.Bytes()))
	}
	lines := parseWords(string(output))
	var sizes []float64
	total := 0.0
	for _, w := range slices.Concat(lines...) {
		sizes, total = append(sizes, w.glyph(scan).Size), total+w.confidence
	}
	usual := layout.Median(sizes)
	for _, line := range lines {
		p.Glyphs = append(p.Glyphs, evenOut(line, scan, usual)...)
	}
	return p, total / float64(max(len(sizes), 1)), nil
}

// evenOut gives the words of a line one size and baseline, since those that their ink suggests are rough.
func evenOut(line []recognizedWord, scan *bitmap, usual float64) []layout.Glyph {
	var glyphs []layout.Glyph
	var sizes, bases []float64
	for _, w := range line {
		g := w.glyph(scan)
		glyphs, sizes, bases = append(glyphs, g), append(sizes, g.Size), append(bases, g.Base)
	}
	size, base := layout.Median(sizes), layout.Median(bases)
	if size < 1.3*usual {
		size = usual
	}
	for i := range glyphs {
		if g := &glyphs[i]; math.Abs(g.Base-base) < 0.35*size || g.Size < 0.5*size {
			g.Base = base
		}
		glyphs[i].Size = size
	}
	return glyphs
}

// glyph tells a word's size and baseline from its ink, by whether its letters rise and descend.
func (w recognizedWord) glyph(scan *bitmap) layout.Glyph {
	box := scan.points(w.box)
	rise, descent := 0.72, 0.0
	if strings.Trim(w.text, "acegmnopqrsuvwxyz.,") == "" {
		rise = 0.52
	}
	if strings.ContainsAny(w.text, "gjpqy()[]") {
		descent = 0.21
	} else if strings.ContainsAny(w.text, ",;$") {
		descent = 0.12
	}
	size := max((box.Bottom-box.Top)/(rise+descent), 2)
	return layout.Glyph{Text: w.text, Left: box.Left, Right: box.Right, Base: box.Bottom - descent*size, Size: size, After: layout.Skipped, Unsure: w.confidence < sureWord}
}

type recognizedWord struct {
	text       string
	box        image.Rectangle
	confidence float64
}

// parseWords reads tesseract's TSV into lines of words.
func parseWords(tsv string) [][]recognizedWord {
	var lines [][]recognizedWord
	current := ""
	for row := range strings.Lines(tsv) {
		// level, page, block, paragraph, line, word, left, top, width, height, confidence, text
		fields := strings.Split(strings.TrimRight(row, "\r\n"), "\t")
		if len(fields) != 12 || strings.Trim(fields[11], " |") == "" {
			continue
		}
		w := recognizedWord{text: fields[11]}
		var size image.Point
		if _, err := fmt.Sscan(strings.Join(fields[6:11], " "), &w.box.Min.X, &w.box.Min.Y, &size.X, &size.Y, &w.confidence); err != nil {
			continue // the header
		}
		w.box.Max = w.box.Min.Add(size)
		if id := strings.Join(fields[2:5], " "); id != current {
			lines, current = append(lines, nil), id
		}
		lines[len(lines)-1] = append(lines[len(lines)-1], w)
	}
	return lines
}
