package metrics

import "github.com/prometheus/client_golang/prometheus"

// parts is a collector made of others. Whatever it makes is one of them, so no metric can be left out of a scrape.
type parts []prometheus.Collector

func add[C prometheus.Collector](p *parts, part C) C {
	*p = append(*p, part)
	return part
}

func (p *parts) counter(name, help string, labels ...string) *prometheus.CounterVec {
	return add(p, prometheus.NewCounterVec(prometheus.CounterOpts{Name: name, Help: help}, labels))
}

func (p *parts) gauge(name, help string, labels ...string) *prometheus.GaugeVec {
	return add(p, prometheus.NewGaugeVec(prometheus.GaugeOpts{Name: name, Help: help}, labels))
}

func (p *parts) histogram(name, help string, buckets []float64, labels ...string) *prometheus.HistogramVec {
	return add(p, prometheus.NewHistogramVec(prometheus.HistogramOpts{Name: name, Help: help, Buckets: buckets}, labels))
}

func (p *parts) Describe(out chan<- *prometheus.Desc) {
	for _, part := range *p {
		part.Describe(out)
	}
}

func (p *parts) Collect(out chan<- prometheus.Metric) {
	for _, part := range *p {
		part.Collect(out)
	}
}
