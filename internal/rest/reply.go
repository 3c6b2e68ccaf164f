package rest

import (
	"math"
	"net/http"
	"strconv"
	"time"

	"github.com/reweave/reweave/internal/api"
)

// failure is the body of every reply that is no success.
type failure struct {
	Success bool   `json:"success"`
	Error   string `json:"error"`
}

func writeJSON(w http.ResponseWriter, status int, body any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	text, _ := api.Marshal(body)       // the server's own types
	_, _ = w.Write(append(text, '\n')) // the client has gone
}

func refuse(w http.ResponseWriter, status int, why string) {
	writeJSON(w, status, failure{Error: why})
}

// postpone refuses a request that would do after a wait.
func postpone(w http.ResponseWriter, status int, wait time.Duration, why string) {
	w.Header().Set("Retry-After", strconv.Itoa(max(1, int(math.Ceil(wait.Seconds())))))
	refuse(w, status, why)
}

// unavailable answers a request that could not be checked against the database.
func (s *Server) unavailable(w http.ResponseWriter, r *http.Request, err error) {
	if r.Context().Err() == nil {
		s.options.Log.Error("the database does not answer", "error", err)
	}
	postpone(w, http.StatusServiceUnavailable, time.Second, "the database does not answer")
}
