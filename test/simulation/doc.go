// Package simulation runs putless and a reconciler that always PUTs through the same random histories,
// on a fake clock, and compares what they leave in the emulated Azure.
package simulation
