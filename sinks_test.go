package reweave_test

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/reweave/reweave"
	"github.com/reweave/reweave/internal/store/storetest"
	"github.com/reweave/reweave/record"
)

// receiver is a webhook's other end. It refuses what is not signed, and all once it has taken as many as it will.
type receiver struct {
	*httptest.Server
	mu      sync.Mutex
	will    int
	cursors []int64
}

const hookKey = "a key for tests"

func newReceiver(t *testing.T, will int) *receiver {
	r := &receiver{will: will}
	r.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		r.mu.Lock()
		defer r.mu.Unlock()
		body, _ := io.ReadAll(request.Body)
		mac := hmac.New(sha256.New, []byte(hookKey))
		fmt.Fprintf(mac, "%s.%s.%s", request.Header.Get("webhook-id"), request.Header.Get("webhook-timestamp"), body)
		var changes []record.Change
		if body[0] != '[' {
			body = fmt.Appendf(nil, "[%s]", body)
		}
		switch {
		case request.Header.Get("webhook-signature") != "v1,"+base64.StdEncoding.EncodeToString(mac.Sum(nil)):
			w.WriteHeader(http.StatusUnauthorized)
		case len(r.cursors) >= r.will:
			w.WriteHeader(http.StatusServiceUnavailable)
		case json.Unmarshal(body, &changes) != nil || !strings.HasPrefix(request.Header.Get("webhook-id"), changes[0].ID):
			w.WriteHeader(http.StatusBadRequest)
		}
		for _, change := range changes {
			r.cursors = append(r.cursors, change.Cursor)
		}
	}))
	t.Cleanup(r.Close)
	return r
}

func (r *receiver) settings() string {
	return fmt.Sprintf(`webhook: "%s/hook", secret: "whsec_%s"`, r.URL, base64.StdEncoding.EncodeToString([]byte(hookKey)))
}

func (r *receiver) got() []int64 {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Clone(r.cursors)
}

func TestAWebhookThatWasDownMissesNothing(t *testing.T) {
	t.Parallel()
	storetest.Each(t, func(t *testing.T, db string) {
		t.Parallel()
		failing, sound := newReceiver(t, 1), newReceiver(t, 100)
		w := watchOn(t, db, noticeTarget+", schedule: never, sinks: [{"+failing.settings()+"}, {batch: 2, "+sound.settings()+"}]")
		w.serve("/n", noticeTable(acme, birch, cedar))
		w.poll(fresh, anyChanges...)
		w.serve("/n", noticeTable(acme, birch, delta))
		if behind := w.poll(fresh, anyChanges...).Backlog; len(behind) != 1 || behind[0].Messages != 4 || behind[0].Error != "HTTP 503 Service Unavailable" {
			t.Fatalf("the backlog is %+v", behind)
		}
		failing.mu.Lock()
		failing.will = 100
		failing.mu.Unlock()
		w.pass(time.Minute)
		w.startWorker()
		w.await("delivery", func() bool { return len(w.status().Backlog) == 0 })
		if want := []int64{1, 2, 3, 4, 5}; !slices.Equal(failing.got(), want) || !slices.Equal(sound.got(), want) {
			t.Errorf("they got %v and %v", failing.got(), sound.got())
		}
	})
}

func TestAMendedAddressGetsWhatWasMissed(t *testing.T) {
	wrong, right, late := newReceiver(t, 0), newReceiver(t, 100), newReceiver(t, 100)
	w := watchOne(t, noticeTarget+", sinks: {"+wrong.settings()+"}")
	w.serve("/n", noticeTable(acme, birch))
	w.poll(fresh, anyChanges...)
	w.define(noticeTarget + ", sinks: {" + right.settings() + "}")
	w.poll(same)
	w.define(noticeTarget + ", sinks: [{" + right.settings() + "}, {" + late.settings() + `}, {file: "out/{target}.csv"}]`)
	w.serve("/n", noticeTable(birch, cedar))
	w.poll(fresh, anyChanges...)
	table, err := os.ReadFile(filepath.Join(w.folder, "out", "notices.csv"))
	w.must(err)
	if !slices.Equal(right.got(), []int64{1, 2, 3, 4}) || !slices.Equal(late.got(), []int64{3, 4}) ||
		!strings.Contains(string(table), birch) || strings.Contains(string(table), acme) {
		t.Errorf("they got %v, %v and %s", right.got(), late.got(), table)
	}
}

