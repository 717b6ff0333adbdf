package simulation

import (
	"context"
	"net/http"
	"slices"
	"time"
)

// maxLateness is how long after its 504 a PUT may land.
const maxLateness = 2 * time.Minute

// holdBack answers a PUT with a 504, and lets it land after lateBy.
func (n network) holdBack(put *sentPut, request *http.Request, land func(*http.Request)) *http.Response {
	w, late := n.world, request.Clone(context.WithoutCancel(request.Context()))
	put.landedBy, w.late = time.Now().Add(maxLateness), append(w.late, put)
	put.recordLost = n.unrecorded && !w.contender.manages
	w.after(w.lateBy, func() {
		w.logf("a late PUT lands")
		land(late)
	})
	w.lateBy = 0
	w.logf("%s gets a 504", n.process)
	return &http.Response{StatusCode: http.StatusGatewayTimeout, Header: http.Header{}, Body: http.NoBody, Request: request}
}

// landing returns the late PUTs that may still land, for all that their sender knows.
func (w *world) landing() []*sentPut {
	return slices.DeleteFunc(slices.Clone(w.late), func(put *sentPut) bool { return time.Now().After(put.landedBy) })
}

func (w *world) loseRecords() {
	w.ledger.recordLost = true
	w.gate.noteRecordsLost()
	if w.cluster.first(func(o *Widget) bool { return w.ledger.of(o) == w.ledger.writer && o.showsOwned() }) == nil {
		w.ledger.writer = nil // Only the record knew of the PUT.
	}
	for _, put := range w.landing() {
		put.recordLost = true
	}
}

func (w *world) loseMemory() {
	for _, put := range w.landing() {
		put.memoryLost = true
	}
}

// forgotten reports whether both traces of a late PUT were destroyed before its time was up. Nobody can then make up for it.
func (p *sentPut) forgotten() bool { return p != nil && p.recordLost && p.memoryLost }
