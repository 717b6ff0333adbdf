package cli

import (
	"strings"
	"testing"

	"k8s.io/client-go/rest"
)

func TestLeaderElectionIsOnInACluster(t *testing.T) {
	pod, laptop := &rest.Config{BearerTokenFile: inClusterTokenFile}, &rest.Config{BearerTokenFile: "token"}
	for args, want := range map[string]struct{ inPod, outside bool }{
		"":                     {true, false},
		"--leader-elect=auto":  {true, false},
		"--leader-elect":       {true, true},
		"--leader-elect=1":     {true, true},
		"--leader-elect=false": {false, false},
	} {
		cmd := newOperatorCommand()
		if err := cmd.ParseFlags(strings.Fields(args)); err != nil {
			t.Fatal(err)
		}
		if flag := cmd.Flag("leader-elect").Value.(*election); flag.isOn(pod) != want.inPod || flag.isOn(laptop) != want.outside {
			t.Errorf("%q: got %t in a pod and %t outside, want %+v", args, flag.isOn(pod), flag.isOn(laptop), want)
		}
	}
}
