package sink

import (
	"context"
	"errors"
	"fmt"
	"net"
	"strings"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

// SubjectPrefix starts the subjects for which a stream is made, where the server has none.
const SubjectPrefix = "reweave."

// JetStream publishes messages to a NATS subject, each with its ID as Nats-Msg-Id.
type JetStream struct {
	URL, Subject string
	// Credentials is the path of a .creds file.
	Credentials string
	Dial        func(ctx context.Context, address string) (net.Conn, error)
}

// Send waits for the stream to acknowledge each message before the next, which keeps their order.
func (j *JetStream) Send(ctx context.Context, messages []Message) (int, error) {
	options := []nats.Option{
		nats.Name("reweave"), nats.NoReconnect(), nats.SkipHostLookup(), nats.Timeout(sendTimeout),
		nats.SetCustomDialer(dialer(func(address string) (net.Conn, error) {
			ctx, cancel := context.WithTimeout(ctx, sendTimeout)
			defer cancel()
			return j.Dial(ctx, address)
		})),
	}
	if j.Credentials != "" {
		options = append(options, nats.UserCredentials(j.Credentials))
	}
	conn, err := nats.Connect(j.URL, options...)
	if err != nil {
		return 0, err
	}
	defer conn.Close()
	streams, err := jetstream.New(conn, jetstream.WithDefaultTimeout(sendTimeout))
	if err != nil {
		return 0, err
	}
	for i, message := range messages {
		if err := j.publish(ctx, streams, message); err != nil {
			return i, err
		}
	}
	return len(messages), nil
}

func (j *JetStream) publish(ctx context.Context, streams jetstream.JetStream, message Message) error {
	options := []jetstream.PublishOpt{jetstream.WithMsgID(message.ID), jetstream.WithRetryAttempts(0)}
	_, err := streams.Publish(ctx, j.Subject, message.Body, options...)
	if !errors.Is(err, jetstream.ErrNoStreamResponse) {
		return err
	}
	if !strings.HasPrefix(j.Subject, SubjectPrefix) {
		return fmt.Errorf("no stream takes the subject %s; make one, or use a subject that starts with %s", j.Subject, SubjectPrefix)
	}
	config := jetstream.StreamConfig{Name: "REWEAVE", Subjects: []string{SubjectPrefix + ">"}, Duplicates: 24 * time.Hour}
	if _, err := streams.CreateStream(ctx, config); err != nil {
		return fmt.Errorf("no stream takes the subject %s, and none could be made: %w", j.Subject, err)
	}
	_, err = streams.Publish(ctx, j.Subject, message.Body, options...)
	return err
}

type dialer func(address string) (net.Conn, error)

func (d dialer) Dial(_, address string) (net.Conn, error) { return d(address) }
