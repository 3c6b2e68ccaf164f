package rest

import (
	"context"
	"net/http"
	"strconv"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/reweave/reweave"
	"github.com/reweave/reweave/record"
)

// metrics has no label that a client chooses freely, so their number is bounded.
type metrics struct {
	handler    http.Handler
	requests   *prometheus.CounterVec
	durations  *prometheus.HistogramVec
	results    *prometheus.CounterVec
	records    prometheus.Counter
	modelCalls prometheus.Counter
}

func newMetrics(engine *reweave.Engine, load *capacity) *metrics {
	counter := func(name, help string) prometheus.CounterOpts {
		return prometheus.CounterOpts{Namespace: "reweave", Name: name, Help: help}
	}
	m := &metrics{
		requests: prometheus.NewCounterVec(counter("http_requests_total", "HTTP requests."), []string{"route", "code"}),
		durations: prometheus.NewHistogramVec(prometheus.HistogramOpts{
			Name: "reweave_http_request_duration_seconds", Help: "The time to answer.", Buckets: prometheus.ExponentialBuckets(0.001, 3, 11),
		}, []string{"route"}),
		results:    prometheus.NewCounterVec(counter("extractions_total", "Extractions that clients asked for."), []string{"status", "action"}),
		records:    prometheus.NewCounter(counter("records_total", "The validated records of those extractions.")),
		modelCalls: prometheus.NewCounter(counter("model_calls_total", "The model calls of those extractions.")),
	}
	registry := prometheus.NewRegistry()
	registry.MustRegister(
		m.requests, m.durations, m.results, m.records, m.modelCalls,
		prometheus.NewGaugeFunc(prometheus.GaugeOpts{Name: "reweave_http_requests_held", Help: "Requests that are worked on or wait."},
			func() float64 { return float64(len(load.held)) }),
		targetHealth{engine, prometheus.NewDesc("reweave_targets", "Targets by health.", []string{"health"}, nil)},
		collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}),
	)
	m.handler = promhttp.HandlerFor(registry, promhttp.HandlerOpts{ErrorHandling: promhttp.ContinueOnError})
	return m
}

func (m *metrics) observeRequest(route string, status int, took time.Duration) {
	m.requests.WithLabelValues(route, strconv.Itoa(status)).Inc()
	m.durations.WithLabelValues(route).Observe(took.Seconds())
}

func (m *metrics) observeResult(result *record.Result) {
	m.results.WithLabelValues(string(result.Status), string(result.Action)).Inc()
	m.modelCalls.Add(float64(result.ModelCalls))
	if result.Status == record.Validated {
		m.records.Add(float64(len(result.Records)))
	}
}

// targetHealth asks the database, since any process may have polled a target.
type targetHealth struct {
	engine      *reweave.Engine
	description *prometheus.Desc
}

func (t targetHealth) Describe(to chan<- *prometheus.Desc) { to <- t.description }

func (t targetHealth) Collect(to chan<- prometheus.Metric) {
	ctx, cancel := context.WithTimeout(context.Background(), 5*time.Second)
	defer cancel()
	statuses, err := t.engine.Statuses(ctx)
	if err != nil {
		to <- prometheus.NewInvalidMetric(t.description, err)
		return
	}
	counts := map[record.Condition]float64{record.Healthy: 0}
	for _, status := range statuses {
		counts[status.Health]++
	}
	for health, count := range counts {
		to <- prometheus.MustNewConstMetric(t.description, prometheus.GaugeValue, count, string(health))
	}
}
