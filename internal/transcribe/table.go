package transcribe

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/net/html"

	"github.com/reweave/reweave/internal/loop"
	"github.com/reweave/reweave/internal/model"
	"github.com/reweave/reweave/internal/tree"
	"github.com/reweave/reweave/record"
)

// tallestRecord is how many lines one record may take.
const tallestRecord = 8

// MultiRowVision reads a table from the pictures of all of a PDF's pages.
func (r *Reader) MultiRowVision(ctx context.Context, job loop.Job) (*record.Result, error) {
	if blocked := walled(job); blocked != nil {
		return blocked, nil
	}
	m := &matcher{draft: newDraft(job), lines: linesOf(job.Doc), used: map[*html.Node]bool{}, fullest: map[*html.Node]int{}}
	m.seen = true
	var earlier *model.Quotes
	var failed error
	number := 0
	err := r.Images(ctx, job.Page, func(png []byte) bool {
		number++
		transcript, err := job.Model.QuoteTable(ctx, job.Schema, png, earlier)
		if err != nil {
			failed = fmt.Errorf("page %d was not read: %w", number, err)
			return false
		}
		if earlier == nil && len(transcript.Records) > 0 {
			earlier = &transcript.Records[0]
		}
		m.matchPage(onPage(m.lines, number), transcript.Records)
		return true
	})
	if err == nil && number == 0 {
		err = errors.New("multi_row_vision reads a PDF, and this is none")
	}
	if err = cmp.Or(err, failed); err != nil {
		return failure(ctx, job, err)
	}
	m.doubtUnread()
	return r.conclude(ctx, job, m.draft)
}

// matcher finds a model's records in the text of the pages that it saw.
type matcher struct {
	*draft
	lines []line
	// used marks the lines that records start at. fullest has, by table, the most cells that such a line fills.
	used    map[*html.Node]bool
	fullest map[*html.Node]int
}

// matchPage gives each record the lines from where it starts to where the next does, so that no value is confirmed
// by another record's text.
func (m *matcher) matchPage(lines []line, records []model.Quotes) {
	passages := make([]*passage, len(lines))
	for i := range lines {
		passages[i] = newPassage(lines[i].cells)
	}
	starts, from := make([]int, len(records)), 0
	for i, r := range records {
		if starts[i] = startOf(r, passages, from); starts[i] >= 0 {
			from = starts[i] + 1
			l := lines[starts[i]]
			m.used[l.node], m.fullest[l.table] = true, max(m.fullest[l.table], l.filled())
		}
	}
	for i, r := range records {
		var own []line
		if start := starts[i]; start >= 0 {
			end := start + 1
			for end < min(len(lines), start+tallestRecord) && !slices.Contains(starts, end) && !m.looksLikeRecord(lines[end]) {
				end++
			}
			own = lines[start:end]
		}
		if values := m.matchRecord(own, r); len(values) > 0 {
			m.rows = append(m.rows, values)
		}
	}
}

// startOf returns the line, from a given one on, that has the most of a record's text, or -1.
func startOf(r model.Quotes, passages []*passage, from int) int {
	start, most := -1, 0
	for i := from; i < len(passages); i++ {
		count := 0
		for _, quote := range r.Quotes {
			if passages[i].find(quote.Text, nil) != nil || passages[i].begins(quote.Text) {
				count++
			}
		}
		if count > most {
			start, most = i, count
		}
	}
	return start
}

func (m *matcher) matchRecord(lines []line, r model.Quotes) row {
	across, values := newPassage(cellsOf(lines)), row{}
	var taken []*sighting
	for _, quote := range r.Quotes {
		if !m.accepts(values, quote.Field, quote.Text) {
			continue
		}
		at := across.find(quote.Text, taken)
		if at != nil {
			taken = append(taken, at)
		}
		// A cell that wraps goes on in the same column of the next line.
		for column := 0; at == nil && len(lines) > 1 && column < len(lines[0].cells); column++ {
			if down := newPassage(columnOf(lines, column)); len(down.parts) > 1 {
				if at = down.find(quote.Text, nil); at != nil && at.end <= down.parts[0].end {
					at = nil
				}
			}
		}
		values.add(quote.Field, quote.Text, at)
	}
	return values
}

func columnOf(lines []line, column int) (cells []cell) {
	for _, l := range lines {
		if column < len(l.cells) {
			cells = append(cells, l.cells[column])
		}
	}
	return cells
}

func (l line) filled() (count int) {
	for _, c := range l.cells {
		if c.text != "" {
			count++
		}
	}
	return count
}

// looksLikeRecord reports a row that is about as full as those of its table that are records.
func (m *matcher) looksLikeRecord(l line) bool {
	return l.table != nil && m.fullest[l.table] > 0 && 3*l.filled() > 2*m.fullest[l.table]
}

// doubtUnread keeps a row that the model passed over from vanishing.
func (m *matcher) doubtUnread() {
	unread := 0
	for _, l := range m.lines {
		if m.looksLikeRecord(l) && !m.used[l.node] {
			unread++
			raw := tree.Shorten(strings.TrimSpace(textOf([]line{l})), 200)
			m.problems = append(m.problems, record.Problem{Raw: raw, Message: fmt.Sprintf("a row on page %d that the model did not read", l.page)})
		}
	}
	if unread > 0 {
		m.doubts = append(m.doubts, record.Doubt{Kind: RowsUnread, Message: fmt.Sprintf("the model did not read %d of the table's rows", unread)})
	}
}

func onPage(lines []line, number int) (found []line) {
	for _, l := range lines {
		if l.page == number {
			found = append(found, l)
		}
	}
	return found
}
