package rest

import (
	"crypto/rand"
	"embed"
	"html/template"
	"net"
	"net/http"
	"strings"
	"time"
	"unicode"

	"github.com/reweave/reweave/internal/store"
)

//go:embed pages
var pages embed.FS

const (
	sessionLife = 7 * 24 * time.Hour
	pagePolicy  = "default-src 'none'; style-src 'self'; script-src 'self'; img-src 'self' blob: data:; connect-src 'self'; form-action 'self'; frame-ancestors 'none'"
)

func (s *Server) addLogin(mux *http.ServeMux) {
	form := template.Must(template.ParseFS(pages, "pages/login.html"))
	login := func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Cache-Control", "no-store")
		w.Header().Set("Referrer-Policy", "same-origin")
		next, status, problem := localPath(r.FormValue("next")), http.StatusOK, ""
		if offered := strings.TrimSpace(r.FormValue("key")); offered != "" {
			key, wait, err := s.tryKey(r, offered)
			if err == nil && wait == 0 && key != "" {
				if err = s.openSession(w, r, key); err == nil {
					http.Redirect(w, r, next, http.StatusSeeOther)
					return
				}
			}
			if err != nil {
				s.unavailable(w, r, err)
				return
			}
			if status, problem = http.StatusUnauthorized, "That is not the key."; wait > 0 {
				status, problem = http.StatusTooManyRequests, "Too many wrong keys. Try again in a few minutes."
			}
		}
		w.Header().Set("Content-Type", "text/html; charset=utf-8")
		w.Header().Set("Content-Security-Policy", pagePolicy)
		w.WriteHeader(status)
		_ = form.Execute(w, struct{ Next, Problem string }{next, problem}) // the client has gone
	}
	mux.HandleFunc("GET /login", login)
	mux.HandleFunc("POST /login", login)
	mux.HandleFunc("POST /logout", s.logout)
}

// localPath keeps a login from leading to another site.
func localPath(next string) string {
	if !strings.HasPrefix(next, "/") || strings.HasPrefix(next, "//") || strings.Contains(next, `\`) || strings.ContainsFunc(next, unicode.IsControl) {
		return "/"
	}
	return next
}

// sessionCookie has the port in its name, since a browser keeps one set of cookies for all of a host's servers.
func sessionCookie(r *http.Request) *http.Cookie {
	_, port, _ := net.SplitHostPort(r.Host)
	return &http.Cookie{
		Name: "reweave_session" + port, Path: "/", HttpOnly: true, SameSite: http.SameSiteLaxMode,
		Secure: r.TLS != nil || r.Header.Get("X-Forwarded-Proto") == "https",
	}
}

func sessionDigest(token, key string) string { return store.Hash([]byte(token + "\n" + key)) }

func (s *Server) openSession(w http.ResponseWriter, r *http.Request, key string) error {
	cookie := sessionCookie(r)
	cookie.Value, cookie.MaxAge = rand.Text(), int(sessionLife.Seconds())
	if err := s.store.OpenSession(r.Context(), sessionDigest(cookie.Value, key), time.Now().Add(sessionLife)); err != nil {
		return err
	}
	http.SetCookie(w, cookie)
	return nil
}

// sessionKey returns the key that the request's session was opened with, or nothing.
func (s *Server) sessionKey(r *http.Request) (string, error) {
	for _, cookie := range r.CookiesNamed(sessionCookie(r).Name) {
		for _, key := range s.options.Keys {
			if open, err := s.store.HasSession(r.Context(), sessionDigest(cookie.Value, key)); open || err != nil {
				return key, err
			}
		}
	}
	return "", nil
}

func (s *Server) logout(w http.ResponseWriter, r *http.Request) {
	cleared := sessionCookie(r)
	if cookie, err := r.Cookie(cleared.Name); err == nil {
		for _, key := range s.options.Keys {
			if err := s.store.CloseSession(r.Context(), sessionDigest(cookie.Value, key)); err != nil {
				s.unavailable(w, r, err)
				return
			}
		}
	}
	cleared.MaxAge = -1
	http.SetCookie(w, cleared)
	http.Redirect(w, r, "/login", http.StatusSeeOther)
}
