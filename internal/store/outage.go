package store

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"io"
	"net"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
)

// longestOutage is how long a statement waits for PostgreSQL to come back, as after a restart.
const longestOutage = 30 * time.Second

// outlasting calls try again for as long as it reports that PostgreSQL is away, and returns its last error.
func (s *Store) outlasting(ctx context.Context, try func() (away bool, err error)) error {
	var deadline time.Time
	for pause := 20 * time.Millisecond; ; pause = min(2*pause, time.Second) {
		away, err := try()
		if err == nil || !away || s.file != "" {
			return err
		}
		if deadline.IsZero() {
			deadline = time.Now().Add(longestOutage)
		} else if time.Now().After(deadline) {
			return err
		}
		select {
		case <-time.After(pause):
		case <-ctx.Done():
			return err
		}
	}
}

// isAway reports whether the driver's error is of the connection, and not the server's answer to the statement.
func isAway(err error) bool {
	if answer, ok := errors.AsType[*pgconn.PgError](err); ok {
		return strings.HasPrefix(answer.Code, "57P") || strings.HasPrefix(answer.Code, "08") // it is stopping or starting
	}
	_, unconnected := errors.AsType[*pgconn.ConnectError](err)
	_, broken := errors.AsType[*net.OpError](err)
	return unconnected || broken || errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, driver.ErrBadConn) || errors.Is(err, pgconn.ErrConnClosed)
}

// patient waits out an outage. Its queries must be safe to run twice.
type patient struct {
	store *Store
	querier
}

func (p patient) QueryContext(ctx context.Context, query string, args ...any) (rows *sql.Rows, err error) {
	err = p.store.outlasting(ctx, func() (bool, error) {
		rows, err = p.querier.QueryContext(ctx, query, args...) //nolint:rowserrcheck // the caller reads them
		return isAway(err), err
	})
	return rows, err
}
