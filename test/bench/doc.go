// Package bench measures putless beside a reconciler that always PUTs. Run it with make bench.
//
// Each benchmark is one long scenario, to be run once (-benchtime=1x). It reports figures, and judges none.
package bench
