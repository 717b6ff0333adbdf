package e2e_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/putless/putless/pkg/testenv"
)

func TestAChildInLineSaysSoAndIsNotReady(t *testing.T) {
	const subnets = 4
	s := newScene(t)
	s.Start()
	s.Create("network", strings.Replace(network, "{name: group}", "{id: "+testenv.Group+"}", 1))
	networkID := s.AwaitReady("network")
	create := func(n int) {
		s.Create(fmt.Sprint("s", n), strings.Replace(subnet, "10.0.1.0", fmt.Sprintf("10.0.%d.0", n), 1))
	}
	create(0)
	settled := s.AwaitReady("s0")

	release := s.Azure.Hold(networkID + "/subnets/s1")
	create(1)
	s.AwaitPuts(networkID+"/subnets/s1", 1)
	create(2)
	s.AwaitCondition("s2", "Reconciling", "AnotherOperationInProgress")
	create(3)
	s.AwaitCondition("s3", "Reconciling", "waits for its turn")
	s.must(s.Azure.Delete(settled))
	s.AwaitCondition("s0", "Reconciling", "waits for its turn")

	release()
	for n := range subnets {
		s.AwaitReady(fmt.Sprint("s", n))
	}
}
