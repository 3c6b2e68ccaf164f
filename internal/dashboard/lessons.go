package dashboard

import (
	"crypto/rand"
	"errors"
	"net/http"
	"slices"
	"sync"
	"time"

	"github.com/reweave/reweave"
)

// A lesson holds a whole parsed page, so few are kept, and not for long.
const (
	maxLessons = 16
	lessonLife = 2 * time.Hour
)

var errNoLesson = errors.New("this page is no longer open for teaching; open it again with “Teach a page”")

// lesson is a page that someone is teaching.
type lesson struct {
	*reweave.Lesson
	id     string
	source reweave.Source
	// rows is the choice between one record and many, as the form spells it.
	rows string
	// target is the id of the target whose fields are being changed, and empty for a new one.
	target string
	// aimed is the name of the field that the next click is for, and empty where that makes a new one.
	aimed string

	mu     sync.Mutex
	expiry *time.Timer
}

// lessons has the open lessons, the last used at the end.
type lessons struct {
	mu   sync.Mutex
	open []*lesson
}

func (s *lessons) add(l *lesson) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.open) == maxLessons {
		s.open[0].expiry.Stop()
		s.open = slices.Delete(s.open, 0, 1)
	}
	l.id, l.expiry = rand.Text(), time.AfterFunc(lessonLife, func() { s.remove(l) })
	s.open = append(s.open, l)
}

func (s *lessons) remove(l *lesson) {
	s.mu.Lock()
	defer s.mu.Unlock()
	l.expiry.Stop()
	s.open = slices.DeleteFunc(s.open, func(other *lesson) bool { return other == l })
}

func (s *lessons) use(id string) *lesson {
	s.mu.Lock()
	defer s.mu.Unlock()
	at := slices.IndexFunc(s.open, func(l *lesson) bool { return l.id == id })
	if at < 0 {
		return nil
	}
	l := s.open[at]
	l.expiry.Reset(lessonLife)
	s.open = append(slices.Delete(s.open, at, at+1), l)
	return l
}

// withLesson gives a handler the lesson that the address names, to itself.
func (d *dashboard) withLesson(handle func(http.ResponseWriter, *http.Request, *lesson) error) func(http.ResponseWriter, *http.Request) error {
	return func(w http.ResponseWriter, r *http.Request) error {
		l := d.lessons.use(r.PathValue("id"))
		if l == nil {
			return errNoLesson
		}
		l.mu.Lock()
		defer l.mu.Unlock()
		return handle(w, r, l)
	}
}
