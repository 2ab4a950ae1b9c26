// Package clustertest gives a test a team's cluster: Temporal with its stock settings on a real PostgreSQL,
// behind TLS and an API key.
package clustertest
