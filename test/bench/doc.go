// Package bench measures putless beside a reconciler that always PUTs. Run it with make bench.
//
// Each benchmark is one long scenario, to be run once (-benchtime=1x). docs/guides/scale.md says what makes one fail.
package bench
