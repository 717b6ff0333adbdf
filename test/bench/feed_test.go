package bench

import (
	"net/http"
	"slices"
	"testing"
	"time"

	"github.com/putless/putless/pkg/armtest"
	"github.com/putless/putless/pkg/testenv"
)

// BenchmarkFeed times outside edits until the PUT that repairs them, on the real clock, with hourly syncs and rows
// that show after 30 seconds. Without the feed it has to wait half an hour for its median.
func BenchmarkFeed(b *testing.B) {
	const size, edits = 200, 100
	for _, feed := range []string{"resource-graph", "none"} {
		awaited := edits
		if feed == "none" {
			awaited = edits/2 + 1
		}
		b.Run(feed, func(b *testing.B) {
			long(b)
			c := newCluster(b)
			c.grow(b, size)
			c.azure.RecordChanges(armtest.ChangeTables{Lag: 30 * time.Second})
			p := c.startPutless(b, time.Hour, "--change-feed="+feed)
			await(b, "the operator to see every object", func() bool { return p.scrape()[readySeries] == size })

			began, before := time.Now(), c.azure.Counts()
			repairs := c.editOutside(b, edits)
			for len(repairs) < awaited {
				if time.Sleep(time.Second); time.Since(began) > time.Hour {
					b.Fatalf("%d of %d edits were repaired in a whole period", len(repairs), edits)
				}
			}
			time.Sleep(editSpan) // A later edit may yet be repaired in less time, and our own rows are yet to come.

			var delays []time.Duration
			for len(repairs) > 0 {
				delays = append(delays, <-repairs)
			}
			slices.Sort(delays)
			counts, repaired := c.azure.Counts().Since(before), float64(len(delays))
			b.ReportMetric(delays[edits/2].Seconds(), "median-s")
			if len(delays) == edits {
				b.ReportMetric(delays[edits-1].Seconds(), "slowest-s")
			}
			b.ReportMetric(float64(counts.Puts)/repaired, "PUTs/repair")
			b.ReportMetric(float64(counts.Gets)/repaired, "GETs/repair")
			b.ReportMetric(float64(counts.Queries)/time.Since(began).Minutes(), "queries/min")
		})
	}
}

// editSpan is several polls long, so that edits fall at every point between two.
const editSpan = time.Minute

// editOutside edits the first route tables in Azure, one after another. Each repair then sends how long it took.
func (c *cluster) editOutside(b *testing.B, edits int) <-chan time.Duration {
	repairs := make(chan time.Duration, edits)
	for n := range edits {
		id, edited := testenv.Group+"/providers/"+routeTables+"/"+routeTable(n).Name, time.Now()
		c.azure.Inject(armtest.Fault{Method: http.MethodPut, ID: id, Before: func() { repairs <- time.Since(edited) }})
		check(b, c.azure.As(armtest.Actor{Name: "ann@example.com"}).Edit(id, `{"tags": {"team": "other"}}`))
		time.Sleep(editSpan / time.Duration(edits))
	}
	return repairs
}
