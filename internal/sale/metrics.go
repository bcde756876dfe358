package sale

import (
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
)

type metrics struct {
	claims    *prometheus.CounterVec
	discarded prometheus.Counter
}

func newMetrics(registry prometheus.Registerer, backlog *backlog) metrics {
	factory := promauto.With(registry)
	factory.NewGaugeFunc(prometheus.GaugeOpts{
		Name: "viewrank_sale_backlog", Help: "Reservations that waited in Redis for SQL when this server last looked.",
	}, backlog.total)
	return metrics{
		claims: factory.NewCounterVec(prometheus.CounterOpts{
			Name: "viewrank_sale_claims_total", Help: "Claims answered, by status.",
		}, []string{"status"}),
		discarded: factory.NewCounter(prometheus.CounterOpts{
			Name: "viewrank_sale_discarded_total", Help: "Claims and stream entries that could never be stored.",
		}),
	}
}
