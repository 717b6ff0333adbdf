package cli

import (
	"errors"
	"strconv"

	"k8s.io/client-go/rest"
)

// inClusterTokenFile is the token that client-go's in-cluster configuration reads.
const inClusterTokenFile = "/var/run/secrets/kubernetes.io/serviceaccount/token"

// election is the flag --leader-elect: true, false or auto.
type election string

const electInCluster election = "auto"

// Type makes help show a switch, which is how the flag is mostly given.
func (*election) Type() string { return "bool" }

func (e *election) String() string { return string(*e) }

func (e *election) Set(text string) error {
	if election(text) != electInCluster {
		on, err := strconv.ParseBool(text)
		if err != nil {
			return errors.New("it must be true, false or auto")
		}
		text = strconv.FormatBool(on)
	}
	*e = election(text)
	return nil
}

// isOn takes auto as true in a pod, since even a Deployment of one replica runs two during a rollout, or when a node is cut off.
func (e *election) isOn(cluster *rest.Config) bool {
	return *e == "true" || *e == electInCluster && cluster.BearerTokenFile == inClusterTokenFile
}
