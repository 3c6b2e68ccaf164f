package store

import (
	"testing"

	"github.com/reweave/reweave/internal/store/storetest"
	"github.com/reweave/reweave/record"
)

func TestARestartOfPostgreSQLIsWaitedOut(t *testing.T) {
	t.Parallel()
	server, location := storetest.Relayed(t, storetest.Postgres(t))
	ctx := t.Context()
	s := must(Open(ctx, location))
	defer s.Close()
	tries := 0
	write(t, s, func(tx *Tx) error {
		if tries++; tries == 1 {
			server.Restart()
		}
		return tx.Observe(ctx, "source", Health{Status: record.Blocked, Failures: 1})
	})
	server.Restart()
	if health := must(s.Health(ctx, "source")); tries != 2 || health.Failures != 1 {
		t.Errorf("%d tries counted %d failures", tries, health.Failures)
	}
}
