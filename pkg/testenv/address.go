package testenv

import (
	"net"
	"testing"
)

// ReserveAddress returns a loopback address for a Go program to listen on.
//
// A port that is merely freed can go to anyone who asks for port 0. Here an open connection keeps it bound until
// the test ends. Go's listeners set SO_REUSEADDR, so one that names the port still gets it.
func ReserveAddress(tb testing.TB) string {
	tb.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(tb, err)
	address := listener.Addr().String()
	dialed, err := net.Dial("tcp", address)
	must(tb, err)
	tb.Cleanup(func() { must(tb, dialed.Close()) })
	accepted, err := listener.Accept()
	must(tb, err)
	tb.Cleanup(func() { must(tb, accepted.Close()) })
	must(tb, listener.Close())
	return address
}
