package e2e_test

import (
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/putless/putless/pkg/armtest"
	"github.com/putless/putless/pkg/testenv"
)

// Nothing here ends a hang before the test does, so a healthy object that is served was served during it.
func TestHangingRequestsStarveNoOtherObject(t *testing.T) {
	const objects = 24
	var (
		elsewhere = []string{"/subscriptions/11111111-1111-1111-1111-111111111111/resourceGroups/rg"}
		three     = []string{elsewhere[0], strings.ReplaceAll(elsewhere[0], "1", "2"), strings.ReplaceAll(elsewhere[0], "1", "3")}
	)
	for name, tc := range map[string]struct {
		hangs  armtest.Fault
		groups []string
		paced  bool
	}{
		"GETs, with pacing":       {groups: elsewhere, paced: true},
		"three subscriptions":     {groups: three},
		"in its own subscription": {groups: []string{testenv.Group}},
		"PUTs":                    {groups: elsewhere, hangs: armtest.Fault{Method: http.MethodPut}},
		"polls":                   {groups: elsewhere, hangs: armtest.Fault{Poll: true}},
		"DELETEs":                 {groups: elsewhere, hangs: armtest.Fault{Method: http.MethodDelete}},
	} {
		t.Run(name, func(t *testing.T) {
			env := testenv.New(t)
			if tc.paced {
				env.Config.ReadRate, env.Config.WriteRate = 20, 8
			}
			var hanging atomic.Int32
			tc.hangs.Count, tc.hangs.Before = armtest.Forever, func() { hanging.Add(1); <-t.Context().Done() }
			for _, group := range tc.groups {
				if err := env.Azure.Put(group, `{"location": "westus2"}`); err != nil {
					t.Fatal(err)
				}
				tc.hangs.ID = group + "/providers/Microsoft.Network/routeTables/*"
				env.Azure.Inject(tc.hangs)
			}
			env.Start()
			for n := range objects {
				env.Create(fmt.Sprint("hung-", n), fmt.Sprintf(
					`{parent: {id: %s}, type: Microsoft.Network/routeTables, apiVersion: "2024-05-01", body: {location: westus2}}`, tc.groups[n%len(tc.groups)]))
			}
			if tc.hangs.Method == http.MethodDelete {
				for n := range objects {
					env.AwaitReady(fmt.Sprint("hung-", n))
					env.Delete(fmt.Sprint("hung-", n))
				}
			}
			env.Await(func() (string, bool) {
				return fmt.Sprintf("%d of %d requests hang", hanging.Load(), objects), hanging.Load() == objects
			})

			env.Create("profile", profileSpec)
			env.AwaitSyncs(env.AwaitReady("profile"), 3)
			if sent := hanging.Load(); sent != objects {
				t.Errorf("%d objects sent %d requests that hang", objects, sent)
			}
		})
	}
}
