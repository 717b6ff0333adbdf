package turns_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/putless/putless/pkg/engine/internal/turns"
)

func TestChildrenThatAreAlwaysRefusedDoNotStarveAnother(t *testing.T) {
	const stuck, step = 8, 100 * time.Millisecond
	var lines turns.Lines
	now := time.Unix(0, 0)
	arrives, due := now.Add(10*time.Minute), make([]time.Time, stuck+1)
	due[stuck] = arrives
	for ; now.Sub(arrives) < 35*time.Second; now = now.Add(step) {
		for n := range due {
			if due[n].After(now) {
				continue
			}
			switch wait := lines.Take(turns.Parent{}, fmt.Sprint(n), now); {
			case wait > 0:
				due[n] = now.Add(wait)
			case n == stuck:
				return
			default:
				lines.Refused(turns.Parent{}, fmt.Sprint(n), now)
				due[n] = now.Add(time.Second)
			}
		}
	}
	t.Error("the child that Azure would accept has had no turn")
}
