// Package metrics shows a signalling server's figures to Prometheus.
// docs/reference/signald.md lists them.
package metrics

import (
	"github.com/prometheus/client_golang/prometheus"

	"github.com/coopkit/coopkit/signal"
	"github.com/coopkit/coopkit/signal/server"
)

// NewCollector returns a collector that reads rooms at each scrape, and costs nothing
// between. Its metrics' names start with "signald_".
func NewCollector(rooms *server.Server) prometheus.Collector { return collector{rooms} }

type collector struct{ rooms *server.Server }

// metric is one name. Its read calls emit for each of its values.
type metric struct {
	desc *prometheus.Desc
	kind prometheus.ValueType
	read func(s server.Stats, emit emitter)
}

type emitter func(value float64, labels ...string)

var all = []metric{
	flag("ready", "1 while the server is ready, and 0 while it drains or is cut off.", func(s server.Stats) bool { return s.Ready }),
	gauge("connections", "Open WebSockets.", func(s server.Stats) int { return s.Connections }),
	gauge("members", "Connections that hold a seat.", func(s server.Stats) int { return s.Members }),
	gauge("rooms", "Open rooms.", func(s server.Stats) int { return s.Rooms }),
	gauge("tickets", "Parties that search for a match.", func(s server.Stats) int { return s.Tickets }),
	counters("searches_total", "Searches that have ended.", "outcome", func(s server.Stats) map[signal.Outcome]uint64 { return s.Searches }),
	counter("search_seconds_total", "Waits of the searches that found a match.", func(s server.Stats) float64 { return s.SearchSeconds }),
	counter("accepted_total", "WebSockets accepted.", func(s server.Stats) uint64 { return s.Accepted }),
	counter("relays_total", "Offers, answers and candidates relayed.", func(s server.Stats) uint64 { return s.Relays }),
	counter("relay_bytes_total", "Bytes of those relays.", func(s server.Stats) uint64 { return s.RelayBytes }),
	counter("relays_dropped_total", "Relays shed by a full queue.", func(s server.Stats) uint64 { return s.RelaysShed }),
	counter("packets_total", "Packets of the links that the server carries.", func(s server.Stats) uint64 { return s.Packets }),
	counter("packet_bytes_total", "Bytes of those packets.", func(s server.Stats) uint64 { return s.PacketBytes }),
	counters("packets_dropped_total", "Packets over their sender's rate, or shed by a queue.", "reason", func(s server.Stats) map[string]uint64 {
		return map[string]uint64{"rate": s.PacketsOverRate, "queue": s.PacketsShed}
	}),
	counter("paced_total", "Waits of clients that were over their rate.", func(s server.Stats) uint64 { return s.Paced }),
	counters("guard_refusals_total", "Clients that a guard refused.", "guard", func(s server.Stats) map[server.Guard]uint64 { return s.Guards }),
	counters("errors_total", "Connections that ended with an error.", "cause", func(s server.Stats) map[signal.Cause]uint64 { return s.Errors }),
	gauge("turn_allocations", "TURN relay ports in use.", func(s server.Stats) int { return s.TURN.Allocations }),
	counter("turn_bytes_total", "Payload that relay ports sent and received.", func(s server.Stats) uint64 { return s.TURN.Bytes }),
	counters("turn_refusals_total", "TURN requests and packets refused.", "reason", func(s server.Stats) map[string]uint64 { return s.TURN.Refusals }),

	flag("cluster_joined", "1 while the node holds its lease.", func(s server.Stats) bool { return s.Cluster.Joined }),
	gauge("cluster_peers", "Other nodes that it is in touch with.", func(s server.Stats) int { return s.Cluster.Peers }),
	gauge("cluster_forwarded", "Its connections to rooms on other nodes.", func(s server.Stats) int { return s.Cluster.Forwarded }),
	gauge("cluster_visitors", "Other nodes' connections to its rooms.", func(s server.Stats) int { return s.Cluster.Visitors }),
	counter("cluster_sent_total", "Messages to other nodes.", func(s server.Stats) uint64 { return s.Cluster.Sent }),
	counter("cluster_received_total", "Messages from other nodes.", func(s server.Stats) uint64 { return s.Cluster.Received }),
	counter("cluster_resends_total", "Times that a peer missed a message.", func(s server.Stats) uint64 { return s.Cluster.Resends }),
	counter("cluster_shed_total", "Relays and packets dropped for a peer that was far behind.", func(s server.Stats) uint64 { return s.Cluster.Shed }),
	counter("cluster_peers_lost_total", "Peers that left or fell silent.", func(s server.Stats) uint64 { return s.Cluster.PeersLost }),
	counter("cluster_requests_total", "Reads and writes of the key-value store.", func(s server.Stats) uint64 { return s.Cluster.Requests }),
	counter("cluster_request_failures_total", "Those that got no answer.", func(s server.Stats) uint64 { return s.Cluster.RequestFailures }),
	counter("cluster_lapses_total", "Times that the lease ran out and was taken anew.", func(s server.Stats) uint64 { return s.Cluster.Lapses }),
	counter("cluster_rooms_taken_total", "Rooms taken over from a node that was gone.", func(s server.Stats) uint64 { return s.Cluster.RoomsTaken }),
	counter("cluster_rooms_surrendered_total", "Rooms found to be another node's by now.", func(s server.Stats) uint64 { return s.Cluster.RoomsSurrendered }),
	counter("cluster_terms_total", "Terms committed.", func(s server.Stats) uint64 { return s.Cluster.Terms }),
}

func describe(name, help string, labels ...string) *prometheus.Desc {
	return prometheus.NewDesc("signald_"+name, help, labels, nil)
}

func flag(name, help string, value func(server.Stats) bool) metric {
	return gauge(name, help, func(s server.Stats) int {
		if value(s) {
			return 1
		}
		return 0
	})
}

func gauge(name, help string, value func(server.Stats) int) metric {
	return metric{describe(name, help), prometheus.GaugeValue, func(s server.Stats, emit emitter) { emit(float64(value(s))) }}
}

func counter[N uint64 | float64](name, help string, value func(server.Stats) N) metric {
	return metric{describe(name, help), prometheus.CounterValue, func(s server.Stats, emit emitter) { emit(float64(value(s))) }}
}

func counters[K ~string](name, help, label string, values func(server.Stats) map[K]uint64) metric {
	return metric{describe(name, help, label), prometheus.CounterValue, func(s server.Stats, emit emitter) {
		for key, n := range values(s) {
			emit(float64(n), string(key))
		}
	}}
}

func (collector) Describe(descs chan<- *prometheus.Desc) {
	for _, m := range all {
		descs <- m.desc
	}
}

func (c collector) Collect(metrics chan<- prometheus.Metric) {
	stats := c.rooms.Stats()
	for _, m := range all {
		m.read(stats, func(value float64, labels ...string) {
			metrics <- prometheus.MustNewConstMetric(m.desc, m.kind, value, labels...)
		})
	}
}