// startNATS starts a server that keeps its streams in a folder. With no folder its JetStream is down.
func startNATS(t *testing.T, folder string) *server.Server {
	broker, err := server.NewServer(&server.Options{Host: "127.0.0.1", Port: server.RANDOM_PORT, JetStream: folder != "", StoreDir: folder, NoSigs: true})
	if err != nil {
		t.Fatal(err)
	}
	broker.Start()
	t.Cleanup(func() { broker.Shutdown(); broker.WaitForShutdown() })
	if !broker.ReadyForConnections(time.Minute) {
		t.Fatal("NATS did not start")
	}
	return broker
}

func TestAJetStreamThatWasDownMissesNothing(t *testing.T) {
	folder := t.TempDir()
	broker := startNATS(t, folder)
	t.Setenv("BROKER", broker.ClientURL())
	w := watchOne(t, noticeTarget+`, sinks: {nats: "${BROKER}"}`)
	w.serve("/n", noticeTable(acme, birch))
	w.poll(fresh, anyChanges...)
	broker.Shutdown()
	broker.WaitForShutdown()
	t.Setenv("BROKER", startNATS(t, "").ClientURL())
	w.serve("/n", noticeTable(acme, cedar))
	if behind := w.poll(fresh, anyChanges...).Backlog; len(behind) != 1 || behind[0].Messages != 2 {
		t.Fatalf("the backlog is %+v", behind)
	}
	broker = startNATS(t, folder)
	t.Setenv("BROKER", broker.ClientURL())
	w.poll(same)

	conn, err := nats.Connect(broker.ClientURL())
	w.must(err)
	defer conn.Close()
	streams, err := jetstream.New(conn)
	w.must(err)
	stream, err := streams.Stream(t.Context(), "REWEAVE")
	w.must(err)
	changes := collected(t, w.Changes(t.Context(), "notices", reweave.Query{}))
	if count := stream.CachedInfo().State.Msgs; count != 4 {
		t.Fatalf("the stream has %d messages", count)
	}
	for _, change := range changes {
		message, err := stream.GetMsg(t.Context(), uint64(change.Cursor))
		w.must(err)
		want, err := json.Marshal(change)
		if w.must(err); message.Subject != "reweave.notices.changes" || message.Header.Get(jetstream.MsgIDHeader) != change.ID || string(message.Data) != string(want) {
			t.Errorf("%s has %s, want %s", message.Subject, message.Data, want)
		}
	}
}

func TestAnUntrustedTargetIsContained(t *testing.T) {
	for _, settings := range []string{
		`{url: notices.html}`, `{url: "file:///notices.html"}`, `{url: "https://example.org/?k=${NOTICE_KEY}"}`,
		`{url: "https://example.org", headers: {X-Key: "${NOTICE_KEY}"}}`, `{url: "https://example.org", sinks: {file: out.jsonl}}`,
		`{url: "https://example.org", sinks: {nats: "nats://example.org", credentials: user.creds}}`, `{url: "https://example.org", untrusted: false}`,
	} {
		if _, err := reweave.ParseUntrustedTarget("a", []byte(settings)); !errors.Is(err, reweave.ErrInvalid) {
			t.Errorf("%s: %v", settings, err)
		}
	}

	hook, broker := newReceiver(t, 100), startNATS(t, t.TempDir())
	w := watchOne(t, noticeTarget)
	w.serve("/n", noticeTable(acme, birch))
	target, err := reweave.ParseUntrustedTarget("notices",
		fmt.Appendf(nil, `{url: "%s/n", sinks: [{send: health, %s}, {send: health, nats: "%s"}]}`, w.site, hook.settings(), broker.ClientURL()))
	w.must(err)
	w.must(w.SaveTarget(t.Context(), target))
	w.target, err = w.Target(t.Context(), "notices")
	w.must(err)
	run := w.poll(walled)
	if !strings.HasPrefix(run.Reason, "private_address") || w.asked() > 0 || len(run.Backlog) != 2 {
		t.Fatalf("%+v", run)
	}
	for _, behind := range run.Backlog {
		if !strings.Contains(behind.Error, "private_address") {
			t.Errorf("%+v", behind)
		}
	}
}
