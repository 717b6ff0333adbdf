// Package kinds tests two kinds on the library, set up on one manager, against a real API server.
package kinds
