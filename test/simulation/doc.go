// Package simulation takes the reconciler, the interception and a reconciler that always PUTs through the same random
// histories, on a fake clock. It checks each request as it is sent, and compares what they leave in the emulated Azure.
// Histories of values and of stacks have no such yardstick, and are judged by their referees alone.
package simulation
