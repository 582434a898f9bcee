package metrics_test

import (
	"fmt"
	"log"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/coopkit/coopkit/signal/server"
	"github.com/coopkit/coopkit/signal/server/metrics"
)

func ExampleNewCollector() {
	rooms, err := server.New(server.Options{})
	if err != nil {
		log.Fatal(err)
	}
	registry := prometheus.NewPedanticRegistry() // promhttp.HandlerFor serves it
	registry.MustRegister(metrics.NewCollector(rooms))

	families, err := registry.Gather()
	if err != nil {
		log.Fatal(err)
	}
	for _, family := range families {
		if family.GetName() == "signald_ready" {
			fmt.Println("ready:", family.GetMetric()[0].GetGauge().GetValue())
		}
	}
	// Output: ready: 1
}
